/*
 * Marks the call that perfgrade times. For C and C++, with nothing to link.
 *
 *     const double *a = (const double *)perfgrade_input("a.bin", &bytes);
 *     double *c = (double *)perfgrade_output("c.bin", bytes);
 *     do {
 *         perfgrade_start();
 *         multiply(n, a, c);
 *         perfgrade_stop();
 *     } while (perfgrade_again());
 *
 * Ask for each file once, before the first start. In the grader, an input holds zeros until the
 * start, and an output counts as it is at the stop. Elsewhere they are files in the current
 * folder, and there is one call. Both are writable, and start on a page.
 */
#ifndef PERFGRADE_H
#define PERFGRADE_H
#pragma GCC system_header

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PERFGRADE_INPUT = 1, PERFGRADE_OUTPUT, PERFGRADE_START, PERFGRADE_STOP };
enum { PERFGRADE_FILES = 64, PERFGRADE_PAGE = 4096 };

struct perfgrade_request {
    uint64_t ask, size, offset, calls_left;
    char name[128];
};

struct perfgrade_file {
    char name[128];
    void *block, *bytes;
    size_t size;
    int kind;
};

struct perfgrade_state {
    struct perfgrade_request *request;
    int descriptor, count;
    struct perfgrade_file files[PERFGRADE_FILES];
};

/* Weak, so that all of a program's files share one. */
extern struct perfgrade_state perfgrade_shared;
__attribute__((weak)) struct perfgrade_state perfgrade_shared;

static __inline__ void perfgrade_require(int holds, const char *what, const char *name)
{
    if (!holds) {
        fprintf(stderr, "perfgrade.h: cannot %s %s\n", what, name);
        exit(2);
    }
}

static __inline__ void *perfgrade_map(size_t size, uint64_t offset)
{
    void *bytes = mmap(0, size ? size : 1, PROT_READ | PROT_WRITE, MAP_SHARED,
                       perfgrade_shared.descriptor, (long)offset);
    perfgrade_require(bytes != MAP_FAILED, "map", "the grader's memory");
    return bytes;
}

static __inline__ int perfgrade_is_graded(void)
{
    const char *descriptor = perfgrade_shared.request ? 0 : getenv("PERFGRADE_REGION");
    if (descriptor) {
        perfgrade_shared.descriptor = atoi(descriptor);
        perfgrade_shared.request = (struct perfgrade_request *)perfgrade_map(PERFGRADE_PAGE, 0);
    }
    return perfgrade_shared.request != 0;
}

/* The grader answers while the program is stopped. */
static __inline__ void perfgrade_ask(int ask)
{
    perfgrade_shared.request->ask = (uint64_t)ask;
    __asm__ __volatile__("" : : : "memory");
    raise(SIGSTOP);
    __asm__ __volatile__("" : : : "memory");
}

/* Zeroing it takes the page faults now, before the clock starts. */
static __inline__ struct perfgrade_file *perfgrade_add(int kind, const char *name, size_t size)
{
    struct perfgrade_file *file = &perfgrade_shared.files[perfgrade_shared.count++];
    name += strncmp(name, "./", 2) == 0 ? 2 : 0;
    perfgrade_require(perfgrade_shared.count <= PERFGRADE_FILES && strlen(name) < sizeof file->name,
                      "take so many files, or so long a name as", name);
    strcpy(file->name, name);
    if (perfgrade_is_graded()) {
        strcpy(perfgrade_shared.request->name, name);
        perfgrade_shared.request->size = size;
        perfgrade_ask(kind);
        size = (size_t)perfgrade_shared.request->size;
        file->bytes = perfgrade_map(size, perfgrade_shared.request->offset);
    } else {
        file->block = malloc(size + PERFGRADE_PAGE);
        perfgrade_require(file->block != 0, "find memory for", name);
        file->bytes = (char *)file->block + -(uintptr_t)file->block % PERFGRADE_PAGE;
    }
    memset(file->bytes, 0, size);
    file->size = size;
    file->kind = kind;
    return file;
}

/* The content of a file that the lab's generator made. `bytes`, unless NULL, gets its size. */
static __inline__ void *perfgrade_input(const char *name, size_t *bytes)
{
    struct perfgrade_file *file;
    if (perfgrade_is_graded()) {
        file = perfgrade_add(PERFGRADE_INPUT, name, 0);
    } else {
        FILE *stream = fopen(name, "rb");
        perfgrade_require(stream && fseek(stream, 0, SEEK_END) == 0 && ftell(stream) >= 0, "open",
                          name);
        file = perfgrade_add(PERFGRADE_INPUT, name, (size_t)ftell(stream));
        rewind(stream);
        perfgrade_require(fread(file->bytes, 1, file->size, stream) == file->size, "read", name);
        fclose(stream);
    }
    if (bytes)
        *bytes = file->size;
    return file->bytes;
}

/* Zeroed memory that becomes the file `name` at the stop. */
static __inline__ void *perfgrade_output(const char *name, size_t bytes)
{
    return perfgrade_add(PERFGRADE_OUTPUT, name, bytes)->bytes;
}

static __inline__ void perfgrade_start(void)
{
    if (perfgrade_is_graded())
        perfgrade_ask(PERFGRADE_START);
}

static __inline__ void perfgrade_stop(void)
{
    int i;
    if (perfgrade_is_graded())
        perfgrade_ask(PERFGRADE_STOP);
    for (i = 0; !perfgrade_shared.request && i < perfgrade_shared.count; i++) {
        const struct perfgrade_file *file = &perfgrade_shared.files[i];
        if (file->kind == PERFGRADE_OUTPUT) {
            FILE *stream = fopen(file->name, "wb");
            perfgrade_require(stream && fwrite(file->bytes, 1, file->size, stream) == file->size &&
                                  fclose(stream) == 0,
                              "write", file->name);
        }
    }
}

/* After a stop: whether the grader has inputs for another call. */
static __inline__ int perfgrade_again(void)
{
    return perfgrade_is_graded() && perfgrade_shared.request->calls_left > 0;
}

#endif
