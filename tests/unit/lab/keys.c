#include "grader/lab/keys.h"

#include "grader/measure/prepare.h"
#include "tests/unit/scratch.h"

static const char *const files[][2] = {
    {"rubric.yaml",
     "format: 1\nname: Lab\nstarter: starter\nsolution: solution\nlate: {per_day: 0.1}\n"
     "builds:\n  p: {cargo: {bin: x, vendor: vendor}, limits: {seconds: 11}}\n  unused: {make: "
     "{artifact: idle}}\n"
     "workloads:\n  w: {build: p, args: ['{seed}'], generate: [sh, '{rubric}/make.sh'], limits: "
     "{memory: 1G}}\n"
     "  v: {build: p, expect: {folder: answers}}\n"
     "checks: [{id: first, points: 3, speed: {workload: [w, v], curve: {2: 0, 4: 1}, min_pairs: "
     "8}}]\n"},
    {"secret", "one"},
    {"starter/main.rs", "one"},
    {"solution/main.rs", "one"},
    {"vendor/dep/src/lib.rs", "one"},
    {"answers/1/0", "one"},
    {"make.sh", "# note\ncp $(dirname $0)/da*.txt input"},
    {"data.txt", "one"},
    {"README.md", "one"},
};

typedef struct {
    const char *file;
    const char *old;
    const char *new;
    gboolean matters;
} Edit;

static char *key_after(const Edit *edit, const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i][0], NULL);
        g_autoptr(GString) text = g_string_new(files[i][1]);
        if (edit && strcmp(edit->file, files[i][0]) == 0)
            assert_int_equal(g_string_replace(text, edit->old, edit->new, 1), 1);
        put(path, text->str);
    }
    g_autoptr(Rubric) rubric = check_load_rubric(folder, NULL);
    assert_non_null(rubric);
    g_autoptr(Lab) lab = lab_open(rubric, &(LabOptions){.store = "store", .own_code = TRUE}, NULL);
    assert_non_null(lab);
    g_autoptr(GArray) runs = prepare_list_runs(rubric->checks->pdata[0]);
    return key_of_check(lab, rubric->checks->pdata[0], runs);
}

TEST(a_key_changes_with_what_was_measured_and_with_nothing_else)
{
    static const Edit edits[] = {
        {"rubric.yaml", "seconds: 11", "seconds: 12", TRUE},
        {"rubric.yaml", "1G", "2G", TRUE},
        {"rubric.yaml", "min_pairs: 8", "min_pairs: 9", TRUE},
        {"rubric.yaml", "late:", "target: {cores: 2}\nlate:", TRUE},
        {"secret", "one", "two", TRUE},
        {"starter/main.rs", "one", "two", TRUE},
        {"solution/main.rs", "one", "two", TRUE},
        {"vendor/dep/src/lib.rs", "one", "two", TRUE},
        {"answers/1/0", "one", "two", TRUE},
        {"data.txt", "one", "two", TRUE},
        {"make.sh", "note", "remark", FALSE},
        {"README.md", "one", "two", FALSE},
        {"rubric.yaml", "first", "second", FALSE},
        {"rubric.yaml", "points: 3", "points: 4", FALSE},
        {"rubric.yaml", "4: 1", "5: 1", FALSE},
        {"rubric.yaml", "idle", "other", FALSE},
        {"rubric.yaml", "0.1", "0.2", FALSE},
    };
    g_autofree char *original = key_after(NULL, "lab");
    for (const Edit *edit = edits; edit < edits + G_N_ELEMENTS(edits); edit++) {
        g_autofree char *key = key_after(edit, "lab");
        if ((strcmp(key, original) != 0) != edit->matters)
            fail_msg("`%s` in %s", edit->new, edit->file);
    }
    g_autofree char *moved = key_after(NULL, "elsewhere");
    assert_string_equal(moved, original);
}

TEST(without_a_trace_the_whole_lab_counts)
{
    put("lab/deep/data.txt", "one");
    put("log", "?");
    g_autofree char *lab = files_real_path("lab");
    g_autoptr(Reads) reads = reads_new(lab, "/absent");
    reads_add_trace(reads, "log", 0);
    g_autoptr(json_t) list = reads_take(reads);
    assert_true(reads_hold(reads, list));
    put("lab/deep/data.txt", "other");
    assert_false(reads_hold(reads, list));
}

RUN_TESTS(IN_SCRATCH(a_key_changes_with_what_was_measured_and_with_nothing_else),
          IN_SCRATCH(without_a_trace_the_whole_lab_counts))
