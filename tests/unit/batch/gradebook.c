#include "grader/batch/gradebook.h"

#include "tests/unit/scratch.h"

#define HEADER "Student,ID,SIS User ID,SIS Login ID,Section,Lab (5)"

/* The file to import and then the absentees, or the error. Ada and Bob have 2 of 3 points. */
static char *fill(const char *text)
{
    g_autoptr(GPtrArray) roster = roster_new();
    static const char *const students[][2] = {{"ada", "1"}, {"bob", "2"}, {"pending", "3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(students); i++)
        roster_add_member(roster_add(roster, students[i][0], "/path"), students[i][0], "", "",
                          students[i][1]);
    roster_find(roster, "ada", NULL)->final = roster_find(roster, "bob", NULL)->final = 2;
    put("book.csv", text);
    g_autoptr(GError) error = NULL;
    g_autoptr(Gradebook) gradebook = gradebook_read("book.csv", NULL, "Lab", roster, &error);
    if (!gradebook)
        return g_strdup(error->message);
    GString *out = gradebook_fill(gradebook, 3);
    g_autoptr(GArray) absentees = gradebook_absentees(gradebook);
    for (guint i = 0; i < absentees->len; i++)
        g_string_append_printf(out, "[%s|%s]", g_array_index(absentees, Absentee, i).name,
                               g_array_index(absentees, Absentee, i).grade);
    return g_string_free(out, FALSE);
}

TEST(only_final_scores_go_back)
{
    g_autofree char *found = fill(HEADER "\n,,,,,Manual Posting\n  Points Possible,,,,,100.00\n"
                                         "=Ada,1,,,S,B+\nBob,2,,,S,ex\nPending,3,,,S,50%\n"
                                         "Mate,4,,ada,S,88.00\nGone,5,,,S,\nAverage,,,,,7\n");
    assert_string_equal(found, TABLE_START HEADER "\r\nPoints Possible,,,,,100\r\n"
                                                  "'=Ada,1,,,S,66.67\r\nBob,2,,,S,EX\r\n"
                                                  "[Mate|88.00][Gone|]");
}

TEST(split_names_are_joined)
{
    g_autofree char *found = fill("LastName;FirstName;ID;SIS Login ID;Section;Lab (5)\n"
                                  "    Points Possible;;;;;7,50\nL;Ada;1;a;S;\n");
    assert_string_equal(found, TABLE_START HEADER "\r\nPoints Possible,,,,,7.5\r\n"
                                                  "\"L, Ada\",1,,a,S,5\r\n");
}

TEST(points_possible_in_each_form)
{
    static const char *const cases[][2] = {
        {"", "S,2\r"},
        {"0.00", "S,2\r"},
        {"\"1,500.00\"", "S,1000\r"},
        {"\"1.500,00\"", "S,1000\r"},
        {"\"1,500\"", ":2: Points Possible is `1,500`"},
        {"1,500.00", ":2: this row has more cells"},
        {"ten", "Points Possible is `ten`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat(HEADER "\nPoints Possible,,,,,", cases[i][0], "\nAda,1,,,S,\n", NULL);
        g_autofree char *found = fill(text);
        assert_contains(found, cases[i][1]);
    }
}

TEST(a_gradebook_with_no_scale_is_refused)
{
    g_autofree char *found = fill(HEADER "\nAda,1,,,S,\n");
    assert_contains(found, "no `Points Possible` row");
}

RUN_TESTS(IN_SCRATCH(a_gradebook_with_no_scale_is_refused), IN_SCRATCH(only_final_scores_go_back),
          IN_SCRATCH(split_names_are_joined), IN_SCRATCH(points_possible_in_each_form))
