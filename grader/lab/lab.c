#include "grader/lab/lab.h"

#include "grader/base/host.h"
#include "grader/intake/intake.h"
#include "grader/jail/boundary.h"

#include <math.h>

static Project *open_reference(Lab *lab, const char *folder, const char *role, GError **error)
{
    char *tree = intake_reference(lab->jail, folder, error);
    return tree ? project_new(lab, tree, role) : NULL;
}

static char *read_secret(const Lab *lab, GError **error)
{
    g_autofree char *own = g_build_filename(lab->rubric->folder, "secret", NULL);
    g_autofree char *kept =
        lab->store ? g_build_filename(store_folder(lab->store), "seed", NULL) : NULL;
    gboolean has_own = g_file_test(own, G_FILE_TEST_EXISTS);
    const char *path = has_own ? own : kept;
    g_autofree char *drawn = g_uuid_string_random();
    if (has_own)
        jail_hide(lab->jail, own);
    if (lab->options.secret || !path)
        return g_strdup(lab->options.secret ? lab->options.secret : drawn);
    char *secret = NULL;
    return (g_file_test(path, G_FILE_TEST_EXISTS) ||
            g_file_set_contents_full(path, drawn, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                     error)) &&
                   g_file_get_contents(path, &secret, NULL, error)
               ? g_strstrip(secret)
               : NULL;
}

static gboolean guard(Lab *lab, GError **error)
{
    const Rubric *rubric = lab->rubric;
    const char *const private[] = {rubric->target.key, rubric->solution,
                                   lab->store ? store_folder(lab->store) : NULL};
    jail_hide_with_neighbours(lab->jail, rubric->file);
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++) {
        if (private[i])
            jail_hide(lab->jail, private[i]);
    }
    for (Words path = lab->options.hidden; path && *path; path++)
        jail_hide(lab->jail, *path);
    if (lab->options.submission)
        jail_hide_with_neighbours(lab->jail, lab->options.submission);
    if (lab->options.own_code)
        boundary_make_do(lab->jail);
    return lab->options.own_code || boundary_prove(lab->jail, error);
}

static GHashTable *new_table(void *free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

Lab *lab_open(const Rubric *rubric, const LabOptions *options, GError **error)
{
    g_autoptr(Lab) lab = g_new(Lab, 1);
    *lab = (Lab){.rubric = rubric,
                 .options = *options,
                 .scheduler = SCHEDULER_ALONE,
                 .salt = g_strdup(""),
                 .opened_at = host_seconds(),
                 .watch = watch_new(),
                 .starter_variants = new_table(project_free),
                 .inputs = new_table(inputs_free),
                 .expected = new_table(g_ptr_array_unref),
                 .digests = new_table(g_free)};
    /* A student can do without a cache. */
    if (options->store &&
        !(lab->store = store_open(options->store, options->for_student ? NULL : error)) &&
        !options->for_student)
        return NULL;
    if (!(lab->jail = jail_new(error)) ||
        !(lab->starter = open_reference(lab, rubric->starter, "starter", error)) ||
        (rubric->solution &&
         !(lab->solution = open_reference(lab, rubric->solution, "solution", error))))
        return NULL;
    lab->jail->deadline = options->deadline;
    lab->reads = reads_new(rubric->folder, lab->jail->root);
    lab->builder = (Builder){.jail = lab->jail,
                             .rust_version = rubric->rust,
                             .any_rust_will_do = options->for_student,
                             .starter = lab->starter->tree};
    return (lab->secret = read_secret(lab, error)) && guard(lab, error) ? g_steal_pointer(&lab)
                                                                        : NULL;
}

void lab_free(Lab *lab)
{
    g_hash_table_unref(lab->starter_variants);
    g_hash_table_unref(lab->inputs);
    g_hash_table_unref(lab->expected);
    g_hash_table_unref(lab->digests);
    g_clear_pointer(&lab->starter, project_free);
    g_clear_pointer(&lab->solution, project_free);
    g_clear_pointer(&lab->builder.rust, rust_free);
    g_clear_pointer(&lab->reads, reads_free);
    g_clear_pointer(&lab->jail, jail_free);
    g_clear_pointer(&lab->store, store_free);
    scheduler_leave(&lab->scheduler);
    watch_free(lab->watch);
    g_free(lab->secret);
    g_free(lab->salt);
    g_free(lab);
}

void lab_set_salt(Lab *lab, const char *salt)
{
    if (strcmp(lab->salt, salt) == 0)
        return;
    g_free(lab->salt);
    lab->salt = g_strdup(salt);
    g_hash_table_remove_all(lab->inputs);
    g_hash_table_remove_all(lab->expected);
}

double lab_seconds_left(const Lab *lab)
{
    return lab->options.deadline > 0 ? lab->options.deadline - host_seconds() : INFINITY;
}
