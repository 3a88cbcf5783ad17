#include "grader/lab/lab.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/build/overlay.h"
#include "grader/intake/intake.h"
#include "grader/intake/lookup.h"
#include "grader/workload/difference.h"
#include "grader/workload/judge.h"
#include "grader/workload/placeholders.h"

#include <math.h>

Project *project_new(Lab *lab, char *tree, const char *role)
{
    Project *project = g_new(Project, 1);
    *project = (Project){lab, tree, role, json_array(),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)build_free)};
    return project;
}

void project_free(Project *project)
{
    g_hash_table_unref(project->builds);
    json_decref(project->notes);
    files_remove(project->tree);
    g_free(project->tree);
    g_free(project);
}

static Project *open_reference(Lab *lab, const char *folder, const char *role, GError **error)
{
    char *tree = intake_reference(lab->jail, folder, error);
    return tree ? project_new(lab, tree, role) : NULL;
}

static gboolean read_secret(Lab *lab, GError **error)
{
    g_autofree char *path = g_build_filename(lab->rubric->folder, "secret", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        lab->secret = g_uuid_string_random();
        return TRUE;
    }
    jail_hide(lab->jail, path);
    if (!g_file_get_contents(path, &lab->secret, NULL, error))
        return FALSE;
    g_strstrip(lab->secret);
    return TRUE;
}

Lab *lab_new(const Rubric *rubric, GError **error)
{
    g_autoptr(Lab) lab = g_new0(Lab, 1);
    lab->rubric = rubric;
    lab->starter_variants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)project_free);
    lab->judged = g_hash_table_new(g_str_hash, g_str_equal);
    lab->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    lab->expected =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    if (!(lab->jail = jail_new(error)) ||
        !(lab->starter = open_reference(lab, rubric->starter, "starter", error)))
        return NULL;
    lab->workshop = (Workshop){.jail = lab->jail, .rubric = rubric, .starter = lab->starter->tree};
    jail_hide_with_neighbours(lab->jail, rubric->file);
    if (rubric->solution) {
        jail_hide(lab->jail, rubric->solution);
        if (!(lab->solution = open_reference(lab, rubric->solution, "solution", error)))
            return NULL;
    }
    return read_secret(lab, error) ? g_steal_pointer(&lab) : NULL;
}

void lab_free(Lab *lab)
{
    g_hash_table_unref(lab->starter_variants);
    g_hash_table_unref(lab->judged);
    g_hash_table_unref(lab->inputs);
    g_hash_table_unref(lab->expected);
    g_clear_pointer(&lab->starter, project_free);
    g_clear_pointer(&lab->solution, project_free);
    g_clear_pointer(&lab->workshop.rust, rust_free);
    g_clear_pointer(&lab->jail, jail_free);
    g_free(lab->secret);
    g_free(lab);
}

gboolean project_blame(const Project *project, GError **error)
{
    if (!project->role || !error || !g_error_matches(*error, FAULT, FAULT_STUDENT))
        return FALSE;
    /* Students read this message, and the quoted lines would be the solution's. */
    if (project == project->lab->solution) {
        progress_clear();
        g_printerr("perfgrade: the solution: %s\n", (*error)->message);
        (*error)->message[strcspn((*error)->message, "\n")] = '\0';
    }
    return fault_blame_staff(error, "The lab's %s does not work", project->role);
}

static gboolean confirm_with(Project *reference, const Project *submission, Trial *trial, const void *data, GError **error)
{
    g_autoptr(GError) theirs = NULL;
    if (!reference || submission->role || !error || fault_kind(*error) != FAULT_STUDENT || trial(reference, data, &theirs))
        return FALSE;
    project_blame(reference, &theirs);
    g_clear_error(error);
    return fault_repeat(error, theirs);
}

gboolean lab_confirm(const Project *submission, Trial *trial, const void *data, GError **error)
{
    return confirm_with(submission->lab->solution, submission, trial, data, error);
}

static gboolean builds(Project *project, const void *spec, GError **error)
{
    return project_build(project, spec, error) != NULL;
}

/* A starter need not build, unless it is what gives the expected output. */
static Project *known_to_build(const Lab *lab, const BuildSpec *spec)
{
    for (guint i = 0; !lab->solution && i < lab->rubric->workloads->len; i++) {
        const Workload *workload = lab->rubric->workloads->pdata[i];
        if (workload->build == spec && judge_needs_expected(workload) && !workload->expect.standard_output)
            return lab->starter;
    }
    return lab->solution;
}

const Build *project_build(Project *project, const BuildSpec *spec, GError **error)
{
    Build *build = g_hash_table_lookup(project->builds, spec);
    if (!build) {
        progress_show("Building the %s (%s)", project->role ? project->role : "submission",
                      spec->name);
        build =
            build_tree(&project->lab->workshop, spec, project->tree, BUILD_AS_IS, project->notes);
        /* A missing library or dependency looks just like a student's mistake. */
        if (build->failure)
            confirm_with(known_to_build(project->lab, spec), project, builds, spec, &build->failure);
        project_blame(project, &build->failure);
        g_hash_table_insert(project->builds, (gpointer)spec, build);
    }
    if (!build->failure)
        return build;
    fault_repeat(error, build->failure);
    return NULL;
}

const Build *project_build_starter(Project *project, const BuildSpec *spec, GError **error)
{
    Lab *lab = project->lab;
    g_autoptr(GPtrArray) settings =
        lookup_matches(project->tree, build_system_of(spec)->settings_files);
    g_autofree char *digest = files_digest(project->tree, settings);
    Project *variant =
        settings->len ? g_hash_table_lookup(lab->starter_variants, digest) : lab->starter;
    if (variant)
        return project_build(variant, spec, error);
    g_autoptr(Project) made = project_new(lab, jail_private_path(lab->jail, "tree"), NULL);
    if (!files_copy_tree(lab->starter->tree, made->tree, FILES_COPY, error) ||
        !overlay_files(project->tree, made->tree, settings, error))
        return NULL;
    g_hash_table_insert(lab->starter_variants, g_steal_pointer(&digest), made);
    return project_build(g_steal_pointer(&made), spec, error);
}

static Assignment assign(Lab *lab, const Workload *workload)
{
    return (Assignment){lab->jail, lab->rubric, workload,
                        placeholders_seed(lab->secret, workload->name)};
}

/* A scaling check varies a workload's cores, which matter only where {cores} is used. */
static char *variant_name(const Workload *workload, Words also)
{
    g_auto(GStrv) words = words_join(workload->generate.run, also);
    g_auto(GStrv) filled = placeholders_fill((Words)words, workload, 0, NULL);
    g_autofree char *joined = g_strjoinv("\n", filled);
    return g_strconcat(workload->name, "\n", joined, NULL);
}

static const char *inputs_of(Lab *lab, const Assignment *assignment, GError **error)
{
    g_autofree char *name = variant_name(assignment->workload, NULL);
    char *folder = g_hash_table_lookup(lab->inputs, name);
    if (folder)
        return folder;
    progress_show("Generating inputs");
    folder = jail_private_path(lab->jail, "inputs");
    if (!staff_generate(assignment, folder, error)) {
        g_free(folder);
        return NULL;
    }
    g_hash_table_insert(lab->inputs, g_steal_pointer(&name), folder);
    return folder;
}

Run *project_new_run(Project *project, const Workload *workload, RunMode mode,
                     const cpu_set_t *cpus, GError **error)
{
    cpu_set_t picked;
    if (!cpus && !host_pick_cores(workload->cores, &picked, error))
        return NULL;
    Assignment assignment = assign(project->lab, workload);
    const Build *build = project_build(project, workload->build, error);
    const char *inputs = build ? inputs_of(project->lab, &assignment, error) : NULL;
    return inputs ? run_new(&assignment, inputs, build, mode, cpus ? cpus : &picked, error) : NULL;
}

Run *project_run(Project *project, const Workload *workload, GError **error)
{
    g_autoptr(Run) run = project_new_run(project, workload, RUN_UNTIMED, NULL, error);
    progress_show("Running the %s", project->role ? project->role : "submission");
    return run && job_continue(run->job, INFINITY, error) ? g_steal_pointer(&run) : NULL;
}

static GPtrArray *outputs_of_reference(Lab *lab, const Workload *workload, GError **error)
{
    Project *reference = lab->solution ? lab->solution : lab->starter;
    g_autoptr(Run) run = project_run(reference, workload, error);
    GPtrArray *outputs = run && run_check_end(run, error) ? judge_collect(run, error) : NULL;
    if (!outputs)
        project_blame(reference, error);
    return outputs;
}

static GPtrArray *make_expected(Lab *lab, const Workload *workload, GError **error)
{
    const Comparison *rules = &workload->compare;
    const char *stated = workload->expect.standard_output;
    g_autoptr(GPtrArray) outputs = NULL;
    if (stated && words_count(rules->from) == 1) {
        outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(outputs, NULL);
    } else if (!(outputs = outputs_of_reference(lab, workload, error))) {
        return NULL;
    }
    gboolean compares_something = !rules->keep;
    for (guint i = 0; i < outputs->len; i++) {
        if (stated && strcmp(rules->from[i], "stdout") == 0) {
            g_bytes_unref(outputs->pdata[i]);
            outputs->pdata[i] = g_bytes_new(stated, strlen(stated));
        }
        compares_something |= difference_keeps_any_line(rules, outputs->pdata[i]);
    }
    if (compares_something)
        return g_steal_pointer(&outputs);
    node_fault(workload->node, error,
               "`keep` matches no line of the expected output, so an empty output would pass");
    return NULL;
}

gboolean lab_expected(Lab *lab, const Workload *workload, const GPtrArray **expected,
                      GError **error)
{
    g_auto(GStrv) settings = words_join(workload->args, workload->env);
    g_autofree char *name = variant_name(workload, (Words)settings);
    g_hash_table_add(lab->judged, (gpointer)workload->name);
    GPtrArray *outputs = g_hash_table_lookup(lab->expected, name);
    if (!outputs && judge_needs_expected(workload)) {
        if (!(outputs = make_expected(lab, workload, error)))
            return FALSE;
        g_hash_table_insert(lab->expected, g_steal_pointer(&name), outputs);
    }
    *expected = outputs;
    return TRUE;
}

static gboolean ends_well(Project *project, const void *workload, GError **error)
{
    g_autoptr(Run) run = project_run(project, workload, error);
    return run && run_check_end(run, error);
}

gboolean lab_judge(Lab *lab, const Run *run, GError **error)
{
    const Workload *workload = run->assignment.workload;
    const GPtrArray *expected = NULL;
    /* First, so that a limit that the reference cannot meet either is not held against a student. */
    if (!lab_expected(lab, workload, &expected, error))
        return FALSE;
    if (!run_check_end(run, error)) {
        gboolean reference_ran = expected && !workload->expect.standard_output;
        return !reference_ran && lab_confirm(&(Project){.lab = lab}, ends_well, workload, error);
    }
    g_autoptr(GPtrArray) actual = judge_collect(run, error);
    return actual && judge_outputs(run, actual, expected, error);
}
