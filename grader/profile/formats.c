#include "grader/profile/formats.h"

#include "grader/base/fault.h"

enum { SIGNATURE_BYTES = 1 << 16 };

extern const ProfileFormat firefox_format;

static const ProfileFormat *const formats[] = {
    &firefox_format,
};

Profile *formats_read(GBytes *content, GError **error)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GRegex) signature =
            g_regex_new(formats[i]->signature, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        if (!g_regex_match_full(signature, bytes, (gssize)MIN(size, SIGNATURE_BYTES), 0, 0, NULL,
                                NULL))
            continue;
        g_autoptr(Profile) profile = profile_new(formats[i]->kind);
        return formats[i]->read(profile, content, error) ? g_steal_pointer(&profile) : NULL;
    }
    fault(error, FAULT_STUDENT, size ? "is not a profile in any known format" : "is empty");
    fault_hint(error, "Record it again, and hand in the file just as the profiler wrote it.");
    return NULL;
}
