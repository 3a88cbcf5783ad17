/* Stands in a handout's rubric for a check that would give something away. */
#include "grader/checks/check.h"

static json_t *measure(Project *submission G_GNUC_UNUSED, const void *settings G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    return json_object();
}

static void score(const void *settings G_GNUC_UNUSED, const json_t *evidence G_GNUC_UNUSED,
                  Verdict *verdict)
{
    verdict->pending = TRUE;
    verdict_set(verdict, 0, "Only the real grader can run this check");
}

const CheckKind grader_only_check = {
    .schema = {.key = "grader_only", .fields = (const Field[]){{0}}},
    .measure = measure,
    .score = score,
};
