#include "grader/writeup/filler.h"

enum { FEWEST_REPEATED = 4, FEWEST_ROUNDS = 3, LONGEST_PHRASE = 40 };

/* Equal figures are a result, unless they are one digit over and over. */
static gboolean is_repeated(const char *text, GStrv words, guint count)
{
    if (!text[strspn(text, "0123456789 ")])
        return g_regex_match_simple("^(\\d)( \\1){4,}$", text, 0, 0);
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(distinct, words[i]);
    for (guint period = 1;
         count >= FEWEST_REPEATED && period <= MIN(count / FEWEST_ROUNDS, LONGEST_PHRASE);
         period++) {
        guint same = 0;
        for (guint i = period; i < count; i++)
            same += strcmp(words[i], words[i - period]) == 0;
        if (same * 4 >= (count - period) * 3 && g_hash_table_size(distinct) <= period + 1)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_mostly(GStrv words, guint count, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    guint matching = 0;
    for (guint i = 0; i < count; i++)
        matching += g_regex_match(regex, words[i], 0, NULL) != FALSE;
    return matching * 2 > count;
}

static gboolean is_pasted_back(const char *text, const GPtrArray *questions)
{
    g_autoptr(GString) rest = g_string_new(text);
    for (guint i = 0; i < questions->len; i++)
        g_string_replace(rest, questions->pdata[i], "", 0);
    return !rest->str[strspn(rest->str, " ")];
}

const char *filler_find(const char *words, const GPtrArray *questions)
{
    static const char noise[] =
        "^(asd|qwe|zxc|jkl|hjk|sdf|dfg|fgh|ghj|xcv|cvb|vbn|uiop?|tyui|([a-z])\\2\\2+|"
        "(?=.*[sdfghjkl]{4})[asdfghjkl]{5,})$|asdf|qwer|zxcv|hjkl|sdfg|uiop";
    static const char lorem[] =
        "^(lorem|ipsum|dolore?|sit|amet|consectetur|adipiscing|elit|sed|do|eiusmod|tempor|ut|et|"
        "incididunt|labore|magna|aliqua|enim|ad|minim|veniam|quis|nostrud|exercitation|ullamco|"
        "laboris|nisi|aliquip|ex|ea|commodo|consequat|duis|aute|irure|in|velit|esse|nulla)$";
    g_auto(GStrv) each = g_strsplit(words, " ", 0);
    guint count = g_strv_length(each);
    if (count == 0)
        return NULL;
    if (is_pasted_back(words, questions))
        return "it only repeats the template";
    if (is_repeated(words, each, count))
        return "it only repeats the same words";
    if (is_mostly(each, count, noise) || g_str_has_prefix(words, "a b c d e"))
        return "it is keyboard noise";
    return strstr(words, "lorem ipsum") && is_mostly(each, count, lorem) ? "it is placeholder text"
                                                                         : NULL;
}
