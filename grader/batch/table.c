#include "grader/batch/table.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

#include <csv.h>

enum { LARGEST_TABLE = 64 << 20, MOST_ROWS_ABOVE_HEADER = 50 };

typedef struct {
    Table *table;
    Words required;
    GPtrArray *cells;
    unsigned row_number;
} Parser;

static int column_of(Words header, const char *name)
{
    for (int i = 0; header[i]; i++) {
        if (g_ascii_strcasecmp(header[i], name) == 0)
            return i;
    }
    return -1;
}

static void end_cell(void *bytes, size_t size, void *data)
{
    g_autoptr(GString) cell = g_string_new_len(bytes, (gssize)size);
    g_string_replace(cell, "\u00a0", " ", 0);
    g_ptr_array_add(((Parser *)data)->cells, g_strdup(g_strstrip(cell->str)));
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    Parser *parser = data;
    Table *table = parser->table;
    gboolean has_text = FALSE;
    for (guint i = 0; i < parser->cells->len; i++)
        has_text |= *(char *)parser->cells->pdata[i] != '\0';
    while (has_text && parser->cells->len < words_count((Words)table->header))
        g_ptr_array_add(parser->cells, g_strdup(""));
    g_ptr_array_add(parser->cells, NULL);
    g_auto(GStrv) row = (GStrv)g_ptr_array_steal(parser->cells, NULL);
    parser->row_number++;
    gboolean is_header = TRUE;
    for (Words name = parser->required; *name; name++)
        is_header &= column_of((Words)row, *name) >= 0;
    if (is_header && !table->header && parser->row_number <= MOST_ROWS_ABOVE_HEADER) {
        table->header = g_steal_pointer(&row);
    } else if (has_text && table->header && !is_header) {
        g_ptr_array_add(table->rows, g_steal_pointer(&row));
        g_array_append_val(table->numbers, parser->row_number);
    }
}

/* Returns FALSE if the text ends inside quotes. */
static gboolean parse(Table *table, const char *text, char separator, Words required)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Parser parser = {table, required, cells, 0};
    struct csv_parser csv;
    csv_init(&csv, CSV_REPALL_NL);
    csv_set_delim(&csv, (unsigned char)separator);
    csv_parse(&csv, text, strlen(text), end_cell, end_row, &parser);
    csv_set_opts(&csv, CSV_STRICT | CSV_STRICT_FINI);
    gboolean whole = csv_fini(&csv, end_cell, end_row, &parser) == 0;
    csv_free(&csv);
    return whole;
}

Table *table_read(const char *file, Words required, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = files_map(file, &cause);
    if (!bytes || g_bytes_get_size(bytes) > LARGEST_TABLE) {
        fault(error, FAULT_STAFF, "%s: %s", file,
              bytes ? "it is over the limit of 64M" : cause->message);
        return NULL;
    }
    g_autofree char *decoded = text_decode(bytes);
    g_autoptr(GRegex) line_end = g_regex_new("\\r\\n?", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(line_end, decoded, -1, 0, "\n", 0, NULL);
    g_autoptr(Table) table = g_new0(Table, 1);
    table->file = file;
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    table->numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    gboolean whole = TRUE;
    for (const char *separator = ",;\t|"; *separator && !table->header; separator++)
        whole = parse(table, text, *separator, required);
    if (table->header && whole)
        return g_steal_pointer(&table);
    g_autofree char *names = g_strjoinv(", ", (char **)required);
    if (table->header)
        fault(error, FAULT_STAFF, "%s: a quotation mark is never closed", file);
    else
        fault(error, FAULT_STAFF, "%s: no row has the columns %s. Save it as CSV, with that header",
              file, names);
    return NULL;
}

void table_free(Table *table)
{
    g_strfreev(table->header);
    g_ptr_array_unref(table->rows);
    g_array_unref(table->numbers);
    g_free(table);
}

const char *table_cell(const Table *table, guint row, const char *column)
{
    int index = column_of((Words)table->header, column);
    return index < 0 ? "" : ((GStrv)table->rows->pdata[row])[index];
}

gboolean table_fault(const Table *table, guint row, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fault(error, FAULT_STAFF, "%s:%u: %s", table->file,
                 g_array_index(table->numbers, unsigned, row), problem);
}

void table_append_text(GString *out, const char *text)
{
    const char *first = text + strspn(text, " \t\r\n");
    g_autofree char *safe = g_strconcat(*first && strchr("=+-@", *first) ? "'" : "", text, NULL);
    size_t start = out->len;
    size_t size = strpbrk(safe, ",;\t\"\r\n") ? csv_write(NULL, 0, safe, strlen(safe)) : 0;
    if (size)
        csv_write(g_string_set_size(out, start + size)->str + start, size, safe, strlen(safe));
    g_string_append_printf(out, "%s,", size ? "" : safe);
}

void table_append_number(GString *out, double number)
{
    g_string_append_printf(out, "%.10g,", number);
}

void table_end_row(GString *out)
{
    g_string_append(g_string_truncate(out, out->len - 1), "\r\n");
}
