#include "grader/checks/check.h"
#include "grader/rubric/sections.h"

typedef struct {
    const BuildSpec **build;
} CompilesSettings;

static gboolean read_build_names(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_build_name, target, error) &&
           (**(void ***)target || node_fault(node, error, "name at least one build"));
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    for (const BuildSpec *const *spec = ((const CompilesSettings *)data)->build; *spec; spec++) {
        if (!project_build(submission, *spec, error))
            return NULL;
    }
    return json_object();
}

static void score(const void *data, const json_t *evidence G_GNUC_UNUSED, Verdict *verdict)
{
    const CompilesSettings *settings = data;
    if (settings->build[1])
        verdict_set(verdict, 1, "Every build succeeds");
    else
        verdict_set(verdict, 1, "The %s build succeeds", settings->build[0]->name);
}

const CheckKind compiles_check = {
    .schema =
        {
            .key = "compiles",
            .fields =
                (const Field[]){FIELD(CompilesSettings, build, read_build_names, REQUIRED), {0}},
            .size = sizeof(CompilesSettings),
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_RUNNING,
};
