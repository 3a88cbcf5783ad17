#include "grader/build/dwarf.h"

#include "grader/base/files.h"
#include "grader/build/build.h"
#include "grader/build/linkage.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

enum { MOST_UNITS = 10000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwarf, dwarf_end)

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* clang records no flags, but describes a function's calls only when it optimises. */
static int note_call_sites(Dwarf_Die *function, void *level)
{
    if (dwarf_hasattr(function, DW_AT_call_all_calls) ||
        dwarf_hasattr(function, DW_AT_GNU_all_call_sites)) {
        *(const char **)level = "some";
        return DWARF_CB_ABORT;
    }
    if (dwarf_hasattr(function, DW_AT_frame_base))
        *(const char **)level = "0";
    return DWARF_CB_OK;
}

static char *optimisation_of(Dwarf_Die *unit)
{
    const char *producer = text_attribute(unit, DW_AT_producer);
    if (!producer || strstr(producer, "rustc") || g_str_has_prefix(producer, "GNU AS"))
        return NULL;
    if (g_str_has_prefix(producer, "GNU") && strstr(producer, " -"))
        return build_level_in_flags(producer);
    const char *level = NULL;
    if (strstr(producer, "clang"))
        dwarf_getfuncs(unit, note_call_sites, &level, 0);
    return g_strdup(level);
}

static json_t *has_sanitizer(Dwarf_Die *unit, const char *sanitizer)
{
    const char *producer = text_attribute(unit, DW_AT_producer);
    if (!producer || !g_str_has_prefix(producer, "GNU") || !strstr(producer, " -"))
        return NULL;
    /* The last flag that names it wins. */
    g_autofree char *pattern = g_strdup_printf(
        " -fsanitize=\\S*%s(?!.* -fno-sanitize=\\S*(%s|all))", sanitizer, sanitizer);
    return json_boolean(g_regex_match_simple(pattern, producer, G_REGEX_RAW, 0));
}

static int stop_at_main(Dwarf_Die *function, void *unused G_GNUC_UNUSED)
{
    return g_strcmp0(dwarf_diename(function), "main") == 0 ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static double code_bytes(Dwarf_Die *unit)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    double bytes = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
        bytes += (double)(end - start);
    return bytes;
}

static json_t *describe_unit(Dwarf_Die *unit)
{
    static const unsigned naming[] = {DW_AT_name, DW_AT_dwo_name, DW_AT_GNU_dwo_name};
    const char *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(naming) && !name; i++)
        name = text_attribute(unit, naming[i]);
    g_autofree char *level = optimisation_of(unit);
    return json_pack("{so* so* so* sf sb so* so* so*}", "name", json_text(name), "folder",
                     json_text(text_attribute(unit, DW_AT_comp_dir)), "optimisation",
                     json_text(level), "bytes", code_bytes(unit), "main",
                     level && dwarf_getfuncs(unit, stop_at_main, NULL, 0) > 0, "address",
                     has_sanitizer(unit, "address"), "undefined", has_sanitizer(unit, "undefined"),
                     "thread", has_sanitizer(unit, "thread"));
}

static json_t *read_units(size_t file)
{
    g_autofree char *path = worker_file(file);
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    g_autoptr(Dwarf) dwarf = dwarf_begin(fd, DWARF_C_READ);
    json_t *units = json_array();
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (dwarf && json_array_size(units) < MOST_UNITS &&
           dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
        json_array_append_new(units, describe_unit(&die));
    return units;
}

json_t *dwarf_units_task(const json_t *request G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    json_t *split = json_array();
    json_t *more = NULL;
    for (size_t file = 1; (more = read_units(file)); file++) {
        json_array_extend(split, more);
        json_decref(more);
    }
    json_t *reply = json_pack("{so* so}", "units", read_units(0), "split", split);
    double described_bytes = 0;
    JSON_EACH (unit, json_object_get(reply, "units"))
        described_bytes += json_get_number(unit, "bytes");
    g_autofree char *binary = worker_file(0);
    linkage_describe(binary, described_bytes, reply);
    return reply;
}
