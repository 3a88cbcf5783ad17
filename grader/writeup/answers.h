/* Whether the text that a student added says what it should. */
#pragma once

#include "grader/base/json.h"

/* A number between `low` and `high`, written as 10001, 10,001, 10 001, 1e4 or 99,5. */
gboolean answers_give_number(const char *text, double low, double high);

/* The name of the hottest of a profile's `functions`, or of one that ties with it. Where that is
 * the system's, the hottest of the program's own will do as well. */
gboolean answers_name_hottest(const char *text, const json_t *functions);

/* Whether `text` is little but a list of figures, with no short statement of one in the range. */
gboolean answers_list_numbers(const char *text, double low, double high);

/* If `text` is little but a list of functions, the first of them, which the caller frees; or NULL.
 * A name counts if it looks like code, or is in one of `profiles`, which are arrays of functions.
 */
char *answers_first_of_list(const char *text, const json_t *profiles);
