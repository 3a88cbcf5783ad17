#include "grader/profile/gmon.h"

#include "grader/profile/calls.h"

#include <sys/gmon_out.h>

/* What follows .text within the range that is sampled: .fini and padding. */
enum { MOST_TRAILING_BYTES = 64 };

static guint64 number_in(const char *field, size_t size)
{
    guint64 number = 0;
    memcpy(&number, field, MIN(size, sizeof number));
    return number;
}

/* The sampled range ends where the code does, and each arc ends just after a call to mcount. */
gboolean gmon_fits(GBytes *content, const Binary *binary)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    const Symbol *target = NULL;
    for (guint64 at = sizeof(struct gmon_hdr); at < size;) {
        char tag = bytes[at++];
        const struct gmon_hist_hdr *histogram = (const void *)(bytes + at);
        const struct gmon_cg_arc_record *arc = (const void *)(bytes + at);
        if (tag == GMON_TAG_TIME_HIST && size - at >= sizeof *histogram) {
            guint64 end =
                number_in(histogram->high_pc, sizeof histogram->high_pc) - symbols_base(binary);
            if (!symbols_code(binary, end - MOST_TRAILING_BYTES, 1) ||
                symbols_code(binary, end + MOST_TRAILING_BYTES, 1))
                return FALSE;
            at += sizeof *histogram +
                  2 * number_in(histogram->hist_size, sizeof histogram->hist_size);
        } else if (tag == GMON_TAG_CG_ARC && size - at >= sizeof *arc) {
            if (!calls_precede(binary,
                               number_in(arc->self_pc, sizeof arc->self_pc) - symbols_base(binary),
                               &target))
                return FALSE;
            at += sizeof *arc;
        } else {
            break;
        }
    }
    return TRUE;
}
