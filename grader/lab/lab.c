#include "grader/lab/lab.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/intake/intake.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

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
    lab->machine_lock = -1;
    lab->starter_variants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)project_free);
    lab->judged = g_hash_table_new(g_str_hash, g_str_equal);
    lab->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    lab->expected =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    if (!(lab->jail = jail_new(error)) ||
        !(lab->starter = open_reference(lab, rubric->starter, "starter", error)))
        return NULL;
    lab->builder =
        (Builder){.jail = lab->jail, .rust_version = rubric->rust, .starter = lab->starter->tree};
    jail_hide_with_neighbours(lab->jail, rubric->file);
    if (rubric->target.key)
        jail_hide(lab->jail, rubric->target.key);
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
    g_clear_pointer(&lab->builder.rust, rust_free);
    g_clear_pointer(&lab->jail, jail_free);
    if (lab->machine_lock >= 0)
        close(lab->machine_lock);
    g_strfreev(lab->handed_in);
    g_free(lab->store);
    g_free(lab->secret);
    g_free(lab);
}

gboolean lab_use_store(Lab *lab, const char *folder, GError **error)
{
    if (!files_make_private_folder(folder, error))
        return FALSE;
    lab->store = files_real_path(folder);
    jail_hide(lab->jail, lab->store);
    g_autofree char *kept = g_build_filename(lab->store, "seed", NULL);
    if (files_is_beneath(lab->rubric->folder, "secret"))
        return TRUE;
    if (!g_file_test(kept, G_FILE_TEST_EXISTS))
        return g_file_set_contents_full(kept, lab->secret, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                        error);
    g_clear_pointer(&lab->secret, g_free);
    return g_file_get_contents(kept, &lab->secret, NULL, error);
}

double lab_seconds_left(const Lab *lab)
{
    return lab->deadline > 0 ? lab->deadline - host_seconds() : INFINITY;
}

/* By the host's name, since the nodes of a cluster share their home folders. */
gboolean lab_join_machine(Lab *lab, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "perfgrade", NULL);
    g_autofree char *path = g_strdup_printf("%s/%s.lock", folder, g_get_host_name());
    if (!files_make_private_folder(folder, error))
        return FALSE;
    /* One that was inherited would be the parent's lock too. */
    if (lab->machine_lock >= 0)
        close(lab->machine_lock);
    lab->machine_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    lab_lock_machine(lab, MACHINE_SHARED);
    return lab->machine_lock >= 0 || fault_errno(error, "open", path);
}

void lab_lock_machine(const Lab *lab, MachineUse use)
{
    /* Unlocking first keeps two that both want the machine alone from waiting for each other. */
    if (lab->machine_lock >= 0 && flock(lab->machine_lock, LOCK_UN) == 0 && use != MACHINE_UNUSED)
        TEMP_FAILURE_RETRY(flock(lab->machine_lock, use == MACHINE_ALONE ? LOCK_EX : LOCK_SH));
}
