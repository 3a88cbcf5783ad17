#include "grader/workload/placeholders.h"

GStrv placeholders_fill(Words words, const Workload *workload, guint32 seed, Words more)
{
    g_autofree char *seed_text = g_strdup_printf("%u", seed);
    g_autofree char *cores_text = g_strdup_printf("%u", workload->cores);
    g_auto(GStrv) values =
        words_join((const char *const[]){"{seed}", seed_text, "{cores}", cores_text, NULL}, more);
    g_autoptr(GStrvBuilder) filled = g_strv_builder_new();
    for (; words && *words; words++) {
        g_autoptr(GString) word = g_string_new(*words);
        for (char **value = values; *value; value += 2)
            g_string_replace(word, value[0], value[1], 0);
        g_strv_builder_add(filled, word->str);
    }
    return g_strv_builder_end(filled);
}

gboolean placeholders_use_seed(Words words)
{
    return words && *words && (strstr(*words, "{seed}") || placeholders_use_seed(words + 1));
}

guint32 placeholders_seed(const char *secret, const char *salt, const char *workload)
{
    g_autofree char *subject = g_strconcat(salt, workload, NULL);
    g_autofree char *digest = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret,
                                                        strlen(secret), subject, -1);
    digest[8] = '\0';
    return (guint32)(g_ascii_strtoull(digest, NULL, 16) >> 1);
}
