#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/build.h"

typedef struct {
    const char *target;
    Words variables;
    const char *artifact;
} MakeSettings;

/* Compiled files never survive intake, so any ELF program was made just now. */
static char *find_program(const Build *build)
{
    g_autoptr(GPtrArray) files = files_list(build->project);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(build->project, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        if (content && text_starts_with(content, "\177ELF") &&
            g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !strstr(files->pdata[i], ".so"))
            return g_steal_pointer(&path);
    }
    return g_build_filename(build->project, "program", NULL);
}

static gboolean run(Build *build, const void *data, GError **error)
{
    const MakeSettings *settings = data;
    /* make would prefer a GNUmakefile or a makefile of the student's to the staff's Makefile. */
    const char *const plain[] = {"make", NULL};
    const char *const named[] = {"make", "-f", "Makefile", NULL};
    g_auto(GStrv) start = words_join(files_is_beneath(build->project, "Makefile") ? named : plain,
                                     settings->variables);
    g_auto(GStrv) command = words_join((Words)start, (const char *const[]){settings->target, NULL});
    if (!build_require_programs(build, (const char *const[]){"cc", NULL}, error))
        return FALSE;
    if (settings->artifact)
        return build_artifact_with(build, (Words)command, settings->artifact, error);
    return build_require_step(build, (Words)command, error) &&
           (build->artifact = find_program(build));
}

static char *program_name(const void *settings)
{
    return g_path_get_basename(((const MakeSettings *)settings)->artifact);
}

static char *debug_fix(const void *settings G_GNUC_UNUSED)
{
    return g_strdup("Put these lines in the Makefile, and remove any -O0, -s or strip:\nCFLAGS += "
                    "-O2 -g\nCXXFLAGS += -O2 -g");
}

static char *suggest(const Build *build, gboolean profiling G_GNUC_UNUSED)
{
    return g_strdup_printf("{artifact: \"%s\"}",
                           files_relative_to(build->project, build->artifact));
}

const BuildSystem make_system = {
    .schema =
        {
            .key = "make",
            .fields =
                (const Field[]){
                    FIELD(MakeSettings, target, read_text, OPTIONAL),
                    FIELD(MakeSettings, variables, read_settings, OPTIONAL),
                    FIELD(MakeSettings, artifact, read_path, REQUIRED),
                    {0},
                },
            .size = sizeof(MakeSettings),
        },
    .run = run,
    .program_name = program_name,
    .debug_fix = debug_fix,
    .settings_files = (const char *const[]){"**/Makefile", "**/*.mk", NULL},
    .marker = "Makefile",
    .suggest = suggest,
};
