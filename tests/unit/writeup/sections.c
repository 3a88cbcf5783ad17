#include "grader/writeup/sections.h"

#include "tests/unit/unit.h"

static const char template[] = "# Lab\nName:\n## 1. Cause\nWhy was it\nslow? <!-- be brief -->\n"
                               "## Parts\n### Result\nTODO\n## More\n### Result\nTODO\n";

/* The words added to each section, with - for a heading that was not found. */
static char *count(const char *from, const char *writeup)
{
    g_autoptr(json_t) sections = sections_compare(from, writeup);
    GString *counts = g_string_new("");
    JSON_EACH (section, sections) {
        if (json_get_flag(section, "found"))
            g_string_append_printf(counts, "%.0f ", json_get_number(section, "words"));
        else
            g_string_append(counts, "- ");
    }
    return g_strchomp(g_string_free(counts, FALSE));
}

TEST(edits_count_for_what_a_reader_would_see)
{
    static const char *const edits[][3] = {
        {"Name:", "Name: A Student", "0 0 0"},
        {"Why was it\nslow?", "> *Why* was it slow?", "0 0 0"},
        {"be brief", "an answer inside a comment", "0 0 0"},
        {"## Parts", "<!--\nhidden words\n-->\n## Parts", "0 0 0"},
        {"## Parts", "\n--- ... ???\n\n## Parts", "0 0 0"},
        {"## Parts", "it was slow\n## Parts", "3 0 0"},
        {"## Parts", "### Mine\ntwo words\n## Parts", "3 0 0"},
        {"## Parts", "```\n# not a heading\n```\n## Parts", "3 0 0"},
        {"## Parts", "Vec<Point> <b>hurts</b>\n## Parts", "2 0 0"},
        {"## Parts", "缓存未命中\n## Parts", "5 0 0"},
        {"## Parts", "\n<table><tr><td>a</td><td>b</td></tr></table>\n\n## Parts", "2 0 0"},
        {"TODO\n## More", "first only\n## More", "0 2 0"},
        {"## 1. Cause\n", "##CAUSE:\nyes\n", "1 0 0"},
        {"## 1. Cause\n", "\n**Cause**\n\nyes\n", "1 0 0"},
        {"## 1. Cause\n", "## What went wrong\nyes\n", "1 0 0"},
        {"## 1. Cause\n", "", "- 0 0"},
        {"## Parts", "```\nunclosed\n## Parts", "1 0 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) writeup = g_string_new(template);
        g_string_replace(writeup, edits[i][0], edits[i][1], 1);
        g_autofree char *counts = count(template, writeup->str);
        if (strcmp(counts, edits[i][2]) != 0)
            fail_msg("%s: %s, not %s", edits[i][1], counts, edits[i][2]);
    }
}

TEST(a_template_without_headings_is_one_section)
{
    g_autofree char *counts = count("Say why.", "# Mine\nSay why. Cache misses");
    assert_string_equal(counts, "3");
}

TEST(a_file_adds_nothing_to_itself)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 1000; round++) {
        g_autofree char *text = mutate(random, template);
        g_autofree char *counts = count(text, text);
        assert_int_equal(strspn(counts, "0 "), strlen(counts));
    }
}

TEST(filler_is_told_from_short_answers)
{
    static const char *const answers[][2] = {
        {"a a a a 1", "it only repeats the same words"},
        {"very slow very slow very slow", "it only repeats the same words"},
        {"慢慢慢慢慢", "it only repeats the same words"},
        {"asdf jkl sdfgh qwer xxx", "it is keyboard noise"},
        {"Lorem ipsum dolor sit amet.", "it is placeholder text"},
        {"Why was it slow? Why was it slow?", "it only repeats the template"},
        {"Why was it slow? Cache misses.", ""},
        {"No.", ""},
        {"strcmp strchr", ""},
        {"hash flags", ""},
        {"i k j", ""},
        {"Der Wert", ""},
        {"1.0 1.0 1.0 1.0", ""},
        {"キャッシュミスが多かった", ""},
        {"หน่วยความจำช้า", ""},
        {"O0 | 0.1 s\nO1 | 0.1 s\nO2 | 0.1 s\nO3 | 0.1 s", ""},
        {"I searched a lorem ipsum text of one megabyte", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        g_autofree char *writeup = g_strconcat("# A\nWhy was it slow?\n\n", answers[i][0], NULL);
        g_autoptr(json_t) sections = sections_compare("# A\nWhy was it slow?\n", writeup);
        g_assert_cmpstr(json_get_text(json_array_get(sections, 0), "filler"), ==, answers[i][1]);
    }
}

RUN_TESTS(UNIT(filler_is_told_from_short_answers), UNIT(edits_count_for_what_a_reader_would_see),
          UNIT(a_template_without_headings_is_one_section), UNIT(a_file_adds_nothing_to_itself))
