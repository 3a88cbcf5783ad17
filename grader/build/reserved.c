#include "grader/build/reserved.h"

#include "grader/base/files.h"

#include <fcntl.h>
#include <gelf.h>

/* clang-format off */
const char *const reserved_functions[] = {
    "__libc_start_main",
    /* Clocks. */
    "clock_gettime", "__clock_gettime64", "gettimeofday", "time", "clock", "times", "timespec_get",
    "getrusage", "difftime", "ftime", "syscall", "omp_get_wtime", "omp_get_wtime_", "MPI_Wtime",
    "PMPI_Wtime", "_gfortran_system_clock_4", "_gfortran_system_clock_8", "_gfortran_cpu_time_8",
    /* std::chrono's now, in libstdc++ and in libc++. */
    "_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt6chrono3_V212system_clock3nowEv",
    "_ZNSt3__16chrono12steady_clock3nowEv", "_ZNSt3__16chrono12system_clock3nowEv",
    /* Output. */
    "printf", "fprintf", "dprintf", "sprintf", "snprintf", "vprintf", "vfprintf", "vdprintf",
    "vsprintf", "vsnprintf", "__printf_chk", "__fprintf_chk", "__dprintf_chk", "__sprintf_chk",
    "__snprintf_chk", "__vprintf_chk", "__vfprintf_chk", "__vsnprintf_chk", "puts", "fputs",
    "putchar", "putc", "fputc", "fwrite", "fflush", "fputs_unlocked", "fwrite_unlocked", "write",
    "writev", "pwrite", "pwrite64",
    /* std::ostream's put, write, flush, and << for text and numbers. */
    "_ZNSo3putEc", "_ZNSo5writeEPKcl", "_ZNSo5flushEv", "_ZNSolsEi", "_ZNSolsEj", "_ZNSolsEl",
    "_ZNSolsEm", "_ZNSolsEx", "_ZNSolsEy", "_ZNSolsEf", "_ZNSolsEd", "_ZNSo9_M_insertIdEERSoT_",
    "_ZNSo9_M_insertIeEERSoT_", "_ZNSo9_M_insertIlEERSoT_", "_ZNSo9_M_insertImEERSoT_",
    "_ZNSo9_M_insertIxEERSoT_", "_ZNSo9_M_insertIyEERSoT_",
    "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
    NULL};
/* clang-format on */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static gboolean is_static_program(Elf *elf)
{
    GElf_Ehdr file;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return FALSE;
    }
    return gelf_getehdr(elf, &file) && file.e_entry != 0;
}

/* By its section, since assembly can give a symbol any type. A variable called `time` is honest. */
static gboolean is_code(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr section;
    return symbol->st_shndx != SHN_UNDEF &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
           section.sh_flags & SHF_EXECINSTR;
}

static void read_table(Elf *elf, Elf_Scn *table, size_t names, size_t file, json_t *defined)
{
    Elf_Data *data = elf_getdata(table, NULL);
    /* GNU ld lists the hidden symbols that it made local after a file with no name. */
    gboolean made_local = FALSE;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            made_local = !*name;
        gboolean is_shared = made_local || GELF_ST_BIND(symbol.st_info) != STB_LOCAL ||
                             GELF_ST_VISIBILITY(symbol.st_other) != STV_DEFAULT;
        if (name && is_shared && g_strv_contains(reserved_functions, name) && is_code(elf, &symbol))
            json_object_set_new(defined, name, json_integer((json_int_t)file));
    }
}

static gboolean read_symbols(size_t file, json_t *defined)
{
    g_autofree char *path = worker_file(file);
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    g_autoptr(Elf) elf = elf_begin(fd, ELF_C_READ, NULL);
    if (!elf || (file == 0 && is_static_program(elf)))
        return TRUE;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            read_table(elf, section, header.sh_link, file, defined);
    }
    return TRUE;
}

json_t *reserved_task(const json_t *request, GError **error G_GNUC_UNUSED)
{
    elf_version(EV_CURRENT);
    json_t *defined = json_object();
    size_t file = json_is_true(json_object_get(request, "only_libraries")) ? 1 : 0;
    while (read_symbols(file, defined))
        file++;
    return json_pack("{so}", "defined", defined);
}
