/* Rules of the lab on what the student's code may use. */
#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/build/sources.h"
#include "grader/checks/check.h"
#include "grader/rubric/sections.h"

typedef struct {
    const BuildSpec *build;
    Words forbid;
} SourceSettings;

static const struct {
    const char *name;
    const char *what;
    const char *pattern;
} rules[] = {
    {"intrinsics", "intrinsics",
     "_mm(256|512)?_\\w+|__m(64|128|256|512)\\w*|__builtin_(ia32|neon|aarch64|sve)_\\w+|"
     "_(pdep|pext|tzcnt|lzcnt|bzhi|bextr|blsi|blsr)_u(32|64)|"
     "(u?int|float|poly)(8|16|32|64)x\\d+(x\\d)?_t|v(ld|st)[1-4]q?_[usfp](8|16|32|64)"},
    {"assembly", "assembly", "asm|__asm|__asm__|global_asm|naked_asm"},
    {"asm", "assembly", "asm|__asm|__asm__|global_asm|naked_asm"},
    {"openmp", "OpenMP", "#pragma omp|omp_(get|set|init|in)_\\w+|GOMP_\\w+|__kmpc_\\w+"},
};

static int find_rule(const char *entry)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(rules); i++) {
        if (g_ascii_strcasecmp(entry, rules[i].name) == 0)
            return i;
    }
    return -1;
}

/* The C library and the compiler have second names for some functions. */
static char *pattern_of(const char *entry)
{
    int rule = find_rule(entry);
    if (rule >= 0)
        return g_strdup_printf("^(?:%s)$", rules[rule].pattern);
    g_autoptr(GString) name = g_string_new(entry);
    g_string_replace(name, "*", "\\w*", 0);
    return g_strdup_printf("^(?:__builtin_)?%s(?:64)?$", name->str);
}

static gboolean read_entry(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_text(rubric, node, target, error) &&
           (text_matches(node->text, "^(?=.*[A-Za-z])[A-Za-z_*][\\w*]*\\z") ||
            node_fault(node, error,
                       "expected intrinsics, assembly, openmp, or one word of code such as `mmap`, "
                       "`unsafe` or `cblas_*`, but found `%s`",
                       node->text));
}

static gboolean read_entries(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_entry, target, error) &&
           (**(Words *)target || node_fault(node, error, "name at least one thing"));
}

static gboolean finish(Rubric *rubric, const Node *node, void *target, GError **error)
{
    SourceSettings *settings = target;
    if (settings->build)
        return TRUE;
    if (rubric->builds->len != 1)
        return node_fault(node, error, "the key `build` is missing");
    settings->build = rubric->builds->pdata[0];
    g_ptr_array_add(rubric->being_read->builds, rubric->builds->pdata[0]);
    return TRUE;
}

static json_t *search(Project *project, const SourceSettings *settings, GError **error)
{
    if (!project_build(project, settings->build, error))
        return NULL;
    g_autoptr(GString) pattern = g_string_new("");
    for (Words entry = settings->forbid; *entry; entry++) {
        g_autofree char *part = pattern_of(*entry);
        g_string_append_printf(pattern, "%s%s", pattern->len ? "|" : "", part);
    }
    progress_show("Reading the %s's source", project->role ? project->role : "submission");
    return sources_search(&project->lab->builder, settings->build, project->tree, pattern->str,
                          error);
}

static const char *describe_rule(const SourceSettings *settings, const char *word)
{
    for (Words entry = settings->forbid; *entry; entry++) {
        g_autofree char *pattern = pattern_of(*entry);
        if (text_matches(word, pattern))
            return find_rule(*entry) >= 0 ? rules[find_rule(*entry)].what : *entry;
    }
    return word;
}

static void score(const void *settings, const json_t *evidence, Verdict *verdict)
{
    const char *doubt = json_get_text(evidence, "doubt");
    g_autoptr(GString) text = g_string_new("");
    JSON_EACH (place, json_object_get(evidence, "found")) {
        const char *word = json_get_text(place, "word");
        const char *rule = describe_rule(settings, word);
        g_string_append_printf(text, "%s%s:%.0f uses %s, and the lab forbids %s",
                               text->len ? "\n" : "", json_get_text(place, "file"),
                               json_get_number(place, "line"), word,
                               strcmp(rule, word) == 0 ? "that" : rule);
    }
    if (text->len > 0) {
        verdict_set(verdict, 0, "%s", text->str);
        verdict_hint(verdict, "Do the work without it. If the line does not show the word, a macro "
                              "there expands to it.");
    } else if (*doubt) {
        verdict_set(verdict, 0, "Nothing forbidden was found, but %s, so a person will look at it",
                    doubt);
        verdict_hint(verdict, "Compile your source files directly, as the starter does.");
        verdict->pending = TRUE;
    } else {
        verdict_set(verdict, 1, "The code uses nothing that the lab forbids");
    }
}

static gboolean keeps_rules(Project *project, const void *settings, GError **error)
{
    g_autoptr(json_t) evidence = search(project, settings, error);
    g_auto(Verdict) verdict = {0};
    if (evidence)
        score(settings, evidence, &verdict);
    return evidence && (verdict.share == 1 || fault(error, FAULT_STUDENT, "%s", verdict.message));
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    return !lab->solution || keeps_rules(lab->solution, settings, error) ||
           project_blame(lab->solution, error);
}

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    g_autoptr(json_t) evidence = search(submission, settings, error);
    gboolean is_clean = json_array_size(json_object_get(evidence, "found")) == 0 &&
                        !json_object_get(evidence, "doubt");
    /* The solution may break the rule too, as in a harness that nobody protected. */
    return evidence && (is_clean || prepare(submission->lab, settings, error))
               ? g_steal_pointer(&evidence)
               : NULL;
}

const CheckKind source_check = {
    .schema =
        {
            .key = "source",
            .fields = (const Field[]){FIELD(SourceSettings, build, read_build_name, OPTIONAL),
                                      FIELD(SourceSettings, forbid, read_entries, REQUIRED),
                                      {0}},
            .size = sizeof(SourceSettings),
            .finish = finish,
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_RUNNING,
    .prepare = prepare,
};
