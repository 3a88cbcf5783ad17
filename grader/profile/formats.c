#include "grader/profile/formats.h"

#include "grader/base/fault.h"

enum { SIGNATURE_BYTES = 1 << 16 };

extern const ProfileFormat firefox_format, gprof_format, callgrind_format, perf_report_format,
    perf_script_format, gcov_format, instruments_format;

static const ProfileFormat *const formats[] = {
    &firefox_format,   &gprof_format,       &gcov_format,        &perf_report_format,
    &callgrind_format, &instruments_format, &perf_script_format,
};

GStrv formats_kinds(void)
{
    g_autoptr(GStrvBuilder) kinds = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_strv_builder_add(kinds, formats[i]->kind);
    return g_strv_builder_end(kinds);
}

static const ProfileFormat *recognise(const char *text, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GRegex) signature =
            g_regex_new(formats[i]->signature, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        if (g_regex_match_full(signature, text, (gssize)MIN(size, SIGNATURE_BYTES), 0, 0, NULL,
                               NULL))
            return formats[i];
    }
    return NULL;
}

Profile *formats_read(GBytes *content, GError **error)
{
    char *decoded = text_decode(content);
    g_autoptr(GBytes) text = g_bytes_new_take(decoded, strlen(decoded));
    const ProfileFormat *format = recognise(decoded, g_bytes_get_size(text));
    if (!format) {
        fault(error, FAULT_STUDENT,
              decoded[strspn(decoded, " \t\r\n")] ? "is not a profile in any known format"
                                                  : "is empty");
        fault_hint(error, "Record it again, and hand in the file just as the profiler wrote it.");
        return NULL;
    }
    g_autoptr(Profile) profile = profile_new(format->kind);
    return format->read(profile, text, error) ? g_steal_pointer(&profile) : NULL;
}
