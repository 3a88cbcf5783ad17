/* A folder and an identity for one piece of untrusted work. */
#pragma once

#include "grader/jail/jail.h"

typedef struct {
    Jail *jail;
    char *path; /* readable to the cell's jobs, and never writable */
    uid_t uid;  /* 0 where jobs share the grader's */
} Cell;

Cell *cell_new(Jail *jail, GError **error);
void cell_free(Cell *cell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cell, cell_free)

/* Gives `folder` and all in it to the cell's uid. It must hold no hard link to other files. */
gboolean cell_hand_over(const Cell *cell, const char *folder, GError **error);

/* Takes `folder` back, read-only, so that no later job can keep anything in it. */
gboolean cell_seal(const Cell *cell, const char *folder, GError **error);
