#include "grader/intake/names.h"

#include "grader/base/files.h"

enum { LONGEST_PART = 255, LONGEST_PATH = 2000 };

static gboolean is_build_folder(const char *part)
{
    return strcmp(part, "target") == 0 || strcmp(part, "build") == 0 ||
           strcmp(part, "CMakeFiles") == 0 || g_str_has_prefix(part, "cmake-build-");
}

static gboolean is_clutter(const char *part)
{
    static const char *const names[] = {"__MACOSX",   ".DS_Store",      ".git",
                                        ".perfgrade", "CMakeCache.txt", NULL};
    return g_strv_contains(names, part) || g_str_has_prefix(part, "._");
}

/* Below src/ and vendor/ these are ordinary names, and so is build/ around a build script. */
static gboolean is_build_output(char **parts, guint index, const char *const *real_folders)
{
    if (!parts[index + 1] || !is_build_folder(parts[index]) ||
        g_strv_contains(real_folders, parts[index]))
        return FALSE;
    for (guint i = 0; i < index; i++) {
        if (strcmp(parts[i], "src") == 0 || strcmp(parts[i], "vendor") == 0)
            return FALSE;
    }
    return parts[index + 2] || !g_str_has_suffix(parts[index + 1], ".rs");
}

/* Names in a legacy code page keep their ASCII, and show each other byte as %XX. */
static char *as_utf8(const char *part)
{
    return g_utf8_validate(part, -1, NULL) ? g_strdup(part)
                                           : g_uri_escape_string(part, " ()+,", FALSE);
}

static GStrv split_parts(const char *raw)
{
    g_auto(GStrv) pieces = g_strsplit_set(raw, "/\\", -1);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *part = as_utf8(*piece);
        if (*part && strcmp(part, ".") != 0)
            g_strv_builder_add(parts, part);
    }
    return g_strv_builder_end(parts);
}

NameFate names_judge(const char *raw, const char *const *real_folders, char **clean)
{
    g_auto(GStrv) parts = split_parts(raw);
    *clean = g_strjoinv("/", parts);
    if (g_strv_contains((const char *const *)parts, ".."))
        return NAME_OUTSIDE;
    for (guint i = 0; parts[i]; i++) {
        if (real_folders && (is_clutter(parts[i]) || is_build_output(parts, i, real_folders))) {
            g_free(*clean);
            *clean = g_str_has_prefix(parts[i], "._")
                         ? g_strdup("._*")
                         : g_strconcat(parts[i], parts[i + 1] ? "/" : "", NULL);
            return NAME_CLUTTER;
        }
        if (i >= NAMES_MOST_DEPTH || strlen(parts[i]) > LONGEST_PART)
            return NAME_TOO_LONG;
    }
    if (strlen(*clean) > LONGEST_PATH)
        return NAME_TOO_LONG;
    return *parts ? NAME_KEPT : NAME_EMPTY;
}

GStrv names_real_folders(const char *starter)
{
    g_autoptr(GPtrArray) files = files_list(starter);
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    /* Staff build in the starter too, and their output is no more real than a student's. */
    for (guint i = 0; i < files->len; i++) {
        if (g_regex_match_simple("(^|/)(CACHEDIR\\.TAG|CMakeCache\\.txt)$", files->pdata[i],
                                 G_REGEX_RAW, 0))
            return g_strv_builder_end(folders);
    }
    for (guint i = 0; i < files->len; i++) {
        g_auto(GStrv) parts = split_parts(files->pdata[i]);
        for (char **part = parts; *part && part[1]; part++) {
            if (is_build_folder(*part))
                g_strv_builder_add(folders, *part);
        }
    }
    return g_strv_builder_end(folders);
}
