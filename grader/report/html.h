/* Self-contained pages. All text reaches them through html_printf, which escapes its arguments. */
#pragma once

#include "grader/report/report.h"

void html_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Everything up to the body's content. `style` and `script` are trusted; the latter may be NULL. */
void html_begin(GString *out, const char *title, const char *style, const char *script);
void html_end(GString *out);

/* Each takes a check's `data`, and adds nothing if that is of another kind. */
void html_profile(GString *out, const json_t *summary);
void html_plot(GString *out, const json_t *data);

Renderer html_result_page;
Renderer html_profile_page;
