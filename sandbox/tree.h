/* Walks folders that untrusted code has written, following no link. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

enum { TREE_MAX_DEPTH = 128 };

typedef enum { TREE_ENTER, TREE_SKIP, TREE_STOP } TreeStep;

typedef TreeStep (*TreeVisitor)(int parent, const char *name, const struct stat *info, void *data);

/* Visits `name` and all below it, each folder before its content. Returns false if the visitor
 * stopped the walk or folders nest deeper than TREE_MAX_DEPTH. */
bool tree_walk(int parent, const char *name, TreeVisitor visit, void *data);

/* Removes a file or a folder of any depth and any modes. Nothing may be writing to it. */
bool tree_remove(int parent, const char *name);
