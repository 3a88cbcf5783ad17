/* One status line on standard error, shown only on a terminal. */
#pragma once

#include <glib.h>

void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_show_bar(double share_done, const char *format, ...) G_GNUC_PRINTF(2, 3);
void progress_clear(void);

/* For a process whose parent draws the line. */
void progress_silence(void);
