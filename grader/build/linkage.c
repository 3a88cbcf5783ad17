#include "grader/build/linkage.h"

#include <fcntl.h>
#include <gelf.h>

enum { MOST_LISTED = 10000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    json_t *files;
    json_t *hooks;
    json_t *runtime; /* definitions, which are hooks unless the sanitizer is linked statically */
    gboolean has_runtime;
    gboolean marks_files; /* gcc gives each file that ASan or TSan checks a constructor */
    double code_bytes;
} Symbols;

static void read_sanitizer_symbol(Symbols *all, const GElf_Sym *symbol, const char *name)
{
    static const char hooks[] =
        "^__(\\w+_default_(options|suppressions)|lsan_is_turned_off|asan_on_error)$";
    static const char controls[] =
        "^__(lsan_(disable|ignore_object|do_leak_check|register_root_region)|"
        "tsan_ignore_thread_begin|asan_(unpoison_memory_region|set_\\w+_callback)|sanitizer_set_"
        "\\w+)\\b";
    gboolean defined = symbol->st_shndx != SHN_UNDEF;
    all->has_runtime |= defined && strcmp(name, "__sanitizer_set_report_path") == 0;
    if (GELF_ST_BIND(symbol->st_info) == STB_GLOBAL &&
        g_regex_match_simple(defined ? hooks : controls, name, G_REGEX_RAW, 0))
        json_array_append_new(all->hooks, json_text(name));
    else if (defined && GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
        json_array_append_new(all->runtime, json_text(name));
}

static void read_symbol(Symbols *all, const GElf_Sym *symbol, const char *name)
{
    size_t files = json_array_size(all->files);
    if (GELF_ST_TYPE(symbol->st_info) == STT_FILE && files < MOST_LISTED) {
        json_array_append_new(all->files, json_pack("{so sb}", "name", json_text(name), "bare", 1));
    } else if (g_str_has_prefix(name, "_sub_I_00099_")) {
        all->marks_files = TRUE;
        json_object_set_new(json_array_get(all->files, files - 1), "address", json_true());
    } else if (g_str_has_prefix(name, "__asan_") || g_str_has_prefix(name, "__lsan_") ||
               g_str_has_prefix(name, "__ubsan_") || g_str_has_prefix(name, "__tsan_") ||
               g_str_has_prefix(name, "__sanitizer_")) {
        read_sanitizer_symbol(all, symbol, name);
    }
}

static void read_tables(Elf *elf, Symbols *all)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            read_symbol(all, &symbol, name ? name : "");
            if (header.sh_type == SHT_SYMTAB && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
                all->code_bytes += (double)symbol.st_size;
        }
    }
}

static gboolean is_dynamic(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return TRUE;
    }
    return FALSE;
}

void linkage_describe(const char *path, double described_bytes, json_t *reply)
{
    elf_version(EV_CURRENT);
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(Elf) elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    Symbols all = {.files = json_array(), .hooks = json_array(), .runtime = json_array()};
    read_tables(elf, &all);
    if (!all.has_runtime)
        json_array_extend(all.hooks, all.runtime);
    json_decref(all.runtime);
    gboolean optimised_as_one = FALSE;
    JSON_EACH (file, all.files)
        optimised_as_one |= json_is(file, "name", "<artificial>");
    JSON_EACH (file, all.files) {
        /* The table does not say which file a global function is from. */
        json_object_set_new(file, "bytes", json_real(MAX(all.code_bytes - described_bytes, 0)));
        if (all.marks_files && !optimised_as_one && !json_get_flag(file, "address"))
            json_object_set_new(file, "address", json_false());
        json_object_set(file, "thread", json_object_get(file, "address"));
    }
    json_object_set_new(reply, "bare", all.files);
    json_object_set_new(reply, "hooks", all.hooks);
    json_object_set_new(reply, "dynamic", json_boolean(is_dynamic(elf)));
}
