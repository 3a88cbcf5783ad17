#include "grader/batch/overrides.h"

#include "tests/unit/scratch.h"

/* Bob's points and reason for the check, or the error. A row for Ada follows, and must count. */
static char *read_row(char separator, const char *row)
{
    g_autoptr(Rubric) rubric = make_rubric();
    g_autoptr(GPtrArray) roster = roster_new();
    const RosterEntry *bob = roster_add(roster, "bob", NULL);
    const RosterEntry *ada = roster_add(roster, "ada", NULL);
    g_autofree char *header = g_strdelimit(g_strdup(OVERRIDES_HEADER), ",", separator);
    g_autofree char *last = g_strdelimit(g_strdup("ada,total,2,late"), ",", separator);
    g_autofree char *text = g_strconcat(header, row, "\r\n", last, NULL);
    put("overrides.csv", text);
    g_autoptr(GError) error = NULL;
    if (!overrides_read("overrides.csv", rubric, roster, &error))
        return g_strdup(error->message);
    assert_true(((Override *)g_hash_table_lookup(ada->adjustments.overrides, NULL))->points == 2);
    const Override *override =
        g_hash_table_lookup(bob->adjustments.overrides, rubric->checks->pdata[0]);
    return g_strdup_printf("%g|%s|", override->points, override->reason);
}

TEST(rows_are_read_or_refused)
{
    static const char *const cases[][3] = {
        {",", "bob,right,1,slow,  but right,see #4", "1|slow,  but right,see #4|"},
        {",", "bob,right,1,said, \"fine\" to me", "1|said, \"fine\" to me|"},
        {",", "bob,right,1,\"fast\" is wrong, sorry", "1|\"fast\" is wrong, sorry|"},
        {",", "bob,right,1, \"2, 3 and \"\"4\"\"\nfail\",,", "1|2, 3 and \"4\"\nfail|"},
        {",", "bob,right,1.5,2, 3 fail,,", "1.5|2, 3 fail|"},
        {";", "bob;right;1,5;close; see, too", "1.5|close; see, too|"},
        {"\t", "bob\tright\t1\tone\ttwo\t", "1|one\ttwo|"},
        {",", "bob,right,1,5,x", ":2: the reason is `5,x`; write points with a decimal point"},
        {",", "bob,right,1,5", "decimal point"},
        {",", "bob,right,1,", "give a reason"},
        {",", "bob,right,1,\"x", "never closed"},
        {",", "bob,right,4,x", "from 0 to 3"},
        {",", "eve,right,1,x", ":2: nobody is called `eve`"},
        {",", "bob,right,1,x\nbob,RIGHT,2,y", ":3: an earlier row"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = read_row(*cases[i][0], cases[i][1]);
        assert_contains(found, cases[i][2]);
    }
}

TEST(any_unquoted_reason_is_whole)
{
    static const char alphabet[] = "a5 ,,;\"'";
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        char reason[] = "x........y";
        for (char *at = reason + 1; at[1]; at++)
            *at = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        g_autofree char *row = g_strconcat("bob,right,1,", reason, NULL);
        g_autofree char *expected = g_strconcat("1|", reason, "|", NULL);
        g_autofree char *found = read_row(',', row);
        assert_string_equal(found, expected);
    }
}

RUN_TESTS(IN_SCRATCH(rows_are_read_or_refused), IN_SCRATCH(any_unquoted_reason_is_whole))
