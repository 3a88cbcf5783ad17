#include "grader/writeup/answers.h"

#include "grader/profile/naming.h"

enum { MOST_STATED_NUMBERS = 3, FEWEST_LISTED_NUMBERS = 8, FEWEST_LISTED_NAMES = 3 };

static const double tie = 0.9;

/* A line at a time, since each step of a search validates all the text that is left. */
static GPtrArray *find_all(const char *text, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match_full(regex, line, end - line, 0, 0, &match, NULL);
             g_match_info_matches(match); g_match_info_next(match, NULL))
            g_ptr_array_add(found, g_match_info_fetch(match, 0));
    }
    return found;
}

static gboolean has_match_between(const char *text, const char *pattern, const char *dropped,
                                  double low, double high)
{
    g_autoptr(GPtrArray) found = find_all(text, pattern);
    for (guint i = 0; i < found->len; i++) {
        g_autoptr(GString) digits = g_string_new("");
        for (const char *at = found->pdata[i]; *at; at++) {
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

static guint count_matches(const char *text, const char *pattern)
{
    g_autoptr(GPtrArray) found = find_all(text, pattern);
    return found->len;
}

gboolean answers_list_numbers(const char *text, double low, double high)
{
    static const char number[] = "\\d+(?:[.,]\\d+)?";
    static const char word[] = "\\p{L}+";
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (count_matches(*line, word) > 0 && count_matches(*line, number) <= MOST_STATED_NUMBERS &&
            answers_give_number(*line, low, high))
            return FALSE;
    }
    guint numbers = count_matches(text, number);
    return numbers >= FEWEST_LISTED_NUMBERS && count_matches(text, word) * 4 < numbers;
}

static gboolean is_function(const char *word, const json_t *profiles)
{
    gboolean known = strchr(word, '_') || strcmp(word, "main") == 0;
    JSON_EACH (functions, profiles) {
        JSON_EACH (function, functions) {
            g_autofree char *name = naming_short(json_get_text(function, "name"));
            known |= strcmp(name, word) == 0;
        }
    }
    return known;
}

char *answers_first_of_list(const char *text, const json_t *profiles)
{
    g_autoptr(GPtrArray) words = find_all(text, "[\\p{L}\\d_]+");
    const char *first = NULL;
    guint names = 0;
    guint others = 0;
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (strcmp(word, "or") == 0)
            continue;
        gboolean is_name = is_function(word, profiles);
        first = first || !is_name ? first : word;
        names += is_name != FALSE;
        others += !is_name;
    }
    return names >= FEWEST_LISTED_NAMES && others * 2 < names ? g_strdup(first) : NULL;
}
