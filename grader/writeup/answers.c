#include "grader/writeup/answers.h"

#include "grader/profile/naming.h"

static const double tie = 0.9;

static gboolean has_match_between(const char *text, const char *pattern, const char *dropped,
                                  double low, double high)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        g_autoptr(GString) digits = g_string_new("");
        for (const char *at = found; *at; at++) {
            if (!strchr(dropped, *at) && (guchar)*at < 0x80)
                g_string_append_c(digits, *at == ',' ? '.' : *at);
        }
        double number = g_ascii_strtod(digits->str, NULL);
        if (number >= low && number <= high)
            return TRUE;
    }
    return FALSE;
}

/* 1,234 and 1.234 can each be read two ways, and the student gets the benefit of the doubt. */
gboolean answers_give_number(const char *text, double low, double high)
{
    return has_match_between(text, "(?<![\\w.,])-?\\d+([.,]\\d+)?([eE][-+]?\\d+)?(?![.,]?\\d)", "",
                             low, high) ||
           has_match_between(text, "(?<![\\w.,])\\d{1,3}([,.'_ \\x{a0}\\x{202f}]\\d{3})+(?!\\d)",
                             ",.'_ ", low, high);
}

static gboolean mentions(const char *text, const char *function)
{
    g_autofree char *name = naming_short(function);
    /* glibc's __strlen_avx2 is strlen to a student. Markdown reads __name__ as emphasis. */
    const char *core = name + strspn(name, "_");
    g_autofree char *word = g_strndup(core, core > name ? strcspn(core, "_") : strlen(core));
    g_autofree char *pattern =
        g_strdup_printf(core > name ? "(?<![[:alnum:]])%s(?![[:alnum:]])" : "\\b%s\\b", word);
    return *word && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

gboolean answers_name_hottest(const char *text, const json_t *functions)
{
    /* A gprof run that was too short for its clock still counts calls. */
    const char *key = json_get_number(json_array_get(functions, 0), "self") > 0 ? "self" : "calls";
    double most = 0;
    JSON_EACH (function, functions) {
        const char *name = json_get_text(function, "name");
        if (json_get_number(function, key) < tie * most)
            break;
        if (mentions(text, name))
            return TRUE;
        most = most > 0 || *name == '_' ? most : json_get_number(function, key);
    }
    return FALSE;
}
