#include "grader/checks/clean_races.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/intake/lookup.h"

#include <glob.h>

/* $0 is LLVM's folder, or empty without OpenMP. One thread races with nobody, whatever the cores.
 * Newer kernels spread addresses more widely than the tool can bear, and some hosts forbid
 * switching that off. */
static const char script[] =
    "if [ -n \"$0\" ]; then "
    "mkdir \"$HOME/openmp\" && ln -s \"$0/libomp.so.5\" \"$HOME/openmp/libgomp.so.1\"; "
    "[ \"$OMP_NUM_THREADS\" != 1 ] || OMP_NUM_THREADS=4; "
    "export LD_LIBRARY_PATH=\"$HOME/openmp${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\" "
    "OMP_TOOL_LIBRARIES=\"$0/libarcher.so\" KMP_BLOCKTIME=0 KMP_WARNINGS=0 "
    "TSAN_OPTIONS=\"ignore_noninstrumented_modules=1:$TSAN_OPTIONS\"; fi; "
    "if setarch -R true 2>/dev/null; then exec setarch -R \"$@\"; fi; exec \"$@\"";

static gboolean uses_openmp(const Build *build)
{
    g_autoptr(GPtrArray) files =
        lookup_matches(build->folder, (const char *const[]){"**.so", "**.so.*", NULL});
    g_ptr_array_add(files, g_strdup(files_relative_to(build->folder, build->artifact)));
    for (guint i = 0; i < files->len; i++) {
        g_auto(Descriptor) fd = files_open_beneath(build->folder, files->pdata[i]);
        g_autoptr(GBytes) content = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
        if (content && text_has_match(content, "libg?omp\\.so\\.\\d"))
            return TRUE;
    }
    return FALSE;
}

static char *find_llvm(GError **error)
{
    glob_t found = {0};
    char *folder = glob("/usr/lib/llvm-*/lib/libarcher.so", 0, NULL, &found) == 0
                       ? g_path_get_dirname(found.gl_pathv[found.gl_pathc - 1])
                       : NULL;
    globfree(&found);
    if (!folder) {
        fault(error, FAULT_HOST, "This host lacks Archer, which finds races in OpenMP programs");
        fault_hint(error, "Install it with: sudo apt-get install libomp-dev");
    }
    return folder;
}

GStrv clean_races_prefix(const Build *build, GError **error)
{
    g_autofree char *llvm = uses_openmp(build) ? find_llvm(error) : g_strdup("");
    return llvm ? words_join((const char *const[]){"sh", "-c", script, llvm, NULL}, NULL) : NULL;
}
