#include "grader/rubric/sections.h"

const BuildSpec build_spec_defaults = {
    .dir = ".",
    .limits = {.seconds = 300,
               .memory = 4ULL << 30,
               .processes = 1024,
               .disk = 4ULL << 30,
               .output = 64 << 20,
               .stack = 8 << 20},
};

gboolean read_limits(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(Limits, seconds, read_seconds, OPTIONAL),
        FIELD(Limits, memory, read_size, OPTIONAL),
        FIELD(Limits, processes, read_count, OPTIONAL),
        FIELD(Limits, disk, read_size, OPTIONAL),
        FIELD(Limits, output, read_size, OPTIONAL),
        FIELD(Limits, stack, read_size, OPTIONAL),
        {0},
    };
    return schema_read_fields(rubric, node, fields, target, error);
}

/* A protected file that the starter lacks would leave the student's own in force. */
static gboolean check_protected(const Rubric *rubric, const BuildSpec *build, GError **error)
{
    for (Words path = build->protect; path && *path; path++) {
        g_autofree char *file = g_build_filename(rubric->starter, build->dir, *path, NULL);
        if (!g_file_test(file, G_FILE_TEST_EXISTS))
            return node_fault(node_get(build->node, "protect"), error,
                              "the starter has no `%s` in the build's folder", *path);
    }
    return TRUE;
}

gboolean read_builds(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(BuildSpec, dir, read_path, OPTIONAL),
        FIELD(BuildSpec, protect, read_paths, OPTIONAL),
        FIELD(BuildSpec, take, read_paths, OPTIONAL),
        FIELD(BuildSpec, env, read_settings, OPTIONAL),
        FIELD(BuildSpec, limits, read_limits, OPTIONAL),
        {0},
    };
    if (node->type != NODE_MAP)
        return node_fault(node, error, "expected builds by name, such as `release: {cargo: ...}`");
    for (guint i = 0; i < node->children->len; i++) {
        BuildSpec *build = schema_allocate(rubric, sizeof *build);
        *build = build_spec_defaults;
        build->node = node_at(node, i);
        build->name = build->node->key;
        if (!schema_read_variant(rubric, build->node, fields, build,
                                 rubric->vocabulary.build_systems, &build->system, error) ||
            !check_protected(rubric, build, error))
            return FALSE;
        g_ptr_array_add(*(GPtrArray **)target, build);
    }
    return TRUE;
}

gboolean read_build_name(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (!read_reference(node, rubric->builds, "build", target, error))
        return FALSE;
    if (rubric->being_read)
        g_ptr_array_add(rubric->being_read->builds, *(void **)target);
    return TRUE;
}
