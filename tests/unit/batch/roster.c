#include "grader/batch/roster_export.h"
#include "tests/unit/scratch.h"

#include <math.h>

/* Each file holds its own name in base 64, so that no file mentions another. */
static void make_export(const char *names)
{
    files_remove("export");
    g_auto(GStrv) split = g_strsplit(names, " ", -1);
    for (char **name = split; *name; name++) {
        g_autofree char *path = g_build_filename("export", *name, NULL);
        g_autofree char *content = g_base64_encode((const guchar *)*name, strlen(*name));
        put(path, content);
    }
}

static GPtrArray *read_export(const char *from, GError **error)
{
    g_autoptr(Rubric) rubric = make_rubric();
    return roster_read(&(RosterRequest){NULL, "export", "staging", "/absent", from, "out", rubric},
                       error);
}

/* Each id, with the files that were gathered for it. */
static void assert_roster(const char *from, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) roster = read_export(from, &error);
    g_autoptr(GString) found = g_string_new(error ? error->message : "");
    for (guint i = 0; roster && i < roster->len; i++) {
        const RosterEntry *entry = roster->pdata[i];
        g_autoptr(GPtrArray) files = files_list(entry->path);
        g_string_append_printf(found, "%s%s", i ? " " : "", entry->id);
        for (guint k = 0; k < files->len; k++)
            g_string_append_printf(found, "%c%s", k ? ',' : ':', (char *)files->pdata[k]);
    }
    if (!g_pattern_match_simple(expected, found->str))
        fail_msg("\"%s\" is not \"%s\"", found->str, expected);
}

TEST(exports_are_told_apart)
{
    static const char *const cases[][2] = {
        {"ada_2027_01_02.tar.gz bob_2027_01_02.tar.gz", "ada_2027_01_02 bob_2027_01_02"},
        {"ada_2026_12_30.zip bob_2027_11_12.zip", "ada_2026_12_30 bob_2027_11_12"},
        {"ada_20270102_1530_a.zip", "ada_20270102_1530_a"},
        {"ada_429_4_lab.zip bob_429_5_lab.zip", "ada_429_4_lab bob_429_5_lab"},
        {"ada.zip bob.zip cy_101_7_lab.zip", "ada bob cy_101_7_lab"},
        {"ada_101_4_lab.zip bob_102_4_lab.zip", "*ambiguous*"},
        {"Ada_101_4_lab.zip Bob_102_5_lab.zip", "*ambiguous*"},
        {"a_1_1_m.c b_1_2_m.c c_2_3_m.c d_3_4_m.c e_4_5_m.c", "*ambiguous*"},
        {"ada_101_7_lab.zip", "ada_101:lab.zip"},
        {"li_1_7_lab.zip li_LATE_2_8_lab.zip notes.txt", "li_1:lab.zip li_2:lab.zip notes_txt"},
        {"_101_7_a.c _102_8_a.c bob_103_9_a.c", "_101:a.c _102:a.c bob_103:a.c"},
        {"ada_101_text.html bob_102_9_a.c", "ada_101:text.html bob_102:a.c"},
        {"LATE_anon_aB3dE_8_a.c anon_Zz9yX_9_a.c", "anon_aB3dE:a.c anon_Zz9yX:a.c"},
        {"A_5_assignsubmission_file_/a.c B_5_assignsubmission_file_a-1.c", "A_5:a.c B_5:a-1.c"},
        {"A_5_assignsubmission_file/a A_5_assignsubmission_text/a",
         "A_5:A_5_assignsubmission_text/a,a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        files_remove("out");
        make_export(cases[i][0]);
        assert_roster(NULL, cases[i][1]);
    }
}

TEST(the_flag_decides_and_merges_nobody)
{
    make_export("ada_429_4_lab.zip bob_429_4_lab.zip");
    assert_roster("canvas", "ada_429:lab.zip bob_429:lab.zip");
    assert_roster("folder", "ada_429_4_lab bob_429_4_lab");
    assert_roster("moodle", "*no submissions*--from moodle");
    assert_roster("blackboard", "--from takes*");
}

TEST(only_canvas_suffixes_are_removed)
{
    static const char *const cases[][2] = {
        {"a_1_1_profile-1.json.gz a_1_2_main-7.c", "a_1:main.c,profile.json.gz"},
        {"a_1_1_main-0a1b2c3d-0000-4000-8000-0123456789ab.c", "a_1:main.c"},
        {"a_1_1_run-1.csv a_1_2_part-1.c a_1_3_x-8.c", "a_1:part-1.c,run-1.csv,x-8.c"},
        {"a_1_1_run-1-1.csv a_1_2_run-2-1.csv", "a_1:run-1.csv,run-2.csv"},
        {"a_1_1_plot-1.png a_1_2_plot-2.png", "a_1:plot-1.png,plot-2.png"},
        {"a_1_1_main.c a_1_2_main-1.c", "a_1:main-1.c,main.c"},
        {"a_1_7_lab.tar.gz a_LATE_1_10_lab.tar-1.gz", "a_1:lab.tar.gz"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        make_export(cases[i][0]);
        assert_roster(NULL, cases[i][1]);
    }
    make_export("a_1_1_day-1.h a_1_2_util-1.h");
    put("export/a_1_3_main.c", "#include \"day-1.h\"\n#include \"util.h\"\n");
    assert_roster(NULL, "a_1:day-1.h,main.c,util.h");
}

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

TEST(each_file_is_staged_for_its_owner_or_named_in_a_note)
{
    static const char *const owners[] = {"ada_1", "ada_LATE_1", "ada_2", "bob_1"};
    static const char *const files[] = {"main.c",    "main-1.c",  "main-2.c", "main-1-1.c",
                                        "run-1.csv", "run-2.csv", "run.csv",  ".."};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 60; round++) {
        files_remove("export");
        for (int i = 0; i < 8; i++) {
            g_autofree char *path =
                g_strdup_printf("export/%s_%d_%s", PICK(random, owners), i, PICK(random, files));
            g_autofree char *content = g_strdelimit(g_strdup(path + strlen("export/")), ".", '!');
            put(path, content);
        }
        g_autoptr(GPtrArray) roster = read_export("canvas", NULL);
        guint accounted = 0;
        for (guint i = 0; i < roster->len; i++) {
            const RosterEntry *entry = roster->pdata[i];
            g_autoptr(GPtrArray) staged = files_list(entry->path);
            for (guint k = 0; k < staged->len; k++, accounted++) {
                g_autofree char *path = g_build_filename(entry->path, staged->pdata[k], NULL);
                g_autofree char *text = NULL;
                assert_true(g_file_get_contents(path, &text, NULL, NULL));
                g_autoptr(GString) origin = g_string_new(text);
                g_string_replace(origin, "_LATE", "", 1);
                assert_true(g_str_has_prefix(origin->str, entry->id));
            }
            for (guint k = 0; k < entry->notes->len; k++)
                accounted += strstr(entry->notes->pdata[k], "left out") != NULL;
        }
        assert_int_equal(accounted, 8);
    }
}

TEST(ids_come_from_names)
{
    make_export("007.zip Zoe\u0308.zip a.b.tgz \xc0\xee.zip हिंदी.zip 王芳.zip");
    assert_roster(NULL, "007 Zoë a_b __-???????? हिंदी 王芳");
}

TEST(the_first_holder_keeps_an_id)
{
    make_export("ada.zip");
    assert_roster(NULL, "ada");
    make_export("ada.7z");
    assert_roster(NULL, "ada");
    make_export("Ada.zip ada.7z ada.tgz");
    assert_roster(NULL, "Ada-???????? ada ada-????????");
    files_remove("out");
    assert_roster(NULL, "Ada-???????? ada-???????? ada-????????");
    put("out/.perfgrade/ids.json", "{");
    assert_roster(NULL, "*ids.json is damaged*");
}

TEST(ids_are_taken_over_from_grades_csv)
{
    put("out/grades.csv", "student,id,submission\n李明,,__\n王芳,,__-2\nZoë,55,Zoe_55\n"
                          "'-x,,'-x\nbo,,bo\nbo,,bo-2\ncy,,cy\nAl,9,absent.9\n");
    make_export("-x.zip Zoë_55_assignsubmission_file_a __.zip bo.tgz bo.zip cy.tgz cy.zip 张伟.zip "
                "李明.zip 王芳.zip");
    for (int run = 0; run < 2; run++)
        assert_roster(NULL, "Zoe_55:a -x __-???????? bo bo-2 cy-???????? cy-???????? 张伟 __ __-2");
}

TEST(no_arrival_or_departure_moves_an_id)
{
    g_autofree char *long_name = g_strnfill(90, 'n');
    const char *const pieces[] = {"a",       "A",  "_",    ".",    "é",
                                  "e\u0301", "李", "\xff", "\xfe", long_name};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GPtrArray) present = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int step = 0; step < 120; step++) {
        g_autofree char *name = g_strconcat(PICK(random, pieces), PICK(random, pieces), NULL);
        if (step % 4 == 3)
            g_ptr_array_remove_index(present, 0);
        else if (!g_hash_table_contains(ids, name))
            g_ptr_array_insert(present, g_rand_int_range(random, 0, (int)present->len + 1),
                               g_steal_pointer(&name));
        g_autoptr(GPtrArray) roster = roster_new();
        for (guint i = 0; i < present->len; i++)
            roster_add(roster, present->pdata[i], NULL);
        assert_true(roster_assign_ids(roster, "out", NULL));
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < roster->len; i++) {
            const RosterEntry *entry = roster->pdata[i];
            if (!g_hash_table_contains(ids, entry->source))
                g_hash_table_insert(ids, g_strdup(entry->source), g_strdup(entry->id));
            assert_string_equal(entry->id, g_hash_table_lookup(ids, entry->source));
            assert_true(g_hash_table_add(seen, g_utf8_casefold(entry->id, -1)));
            assert_true(strlen(entry->id) < 100 && !strpbrk(entry->id, "./"));
        }
    }
}

TEST(a_rate_limited_entry_brings_its_standing_scores)
{
    put("export/submission_metadata.yml",
        "submission_5:\n  :score: 6.5\n  :results:\n    tests:\n    - {name: Right, score: 2.5}\n"
        "    - {name: Open}\n    extra_data: {perfgrade: {rate_limited: true, due: 9}}\n"
        "submission_6: {}\n");
    g_autoptr(GPtrArray) roster = read_export(NULL, NULL);
    Adjustments limited = roster_find(roster, "submission_5", NULL)->adjustments;
    assert_true(limited.rate_limited && limited.standing_score == 6.5 && limited.dates.due == 9);
    assert_int_equal(g_hash_table_size(limited.standing_checks), 1);
    assert_true(*(double *)g_hash_table_lookup(limited.standing_checks, "Right") == 2.5);
    assert_true(isnan(roster_find(roster, "submission_6", NULL)->exported));
}

TEST(an_exact_id_wins_over_a_name)
{
    g_autoptr(GPtrArray) roster = roster_new();
    roster_add_member(roster_add(roster, "ada-2", NULL), "ada", "A@example.org", "007", "");
    roster_add_member(roster_add(roster, "ada", NULL), "ada", "", "", "");
    assert_string_equal(roster_find(roster, "ada", NULL)->id, "ada");
    assert_string_equal(roster_find(roster, "a@Example.org", NULL)->id, "ada-2");
    assert_string_equal(roster_find(roster, "7", NULL)->id, "ada-2");
    static const char *const refused[][2] = {
        {"ADA", "one of `ada-2`, `ada`"}, {"adda", "did you mean `ada`"}, {"", "nobody"}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(roster_find(roster, refused[i][0], &error));
        assert_contains(error->message, refused[i][1]);
    }
}

RUN_TESTS(IN_SCRATCH(exports_are_told_apart), IN_SCRATCH(the_flag_decides_and_merges_nobody),
          IN_SCRATCH(only_canvas_suffixes_are_removed),
          IN_SCRATCH(each_file_is_staged_for_its_owner_or_named_in_a_note),
          IN_SCRATCH(ids_come_from_names), IN_SCRATCH(the_first_holder_keeps_an_id),
          IN_SCRATCH(ids_are_taken_over_from_grades_csv),
          IN_SCRATCH(no_arrival_or_departure_moves_an_id),
          IN_SCRATCH(a_rate_limited_entry_brings_its_standing_scores),
          UNIT(an_exact_id_wins_over_a_name))
