/* What the commands share. */
#pragma once

#include "grader/measure/measure.h"
#include "grader/report/report.h"

enum { EXIT_DONE = 0, EXIT_SHORT = 1, EXIT_USAGE = 2, EXIT_HOST = 3 };

typedef struct {
    const char *name;
    Renderer *render;
} Format;

typedef struct Command Command;

/* One call of a command, with its options parsed. */
typedef struct {
    const Command *command;
    char **arguments; /* what is left after the options */
    char *output;     /* -o */
    const Format *format;
} Call;

struct Command {
    const char *name;
    const char *arguments; /* as --help shows them */
    const char *summary;
    unsigned least_arguments;
    unsigned most_arguments;
    const GOptionEntry *options; /* may be NULL */
    const Format *formats;       /* the default first, and {0} last; NULL for no --format */
    const char *output_help;     /* what -o names, if that is required; else it is the report */
    gboolean internal;           /* perfgrade starts it on other machines */
    /* Returns the exit code, or sets `error`, whose kind then decides the code. */
    int (*run)(const Call *call, GError **error);
};

extern const Format result_formats[];
extern const Format finding_formats[];

/* Parses the command line, runs the command, and prints its error if it has one. */
int cli_run(const Command *command, char **argv);

/* Renders `subject` in the call's format, to its file or to standard output. */
gboolean cli_emit(const Call *call, const void *subject, GError **error);

/* As cli_emit, and returns the exit code that the findings call for. */
int cli_emit_findings(const Call *call, const json_t *subject, GError **error);

/* Sets a usage fault unless `path` exists. */
gboolean cli_require_path(const char *path, const char *what, GError **error);

/* The same for a command's input, whose absence is exit code 1. */
gboolean cli_require_file(const char *path, const char *what, GError **error);

/* --on, --revision and --before, which `grade` and `batch` share. */
typedef struct {
    char *on;
    char *revision;
    char *before;
} SourceOptions;

/* Versions of clang-format disagree here. */
// clang-format off
#define SOURCE_OPTIONS(options) \
    {"on", 0, 0, G_OPTION_ARG_FILENAME, &(options).on, \
     "Build, run and time on this machine, through ssh; `here` for none", "USER@HOST"}, \
    {"revision", 0, 0, G_OPTION_ARG_FILENAME, &(options).revision, \
     "Grade this commit, branch or tag of a git repository", "REV"}, \
    {"before", 0, 0, G_OPTION_ARG_FILENAME, &(options).before, \
     "Grade its last commit before this time, as in '2025-03-01 23:59'", "DATE"}
// clang-format on

gboolean cli_read_source(const SourceOptions *options, const Rubric *rubric, const char **on,
                         Submission *submission, GError **error);
