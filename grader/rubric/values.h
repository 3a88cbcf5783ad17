/* Readers for the kinds of value in a rubric. Each comment names the type that `target` holds. */
#pragma once

#include "grader/rubric/schema.h"

/* NULL-terminated; the pointer itself is NULL for a key that was not given. */
typedef const char *const *Words;

FieldReader read_text;      /* const char *, not empty */
FieldReader read_any_text;  /* const char * */
FieldReader read_flag;      /* gboolean */
FieldReader read_number;    /* double */
FieldReader read_amount;    /* double, zero or more */
FieldReader read_count;     /* unsigned, one or more */
FieldReader read_seconds;   /* double: 20, 20s, 500ms, 2m */
FieldReader read_size;      /* guint64: 512M, 512MB, 1.5 GiB */
FieldReader read_path;      /* const char *: relative, and never above its folder */
FieldReader read_folder;    /* const char *: an existing folder beside the rubric, made absolute */
FieldReader read_file;      /* const char *: likewise, a file */
FieldReader read_pattern;   /* GRegex * */
FieldReader read_patterns;  /* GRegex **, NULL-terminated */
FieldReader read_words;     /* Words: one text, or a list */
FieldReader read_paths;     /* Words, each as read_path */
FieldReader read_arguments; /* Words: a list, or one text split as a shell would */
FieldReader read_command;   /* Words: as read_arguments, and not empty */
FieldReader read_settings;  /* Words of NAME=VALUE, from a map */

/* Reads one value or a list of them into a NULL-terminated array of pointers. */
gboolean read_each(Rubric *rubric, const Node *node, FieldReader *read, void *target,
                   GError **error);

/* Reads one of `names`, in any letter case, as its index. */
gboolean read_choice(const Node *node, Words names, unsigned *target, GError **error);

/* Parses all of `text` as a finite number. */
gboolean values_parse_number(const char *text, double *number);

size_t words_count(Words words);

/* Either may be NULL. The caller frees the result. */
GStrv words_join(Words first, Words second);
