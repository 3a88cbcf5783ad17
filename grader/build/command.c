#include "grader/build/build.h"

typedef struct {
    Words run;
    const char *artifact;
} CommandSettings;

static gboolean run(Build *build, const void *data, GError **error)
{
    const CommandSettings *settings = data;
    return build_artifact_with(build, settings->run, settings->artifact, error);
}

static char *program_name(const void *settings)
{
    return g_path_get_basename(((const CommandSettings *)settings)->artifact);
}

static char *debug_fix(const void *settings G_GNUC_UNUSED)
{
    return g_strdup("Compile with `-O2 -g`, and do not use `-s` or `strip`.");
}

const BuildSystem command_system = {
    .schema =
        {
            .key = "command",
            .fields =
                (const Field[]){
                    FIELD(CommandSettings, run, read_command, REQUIRED),
                    FIELD(CommandSettings, artifact, read_path, REQUIRED),
                    {0},
                },
            .size = sizeof(CommandSettings),
        },
    .run = run,
    .program_name = program_name,
    .debug_fix = debug_fix,
    .settings_files = (const char *const[]){NULL},
};
