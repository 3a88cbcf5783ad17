/* CSV files as spreadsheets save them. */
#pragma once

#include "grader/rubric/values.h"

typedef struct {
    GStrv cells;     /* at least as many as the header has */
    unsigned number; /* in a spreadsheet */
    gboolean joined; /* its free text had a separator, and no quotes around it */
} TableRow;

typedef struct {
    const char *file;
    GStrv header; /* the cells as they were written */
    GArray *rows; /* of TableRow; empty rows are left out */
    char separator;
} Table;

/* The header is the first row that has all of `required`, under whichever separator gives one.
 * If the column `free_text` is the last, it takes the rest of a line. It may be NULL. */
Table *table_read(const char *file, Words required, const char *free_text, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* By a column's name, in any letter case. A column that does not exist gives "". */
const char *table_cell(const Table *table, guint row, const char *column);

/* Sets a staff fault that names the file and the row, and returns FALSE. */
gboolean table_fault(const Table *table, guint row, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Excel reads UTF-8 only after a byte-order mark. */
#define TABLE_START "\xef\xbb\xbf"

/* Appends a cell and a comma. Text that a spreadsheet would run as a formula gets an apostrophe. */
void table_append_text(GString *out, const char *text);
void table_append_number(GString *out, double number);
void table_end_row(GString *out);
