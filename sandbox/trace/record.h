/* A trace is a list of records: one of these letters, an absolute path, and a NUL. */
#pragma once

enum {
    TRACE_READ = 'r',
    TRACE_LOOKED_UP = 'l', /* the command asked only whether it is there, or how large */
    TRACE_WRITTEN = 'w',
    TRACE_REPLACED = 'm',   /* another file was moved there */
    TRACE_INCOMPLETE = '?', /* the kernel would not tell of some call; there is no path */
};
