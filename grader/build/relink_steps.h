/* What the steps of relink.h share. */
#pragma once

#include "grader/build/relink.h"

typedef struct {
    Harness *harness;
    Build *build;
    const GPtrArray *calls;
    const CompilerCall *link;
    char *top;          /* the build's copy of the tree */
    char *clean_top;    /* a second copy, which the build could not write */
    GHashTable *linked; /* the staff's sources that the link names, each to its CompilerCall */
    GPtrArray *inputs;  /* the rest of the link's words */
} Relink;

/* Stands among the inputs for the object of the staff's source that follows it. */
#define PLACE "-@"

#define FOR_WORDS(word, call) \
    for (const CallWord *word = (CallWord *)(call)->words->data; \
         word && word < (CallWord *)(call)->words->data + (call)->words->len; word++)

GPtrArray *relink_command_in(const char *folder, const CompilerCall *call);

Words relink_finish_command(GPtrArray *command, const char *output);

gboolean relink_shapes_code(const char *flag);

/* With all of the student's flags. For an object that the build did not keep. */
gboolean relink_compile_own(Relink *state, const CompilerCall *call, const char *source,
                            GError **error);

/* Without precompiled headers, and without the student's namesakes of the staff's headers. */
gboolean relink_make_clean_copy(const Relink *state, GError **error);

/* Sources that the link does not name go in a library: they may belong to another program, but the
 * harness must get from them whatever it needs of theirs. */
gboolean relink_compile_harness(const Relink *state, const CompilerCall *of_main,
                                GPtrArray *objects, GError **error);

gboolean relink_link_program(const Relink *state, const GPtrArray *objects, GError **error);
