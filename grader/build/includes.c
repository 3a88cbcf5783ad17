#include "grader/build/includes.h"

#include "grader/base/files.h"
#include "grader/base/text.h"

enum { LARGEST_SOURCE = 4 << 20 };

typedef struct {
    GHashTable *exact;  /* each ending of a file's path that starts at a name */
    GHashTable *folded; /* the same, by their lower case */
} Endings;

static void add_endings(const Endings *endings, const char *path)
{
    for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL) {
        g_hash_table_add(endings->exact, (char *)rest);
        g_hash_table_insert(endings->folded, g_ascii_strdown(rest, -1), (char *)rest);
    }
}

static gboolean is_system_header(const char *name)
{
    g_autofree char *path = g_build_filename("/usr/include", name, NULL);
    return !strstr(name, "..") && g_file_test(path, G_FILE_TEST_EXISTS);
}

/* In place: the right spelling is just as long. */
static void respell(const Endings *endings, char *name, size_t length)
{
    g_autofree char *whole = g_strdelimit(g_strndup(name, length), "\\", '/');
    char *rest = whole;
    while (g_str_has_prefix(rest, "./") || g_str_has_prefix(rest, "../"))
        rest = strchr(rest, '/') + 1;
    g_autofree char *lower = g_ascii_strdown(rest, -1);
    g_autofree char *template = g_strconcat(rest, ".in", NULL);
    const char *right = g_hash_table_lookup(endings->folded, lower);
    if (!right && is_system_header(lower))
        right = lower;
    if (right && !g_hash_table_contains(endings->exact, rest) &&
        !g_hash_table_contains(endings->exact, template) && !is_system_header(rest))
        g_strlcpy(rest, right, strlen(rest) + 1);
    memcpy(name, whole, length);
}

static gboolean respell_file(const Endings *endings, const GRegex *directive, const char *path)
{
    g_autoptr(GBytes) content = files_map(path, NULL);
    gsize size = content ? g_bytes_get_size(content) : 0;
    if (size == 0 || size > LARGEST_SOURCE)
        return FALSE;
    const char *before = g_bytes_get_data(content, NULL);
    g_autofree char *after = g_memdup2(before, size);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(directive, before, (gssize)size, 0, 0, &match, NULL);
    for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 1, &start, &end);
        respell(endings, after + start, (size_t)(end - start));
    }
    return memcmp(before, after, size) != 0 && files_write(path, after, size, NULL);
}

gboolean includes_respell(const char *tree, const char *starter)
{
    g_autoptr(GPtrArray) files = files_list(tree);
    g_autoptr(GHashTable) exact = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) directive = g_regex_new(
        "#[ \\t]*include[ \\t]*[<\"]([^\\x00\\n\">]{1,255})[\">]", G_REGEX_RAW, 0, NULL);
    Endings endings = {exact, folded};
    for (guint i = 0; i < files->len; i++)
        add_endings(&endings, files->pdata[i]);
    gboolean changed = FALSE;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(tree, files->pdata[i], NULL);
        g_autofree char *original = g_build_filename(starter, files->pdata[i], NULL);
        if (text_matches(path, "(?i)\\.([ch](|c|h|pp|xx|\\+\\+)|cuh?|in[cl]|[it]pp)$") &&
            !files_same_content(path, original))
            changed |= respell_file(&endings, directive, path);
    }
    return changed;
}
