#include "grader/base/fault.h"
#include "grader/checks/check.h"
#include "grader/rubric/curve.h"
#include "tests/unit/unit.h"

#include <math.h>

static const char sound[] = "format: 1\n"
                            "starter: starter\n"
                            "builds:\n"
                            "  release: {cargo: {bin: sluggy}}\n"
                            "workloads:\n"
                            "  small: &small\n"
                            "    build: release\n"
                            "    args: [-n, \"4\"]\n"
                            "    limits: {seconds: 20, memory: 512M}\n"
                            "  large: {<<: *small, args: -n '4 0'}\n"
                            "checks:\n"
                            "  - {id: right, points: 2, output: {workload: small}}\n"
                            "  - id: speed\n"
                            "    points: 4\n"
                            "    needs: [right]\n"
                            "    speed: {workload: large, curve: {1.2: 0, 4: 1}}\n";

static Rubric *parse_changed(const char *old, const char *new, GError **error)
{
    g_autoptr(GString) text = g_string_new(sound);
    assert_true(g_string_replace(text, old, new, 0) > 0);
    return rubric_parse(SOURCE_DIR "/rubrics/rust-samply/r.yaml", text->str,
                        (Vocabulary){build_systems, check_kinds}, error);
}

TEST(spellings_that_people_use_mean_the_same)
{
    static const char *const spellings[][2] = {
        {"\n", "\r\n"},
        {"512M", "512MB"},
        {"512M", "\"0.5 GiB\""},
        {"512M", "512m"},
        {"20", "\"20\""},
        {"20", "20s"},
        {"[right]", "right"},
        {"1.2: 0, 4: 1", "4x: 1, \"1.2\": 0"},
        {"format", "---\nformat"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(Rubric) rubric = parse_changed(spellings[i][0], spellings[i][1], NULL);
        assert_non_null(rubric);
        const Workload *large = rubric->workloads->pdata[1];
        assert_int_equal(large->limits.memory, 512 << 20);
        assert_true(large->limits.seconds == 20);
        assert_string_equal(large->args[1], "4 0");
    }
}

TEST(each_mistake_gets_its_line_and_key)
{
    static const char *const mistakes[][3] = {
        {"format: 1", "format: 2", "r.yaml:1: format: this perfgrade reads format 1"},
        {"format: 1\n", "", ":1: the key `format` is missing"},
        {"starter: starter", "starter: absent", ":2: starter: there is no folder"},
        {"cargo", "crago", ":4: builds.release.crago: unknown key `crago`; did you mean `cargo`?"},
        {"{bin: sluggy}", "{bin: a, test: b}",
         ":4: builds.release.cargo.test: cannot stand beside"},
        {"{cargo: {bin: sluggy}}", "{cmake: {}}",
         ":4: builds.release.cmake: the key `target` is missing"},
        {"{cargo:", "{protect: [absent.rs], cargo:",
         ":4: builds.release.protect: the starter has no"},
        {"{cargo:", "{dir: ../up, cargo:", ":4: builds.release.dir: expected a relative path"},
        {"build: release", "build: relaese", ":7: workloads.small.build: unknown build"},
        {"\"4\"]", "{seed}]", ":8: workloads.small.args[2]: expected text"},
        {"512M", "512", ":9: workloads.small.limits.memory: expected a size with its unit"},
        {"20", "-1", ":9: workloads.small.limits.seconds: expected a time"},
        {"    build", "\tbuild", ":7: not valid YAML"},
        {"points: 2", "points: nan", ":12: checks[1].points: expected a number"},
        {"points: 4", "points: 1,5", ":14: checks[2].points: expected a number"},
        {"points: 4", "points: 4\n    points: 5", ":15: checks[2].points: this key is given twice"},
        {"id: speed", "id: right", ":13: checks[2].id: two checks have the id"},
        {"[right]", "[rihgt]", ":15: checks[2].needs[1]: unknown check `rihgt`"},
        {"[right]", "[speed]", ":15: checks[2].needs: `speed` ends up needing itself"},
        {", output: {workload: small}", "", ":12: checks[1]: needs one of the keys"},
        {"output:", "writeup: {}, output:", ":12: checks[1].output: cannot stand beside"},
        {"4: 1", "4: 100", ":16: checks[2].speed.curve.4: expected a share"},
        {"1.2: 0, 4: 1", "1.2: 1, 4: 0", "the share must not fall"},
        {"curve", "against: solution, curve",
         "checks[2].speed.against: the rubric names no `solution`"},
        {"checks:", "compare: {keep: \"(\"}\nchecks:", ":11: compare.keep:"},
        {"checks:", "name: &a [*a]\nchecks:", "does an alias contain itself?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(parse_changed(mistakes[i][0], mistakes[i][1], &error));
        assert_contains(error->message, mistakes[i][2]);
        assert_int_equal(fault_kind(error), FAULT_STAFF);
    }
}

TEST(any_damage_gives_a_rubric_or_a_line)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = mutate(random, sound);
        g_autoptr(GError) error = NULL;
        g_autoptr(Rubric) rubric = parse_changed(sound, text, &error);
        assert_true(rubric ? !error
                           : g_regex_match_simple("r\\.yaml:[0-9]+: ", error->message, 0, 0));
    }
}

TEST(a_curve_is_linear_in_the_logarithm_and_flat_outside)
{
    Curve curve = {(CurvePoint[]){{1, 0}, {4, 0.5}, {8, 1}, {9, 1}}, 4, CURVE_LOG};
    assert_true(curve_share(&curve, 0) == 0 && curve_share(&curve, 1) == 0);
    assert_true(fabs(curve_share(&curve, 2) - 0.25) < 1e-12);
    assert_true(curve_share(&curve, 8) == 1 && curve_share(&curve, INFINITY) == 1);
    assert_true(curve_top(&curve) == 8);
}

RUN_TESTS(UNIT(spellings_that_people_use_mean_the_same), UNIT(each_mistake_gets_its_line_and_key),
          UNIT(any_damage_gives_a_rubric_or_a_line),
          UNIT(a_curve_is_linear_in_the_logarithm_and_flat_outside))
