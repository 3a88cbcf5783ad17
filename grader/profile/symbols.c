#include "grader/profile/symbols.h"

#include "grader/base/text.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum { LONGEST_MANGLED_NAME = 4000 };

struct Binary {
    GMappedFile *file;
    Elf *elf;
    GElf_Ehdr header;
    GString *build_id;
    guint64 base;
    guint64 loaded_bytes;
    GArray *code_segments;
    GArray *symbols;
};

static void read_segments(Binary *binary)
{
    GElf_Phdr segment;
    gboolean first = TRUE;
    guint64 size = g_mapped_file_get_length(binary->file);
    for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        binary->base = first ? segment.p_vaddr : binary->base;
        first = FALSE;
        binary->loaded_bytes = MAX(binary->loaded_bytes, segment.p_offset + segment.p_filesz);
        if (segment.p_flags & PF_X && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            g_array_append_val(binary->code_segments, segment);
    }
}

static void read_symbols(Binary *binary)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym entry;
        for (int i = 0; gelf_getsym(table, i, &entry); i++) {
            Symbol symbol = {entry.st_value - binary->base, entry.st_size,
                             elf_strptr(binary->elf, header.sh_link, entry.st_name)};
            if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF &&
                symbol.size && symbol.name)
                g_array_append_val(binary->symbols, symbol);
        }
    }
    symbols_sort(binary->symbols);
}

Binary *symbols_open(const char *path)
{
    g_autoptr(Binary) binary = g_new0(Binary, 1);
    binary->build_id = g_string_new("");
    binary->code_segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    binary->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    elf_version(EV_CURRENT);
    if ((binary->file = g_mapped_file_new(path, FALSE, NULL)))
        binary->elf = elf_memory(g_mapped_file_get_contents(binary->file),
                                 g_mapped_file_get_length(binary->file));
    if (!gelf_getehdr(binary->elf, &binary->header))
        return NULL;
    const void *id = NULL;
    for (ssize_t i = 0, size = dwelf_elf_gnu_build_id(binary->elf, &id); i < size; i++)
        g_string_append_printf(binary->build_id, "%02x", ((const guint8 *)id)[i]);
    read_segments(binary);
    read_symbols(binary);
    return g_steal_pointer(&binary);
}

void symbols_close(Binary *binary)
{
    elf_end(binary->elf);
    g_clear_pointer(&binary->file, g_mapped_file_unref);
    g_string_free(binary->build_id, TRUE);
    g_array_unref(binary->code_segments);
    g_array_unref(binary->symbols);
    g_free(binary);
}

const char *symbols_build_id(const Binary *binary)
{
    return binary->build_id->str;
}

unsigned symbols_machine(const Binary *binary)
{
    return binary->header.e_machine;
}

guint64 symbols_base(const Binary *binary)
{
    return binary->base;
}

const GArray *symbols_all(const Binary *binary)
{
    return binary->symbols;
}

const guint8 *symbols_code(const Binary *binary, guint64 address, guint64 size)
{
    for (guint i = 0; i < binary->code_segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->code_segments, GElf_Phdr, i);
        guint64 within = address + binary->base - segment->p_vaddr;
        if (within <= segment->p_filesz && size <= segment->p_filesz - within)
            return (const guint8 *)g_mapped_file_get_contents(binary->file) + segment->p_offset +
                   within;
    }
    return NULL;
}

gboolean symbols_loads(const Binary *binary, const char *pattern)
{
    g_autoptr(GBytes) file = g_mapped_file_get_bytes(binary->file);
    g_autoptr(GBytes) loaded =
        g_bytes_new_from_bytes(file, 0, MIN(binary->loaded_bytes, g_bytes_get_size(file)));
    return text_has_match(loaded, pattern);
}

static int by_address(gconstpointer a, gconstpointer b)
{
    guint64 first = ((const Symbol *)a)->address;
    guint64 second = ((const Symbol *)b)->address;
    return (first > second) - (first < second);
}

void symbols_sort(GArray *symbols)
{
    g_array_sort(symbols, by_address);
}

const Symbol *symbols_find(const GArray *symbols, guint64 address)
{
    guint low = 0;
    for (guint high = symbols->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(symbols, Symbol, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const Symbol *symbol = low ? &g_array_index(symbols, Symbol, low - 1) : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

char *symbols_demangle(const char *symbol)
{
    const char *suffix = strstr(symbol, ".llvm.");
    g_autofree char *plain = g_strndup(symbol, suffix ? (gsize)(suffix - symbol) : strlen(symbol));
    char *name = strlen(plain) < LONGEST_MANGLED_NAME ? cplus_demangle(plain, DMGL_AUTO) : NULL;
    return name ? name : g_steal_pointer(&plain);
}
