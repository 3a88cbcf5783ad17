#include "grader/checks/shares.h"

enum { MOST_NAMED = 10 };

void shares_score(Verdict *verdict, const char *parts, double count, const json_t *failed)
{
    double passed = MAX(count - (double)json_array_size(failed), 0);
    g_autoptr(GString) names = g_string_new("");
    size_t named = 0;
    JSON_EACH (name, failed) {
        if (*json_as_text(name) && named < MOST_NAMED)
            g_string_append_printf(names, "%s%s",
                                   named++ ? ", " : "; these fail: ", json_as_text(name));
    }
    if (named > 0 && named < json_array_size(failed))
        g_string_append_printf(names, " and %zu more", json_array_size(failed) - named);
    g_autofree char *first = g_steal_pointer(&verdict->message);
    verdict_set(verdict, passed / MAX(count, 1), "%.0f of %.0f %s pass%s\n%s", passed, count, parts,
                names->str, first);
}
