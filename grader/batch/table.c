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
    GError **error;
    unsigned row_number;
    guint width;     /* of the header, without the empty cells that end it */
    char *rest;      /* of the line, which stands for the next cell; or NULL */
    gboolean joined; /* as in TableRow */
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
    g_autofree char *rest = g_steal_pointer(&((Parser *)data)->rest);
    g_autoptr(GString) cell = rest ? g_string_new(rest) : g_string_new_len(bytes, (gssize)size);
    g_string_replace(cell, "\u00a0", " ", 0);
    g_ptr_array_add(((Parser *)data)->cells, g_strdup(g_strstrip(cell->str)));
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    Parser *parser = data;
    Table *table = parser->table;
    guint width = parser->cells->len;
    while (width > 0 && !*(char *)parser->cells->pdata[width - 1])
        width--;
    while (width > 0 && parser->cells->len < words_count((Words)table->header))
        g_ptr_array_add(parser->cells, g_strdup(""));
    g_ptr_array_add(parser->cells, NULL);
    g_auto(GStrv) row = (GStrv)g_ptr_array_steal(parser->cells, NULL);
    parser->row_number++;
    gboolean is_header = TRUE;
    for (Words name = parser->required; *name; name++)
        is_header &= column_of((Words)row, *name) >= 0;
    if (is_header && !table->header && parser->row_number <= MOST_ROWS_ABOVE_HEADER) {
        table->header = g_steal_pointer(&row);
        parser->width = width;
    } else if (width > 0 && table->header && !is_header) {
        TableRow added = {g_steal_pointer(&row), parser->row_number, parser->joined};
        g_array_append_val(table->rows, added);
        if (width > parser->width && !*parser->error)
            table_fault(table, table->rows->len - 1, parser->error,
                        "this row has more cells than the header; put quotation marks around "
                        "text that holds a `%c`",
                        table->separator);
    }
    parser->joined = FALSE;
}

/* Takes the line at `at` as one cell, unless it is a quoted one. Returns where parsing goes on. */
static const char *take_rest(Parser *parser, const char *at)
{
    const char padding[] = {' ', parser->table->separator, '\0'};
    const char *quote = at + strspn(at, " ");
    if (*quote == '"') {
        while ((quote = strchr(quote + 1, '"')) && quote[1] == '"')
            quote++;
        if (!quote || strchr("\n", quote[1 + strspn(quote + 1, padding)]))
            return at;
    }
    size_t length = strcspn(at, "\n");
    const char *end = at + length;
    while (length > 0 && strchr(padding, at[length - 1]))
        length--;
    parser->rest = g_strndup(at, length);
    parser->joined = strchr(parser->rest, parser->table->separator) != NULL;
    return end;
}

/* Returns FALSE if the text ends inside quotes. */
static gboolean parse(Table *table, const char *text, Words required, const char *free_text,
                      GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Parser parser = {.table = table, .required = required, .cells = cells, .error = error};
    const char ends[] = {table->separator, '\n', '\0'};
    struct csv_parser csv;
    csv_init(&csv, CSV_REPALL_NL);
    csv_set_delim(&csv, (unsigned char)table->separator);
    for (const char *at = text; *at;) {
        guint before = cells->len;
        size_t length = strcspn(at, ends);
        length += at[length] != '\0';
        csv_parse(&csv, at, length, end_cell, end_row, &parser);
        at += length;
        if (free_text && cells->len > before && cells->len + 1 == parser.width &&
            g_ascii_strcasecmp(table->header[cells->len], free_text) == 0)
            at = take_rest(&parser, at);
    }
    csv_set_opts(&csv, CSV_STRICT | CSV_STRICT_FINI);
    gboolean whole = csv_fini(&csv, end_cell, end_row, &parser) == 0;
    csv_free(&csv);
    return whole;
}

static void row_clear(gpointer row)
{
    g_strfreev(((TableRow *)row)->cells);
}

Table *table_read(const char *file, Words required, const char *free_text, GError **error)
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
    table->rows = g_array_new(FALSE, FALSE, sizeof(TableRow));
    g_array_set_clear_func(table->rows, row_clear);
    gboolean whole = TRUE;
    for (const char *separator = ",;\t|"; *separator && !table->header; separator++) {
        table->separator = *separator;
        whole = parse(table, text, required, free_text, &cause);
    }
    if (table->header && whole && !cause)
        return g_steal_pointer(&table);
    g_autofree char *names = g_strjoinv(", ", (char **)required);
    if (cause)
        fault_repeat(error, cause);
    else if (table->header)
        fault(error, FAULT_STAFF, "%s: a quotation mark is never closed", file);
    else
        fault(error, FAULT_STAFF, "%s: no row has the columns %s. Save it as CSV, with that header",
              file, names);
    return NULL;
}

void table_free(Table *table)
{
    g_strfreev(table->header);
    g_array_unref(table->rows);
    g_free(table);
}

const char *table_cell(const Table *table, guint row, const char *column)
{
    int index = column_of((Words)table->header, column);
    return index < 0 ? "" : g_array_index(table->rows, TableRow, row).cells[index];
}

gboolean table_fault(const Table *table, guint row, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fault(error, FAULT_STAFF, "%s:%u: %s", table->file,
                 g_array_index(table->rows, TableRow, row).number, problem);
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
