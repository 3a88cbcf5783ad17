/* The calls that a build made to C and C++ compilers. None of it is to be trusted. */
#pragma once

#include "grader/build/build.h"

/* How many of the last calls are searched for a program that was stripped or moved. */
#define COMPILER_CALLS_RECENT 16U

typedef enum { WORD_FLAG, WORD_SOURCE, WORD_INPUT } WordKind;

typedef struct {
    WordKind kind;
    char *text; /* a flag with its value joined on, or a real path */
} CallWord;

typedef struct {
    char *program; /* one that is installed, or a name to find on PATH */
    char *folder;
    char *output;  /* a real path; NULL if the call named none and links nothing */
    GArray *words; /* CallWord, less -c and -o */
    gboolean links;
    gboolean stripped; /* `strip` was run on the output */
} CompilerCall;

/* Makes the build's steps log their calls, until compiler_calls_finish returns them in order. */
gboolean compiler_calls_start(Build *build, GError **error);
GPtrArray *compiler_calls_finish(Build *build);

gboolean compiler_calls_is_source(const char *path);

/* Whether `path` lies where no build can write. */
gboolean compiler_calls_is_installed(const Build *build, const char *path);

/* The real path of one that was spelled in the call. The caller frees it. */
char *compiler_calls_resolve(const CompilerCall *call, const char *path);
