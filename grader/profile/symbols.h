/* The functions and code of an ELF binary. Addresses count from its first loaded segment. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 address;
    guint64 size;
    const char *name; /* as the linker has it */
} Symbol;

typedef struct Binary Binary;

/* NULL if the file is no ELF binary. */
Binary *symbols_open(const char *path);
void symbols_close(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, symbols_close)

const char *symbols_build_id(const Binary *binary); /* "" if it has none */
unsigned symbols_machine(const Binary *binary);
guint64 symbols_base(const Binary *binary);
const GArray *symbols_all(const Binary *binary);

/* `size` bytes of executable code, or NULL. */
const guint8 *symbols_code(const Binary *binary, guint64 address, guint64 size);

/* Whether any of what the program loads into memory matches `pattern`. */
gboolean symbols_loads(const Binary *binary, const char *pattern);

void symbols_sort(GArray *symbols);

/* The symbol that covers `address`, in a sorted array, or NULL. */
const Symbol *symbols_find(const GArray *symbols, guint64 address);

/* Rust and C++ names as people write them, without hashes or parameters. The caller frees it. */
char *symbols_demangle(const char *symbol);
