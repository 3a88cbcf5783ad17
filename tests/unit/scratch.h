/* A folder of its own for each test, which is the current one. */
#pragma once

#include "grader/base/files.h"
#include "grader/checks/check.h"
#include "tests/unit/unit.h"

#include <unistd.h>

static inline int enter_scratch(void **state)
{
    *state = g_dir_make_tmp("perfgrade-unit-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static inline int leave_scratch(void **state)
{
    files_remove(*state);
    g_free(*state);
    return chdir("/");
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline void put(const char *path, const char *text)
{
    assert_true(files_write(path, text, strlen(text), NULL));
}

static inline Rubric *make_rubric(void)
{
    put("lab/starter/src/main.c", "");
    put("lab/starter/part-1.c", "");
    put("lab/rubric.yaml",
        "format: 1\nstarter: starter\nchecks:\n"
        "  - {id: right, points: 3, files: {require: [profile.json.gz, 'run-*.csv']}}\n");
    Rubric *rubric = check_load_rubric("lab", NULL);
    assert_non_null(rubric);
    return rubric;
}
