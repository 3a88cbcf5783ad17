#include "grader/build/cmake_reply.h"

#include "grader/base/files.h"

enum { LARGEST_REPLY = 8 << 20, MOST_TARGETS = 2000 };

static json_t *read_reply(const Build *build, const char *replies, const char *name)
{
    g_autofree char *relative = g_build_filename(replies, name, NULL);
    g_auto(Descriptor) fd = files_open_beneath(build->folder, relative);
    g_autoptr(GBytes) bytes = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    gsize size = bytes ? g_bytes_get_size(bytes) : 0;
    return size < LARGEST_REPLY ? json_from_bytes(bytes) : NULL;
}

static json_t *read_model(const Build *build, const char *replies)
{
    g_autofree char *folder = g_build_filename(build->folder, replies, NULL);
    g_autoptr(GPtrArray) names = files_children(folder);
    for (guint i = 0; i < names->len; i++) {
        if (g_str_has_prefix(names->pdata[i], "codemodel-v2"))
            return read_reply(build, replies, names->pdata[i]);
    }
    return NULL;
}

static void read_flags(Build *build, const json_t *target)
{
    g_autoptr(GString) flags = g_string_new("");
    JSON_EACH (fragment,
               json_object_get(json_array_get(json_object_get(target, "compileGroups"), 0),
                               "compileCommandFragments"))
        g_string_append_printf(flags, " %s", json_get_text(fragment, "fragment"));
    build->optimisation = build_level_in_flags(flags->str);
    build->debug_flags = g_strdup(*g_strstrip(flags->str) ? flags->str : "no flags at all");
}

gboolean cmake_reply_read(Build *build, const char *binary_folder, const char *target)
{
    g_autofree char *replies = g_build_filename(binary_folder, ".cmake/api/v1/reply", NULL);
    g_autoptr(json_t) model = read_model(build, replies);
    JSON_EACH (entry, json_object_get(json_array_get(json_object_get(model, "configurations"), 0),
                                      "targets")) {
        if (entry_index >= MOST_TARGETS || (target && !json_is(entry, "name", target)))
            continue;
        g_autoptr(json_t) details = read_reply(build, replies, json_get_text(entry, "jsonFile"));
        const char *path =
            json_get_text(json_array_get(json_object_get(details, "artifacts"), 0), "path");
        if (!*path || (!target && !json_is(details, "type", "EXECUTABLE")))
            continue;
        g_autofree char *base = g_build_filename(build->folder, binary_folder, NULL);
        build->artifact = g_canonicalize_filename(path, base);
        build->target = g_strdup(json_get_text(entry, "name"));
        read_flags(build, details);
        return TRUE;
    }
    return FALSE;
}
