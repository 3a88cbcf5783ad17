#include "grader/authoring/init.h"

#include "grader/assets/assets.h"
#include "grader/authoring/proposal.h"
#include "grader/authoring/surroundings.h"
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/intake/intake.h"
#include "grader/intake/normalise.h"
#include "grader/jail/boundary.h"

#include <sys/random.h>

enum { SECRET_BYTES = 32 };

static gboolean write_secret(const char *lab, GError **error)
{
    g_autofree char *path = g_build_filename(lab, "secret", NULL);
    guchar bytes[SECRET_BYTES];
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return fault_errno(error, "draw", "a secret");
    g_autofree char *secret = g_base64_encode(bytes, sizeof bytes);
    return g_file_set_contents_full(path, secret, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static gboolean require_absent(const char *lab, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(lab, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    fault(error, FAULT_STAFF, "%s exists already", path);
    return fault_hint(error, "Name another folder with -o.");
}

static void fill_in_lab(GString *text, const char *lab)
{
    g_autofree char *solution = g_build_filename(lab, "solution", NULL);
    g_autofree char *real = files_real_path(lab);
    g_autofree char *folder = g_path_get_basename(real);
    g_autofree char *quoted = proposal_quote(folder);
    g_string_replace(
        text, "@SOLUTION@",
        g_file_test(solution, G_FILE_TEST_IS_DIR)
            ? "solution: solution"
            : "# solution: solution           # your finished copy; students never get it",
        0);
    g_string_replace(text, "@NAME@", quoted, 0);
}

gboolean init_from_project(const char *project, const char *lab, GString *notes, GError **error)
{
    g_autofree char *starter = g_build_filename(lab, "starter", NULL);
    g_autofree char *rubric = g_build_filename(lab, "rubric.yaml", NULL);
    g_autofree char *real_starter = files_real_path(starter);
    g_autofree char *real_project = files_real_path(project);
    gboolean in_place = strcmp(real_starter, real_project) == 0;
    if (!require_absent(lab, "rubric.yaml", error) ||
        (!in_place && !require_absent(lab, "starter", error)))
        return FALSE;
    g_autoptr(Jail) jail = jail_new(error);
    g_autofree char *tree = jail ? intake_reference(jail, project, error) : NULL;
    g_autoptr(json_t) left_out = json_array();
    g_autoptr(GPtrArray) nothing = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(asset_rubric_yaml);
    g_autofree char *dir = in_place ? g_strdup(".") : NULL;
    if (tree && !in_place)
        tree = surroundings_add(jail, real_project, tree, &dir, error);
    if (!tree || !normalise_tree(tree, nothing, left_out, error))
        return FALSE;
    boundary_make_do(jail);
    g_autofree char *note = proposal_fill_in(jail, tree, dir, text);
    if (strcmp(dir, ".") != 0)
        g_string_append_printf(notes,
                               "The build uses files above the project, so the starter has those "
                               "too, and the project in %s. Check that they give nothing away.\n",
                               dir);
    if (note)
        g_string_append_printf(notes, "To do: %s\n", note);
    fill_in_lab(text, lab);
    return files_make_private_folder(lab, error) &&
           (in_place || files_copy_tree(tree, starter, FILES_COPY, error)) &&
           write_secret(lab, error) && g_file_set_contents(rubric, text->str, -1, error);
}

gboolean init_from_ready_lab(const char *name, const char *lab, GError **error)
{
    g_autofree char *shelf = host_installed_path("share/perfgrade/rubrics");
    g_autoptr(GPtrArray) names = files_children(shelf);
    g_autofree char *source = g_build_filename(shelf, name, NULL);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
        g_ptr_array_add(names, NULL);
        g_autofree char *choices = g_strjoinv(", ", (char **)names->pdata);
        fault(error, FAULT_STAFF, "There is no ready lab `%s`", name);
        return *choices ? fault_hint(error, "The choices are: %s", choices)
                        : fault_hint(error, "Install the package perfgrade-labs.");
    }
    return require_absent(lab, "rubric.yaml", error) && require_absent(lab, "starter", error) &&
           require_absent(lab, "solution", error) && files_make_private_folder(lab, error) &&
           files_copy_tree(source, lab, FILES_COPY, error) && write_secret(lab, error);
}
