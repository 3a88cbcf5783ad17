/* The part of lab.h that builds. */
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/build/overlay.h"
#include "grader/intake/lookup.h"
#include "grader/lab/keys.h"
#include "grader/lab/stored_build.h"
#include "grader/workload/judge.h"

Project *project_new(Lab *lab, char *tree, const char *role)
{
    Project *project = g_new(Project, 1);
    *project =
        (Project){.lab = lab,
                  .tree = tree,
                  .role = role,
                  .watch = watch_new(),
                  .builds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)build_free)};
    watch_add(project->watch, tree, WATCH_FOLDERS);
    return project;
}

void project_free(Project *project)
{
    g_hash_table_unref(project->builds);
    watch_free(project->watch);
    files_remove(project->tree);
    g_free(project->tree);
    g_free(project->digest);
    g_free(project);
}

gboolean project_is_intact(const Project *project, GError **error)
{
    const Lab *lab = project->lab;
    return watch_check(project->watch, error) && watch_check(lab->watch, error) &&
           watch_check(lab->starter->watch, error) &&
           (!lab->solution || watch_check(lab->solution->watch, error));
}

gboolean project_blame(const Project *project, GError **error)
{
    if (!project->role || !error || !*error || !g_error_matches(*error, FAULT, FAULT_STUDENT))
        return FALSE;
    /* Students read this message, and the quoted lines would be the solution's. */
    if (project == project->lab->solution) {
        progress_clear();
        g_printerr("perfgrade: the solution: %s\n", (*error)->message);
        (*error)->message[strcspn((*error)->message, "\n")] = '\0';
    }
    return fault_blame_staff(error, "The lab's %s does not work", project->role);
}

gboolean project_confirm(Project *reference, Trial *trial, const void *data, GError **error)
{
    g_autoptr(GError) theirs = NULL;
    if (!reference || !error || fault_kind(*error) != FAULT_STUDENT ||
        trial(reference, data, &theirs))
        return FALSE;
    project_blame(reference, &theirs);
    g_clear_error(error);
    return fault_repeat(error, theirs);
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
        if (workload->build == spec && judge_needs_expected(workload) &&
            !workload->expect.standard_output && !workload->expect.folder)
            return lab->starter;
    }
    return lab->solution;
}

static Build *make(Project *project, const BuildSpec *spec)
{
    Lab *lab = project->lab;
    progress_show("Building the %s (%s)", project->role ? project->role : "submission", spec->name);
    double *account = lab->jail->account;
    lab->jail->account = project->role ? NULL : account;
    Build *build = build_tree(&lab->builder, spec, project->tree, BUILD_AS_IS);
    if (build->failure && fault_is_transient(build->failure)) {
        build_free(build);
        build = build_tree(&lab->builder, spec, project->tree, BUILD_AS_IS);
    }
    lab->jail->account = account;
    /* A missing library or dependency looks just like a student's mistake. */
    if (build->failure && !project->role)
        project_confirm(known_to_build(lab, spec), builds, spec, &build->failure);
    project_blame(project, &build->failure);
    return build;
}

static Build *load_or_make(Project *project, const BuildSpec *spec)
{
    Lab *lab = project->lab;
    g_autofree char *key =
        lab->store && (project->role || project->only_names || lab->options.for_student)
            ? key_of_build(project, spec)
            : NULL;
    Build *build = key ? stored_build_load(lab, spec, key) : NULL;
    if (build) {
        project_blame(project, &build->failure);
        return build;
    }
    build = make(project, spec);
    if (key && project_is_intact(project, NULL))
        stored_build_add(project, build, key);
    return build;
}

static void watch_programs(Watch *watch, const Build *build)
{
    g_autoptr(GPtrArray) libraries =
        lookup_matches(build->folder, (const char *const[]){"**.so", "**.so.*", NULL});
    watch_add(watch, build->artifact, WATCH_EXISTENCE);
    for (guint i = 0; i < libraries->len; i++) {
        g_autofree char *path = g_build_filename(build->folder, libraries->pdata[i], NULL);
        watch_add(watch, path, WATCH_EXISTENCE);
    }
}

const Build *project_build(Project *project, const BuildSpec *spec, GError **error)
{
    Build *build = g_hash_table_lookup(project->builds, spec);
    if (!build) {
        build = load_or_make(project, spec);
        g_hash_table_insert(project->builds, (gpointer)spec, build);
        if (!build->failure)
            watch_programs(project->watch, build);
    }
    if (!build->failure)
        return build;
    fault_repeat(error, build->failure);
    return NULL;
}

static const Build *build_starter_variant(Project *project, const BuildSpec *spec,
                                          const char *manifest, GError **error)
{
    Lab *lab = project->lab;
    g_autoptr(GPtrArray) settings =
        lookup_matches(project->tree, build_system_of(spec)->settings_files);
    g_autofree char *of_settings = files_digest(project->tree, settings);
    g_autofree char *of_manifest =
        manifest ? files_digest(project->tree, &(GPtrArray){(gpointer *)&manifest, 1}) : NULL;
    g_autofree char *digest = g_strconcat(of_settings, of_manifest, NULL);
    if (settings->len == 0)
        return project_build(lab->starter, spec, error);
    Project *variant = g_hash_table_lookup(lab->starter_variants, digest);
    if (variant)
        return project_build(variant, spec, error);
    g_autoptr(Project) made = project_new(lab, jail_private_path(lab->jail, "tree"), NULL);
    made->only_names = TRUE;
    if (!files_copy_tree(lab->starter->tree, made->tree, FILES_COPY, error) ||
        !overlay_files(project->tree, made->tree, settings, error))
        return NULL;
    if (manifest) {
        g_autofree char *from = g_build_filename(project->tree, manifest, NULL);
        g_autofree char *to = g_build_filename(made->tree, "Cargo.toml", NULL);
        if (!files_copy(from, to, error))
            return NULL;
    }
    g_hash_table_insert(lab->starter_variants, g_steal_pointer(&digest), made);
    return project_build(g_steal_pointer(&made), spec, error);
}

/* `cargo package` writes targets such as src/lib.rs into the manifest, and the starter may lack
 * them. The student's own manifest comes second, since it may need a workspace. */
const Build *project_build_starter(Project *project, const BuildSpec *spec, GError **error)
{
    static const char original[] = "Cargo.toml.orig";
    g_autoptr(GError) failure = NULL;
    const Build *build = build_starter_variant(project, spec, NULL, &failure);
    if (!build && fault_kind(failure) != FAULT_HOST && files_is_beneath(project->tree, original))
        return build_starter_variant(project, spec, original, error);
    if (!build)
        fault_repeat(error, failure);
    return build;
}
