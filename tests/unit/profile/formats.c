#include "grader/profile/formats.h"

#include "grader/profile/naming.h"
#include "grader/profile/summary.h"
#include "tests/unit/unit.h"

#include <math.h>

#define FRAMES \
    "\"funcTable\":{\"name\":[0,1],\"resource\":[0,0]},\"stringArray\":[\"main\",\"hot\"],"
#define SAMPLES "\"samples\":{\"stack\":[0,1,null],\"weight\":[1,3,1]}"

/* In each, `hot` has three quarters of the run, and `main` the rest. */
static const char *const profiles[] = {
    "{\"libs\":[{\"path\":\"/a\"}],\"threads\":[{" FRAMES
    "\"resourceTable\":{\"lib\":[0]},\"frameTable\":{\"func\":[0,1]},"
    "\"stackTable\":{\"frame\":[0,1],\"prefix\":[null,0]}," SAMPLES "}]}",
    "{\"libs\":[{\"path\":\"/a\"}],\"shared\":{" FRAMES
    "\"frameTable\":{\"func\":[0,1],\"lib\":[0,0]},"
    "\"stackTable\":{\"frame\":[0,1],\"prefixOffset\":[0,1]}},\"threads\":[{" SAMPLES "}]}",
    "Flat profile:\n\nEach sample counts as 0,01 seconds.\n 75,00 0,03 0,03 2 15,00 15,00 hot\n "
    "25,00 0,04 0,01   main\n",
    "events: Ir Dr\nob=(1) a\nfn=(1) main\n1 25 7\ncfn=(2) hot\ncalls=2 9\n+1 75\nfn=(2)\n9 "
    "75\n-1\ntotals: 100\n",
    "# Samples: 2K of event 'cycles'\n# Children Self\n 100.00% 25.00% a a [.] main\n   "
    "|--75.00%--hot\n 75.00% 75.00% a a [.] hot   - -\n",
    "a 7 1.000000: 3 cycles: \n\t11 inner+0x1 (inlined)\n\t11 hot+0x1 (/a)\n\t22 main+0x2 "
    "(/a)\n\na 7 1.100000: 1 cycles: \n\t23 main+0x3 (/a)\n",
    "    -:    0:Source:a.c\n    5:    1:int hot(int n)\n   70:    2:  n++;\n#####:    3:  f();\n  "
    " 25*:    4:int main(void) {\n",
    "Weight\tSelf Weight\t\tSymbol Name\n1,00\u00a0s  100.0%\t250 ms\t \tmain\n750.00 ms "
    "\u200775.0%\t750 ms\t \t hot\n",
};

static json_t *summarise(const char *text, GError **error)
{
    g_autoptr(GBytes) content = bytes_of(text);
    g_autoptr(Profile) profile = formats_read(content, error);
    return profile ? summary_of(profile, 10) : NULL;
}

TEST(every_format_gives_the_same_shares)
{
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        g_autoptr(json_t) summary = summarise(profiles[i], NULL);
        const json_t *functions = json_object_get(summary, "functions");
        assert_int_equal(json_array_size(functions), 2);
        assert_string_equal(json_get_text(json_array_get(functions, 0), "name"), "hot");
        assert_true(json_get_number(json_array_get(functions, 0), "self") == 0.75);
        assert_true(json_get_number(json_array_get(functions, 1), "self") == 0.25);
    }
}

TEST(cycles_and_stray_indexes_are_refused)
{
    static const struct {
        size_t profile;
        const char *old, *new;
    } damage[] = {
        {0, "[null,0]", "[1,0]"},
        {0, "[null,0]", "[null,1]"},
        {0, "\"frame\":[0,1]", "\"frame\":[0,2]"},
        {0, "[0,1,null]", "[0,-1]"},
        {0, "[0,1,null]", "[99999999999]"},
        {0, "\"lib\":[0]", "\"lib\":[1]"},
        {0, "\"name\":[0,1]", "\"name\":[0,7]"},
        {1, "Offset\":[0,1]", "Offset\":[0,2]"},
        {1, "Offset\":[0,1]", "Offset\":[-1,1]"},
        {3, "fn=(2)\n", "fn=(3)\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
        g_autoptr(GString) text = g_string_new(profiles[damage[i].profile]);
        g_autoptr(GError) error = NULL;
        assert_int_equal(g_string_replace(text, damage[i].old, damage[i].new, 1), 1);
        assert_null(summarise(text->str, &error));
        assert_contains(error->message, "damaged");
    }
}

TEST(any_damage_gives_sound_shares_or_a_message)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (size_t round = 0; round < 8000; round++) {
        g_autofree char *text = mutate(random, profiles[round % G_N_ELEMENTS(profiles)]);
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) summary = summarise(text, &error);
        assert_true((summary != NULL) != (error != NULL));
        JSON_EACH (function, json_object_get(summary, "functions")) {
            double self = json_get_number(function, "self");
            assert_true(self >= 0 && self <= json_get_number(function, "total") &&
                        json_get_number(function, "total") <= 1);
        }
    }
}

TEST(names_are_demangled_and_shortened)
{
    static const char *const names[][3] = {
        {"_ZN6sluggy4geom7nearest17h0123456789abcdefE.llvm.42", "sluggy::geom::nearest", "nearest"},
        {"_RNvNtCs1234_6sluggy4geom6spread", "sluggy::geom::spread", "spread"},
        {"_ZN2ns3sumIiEEvPT_", "ns::sum<int>", "sum"},
        {"merge.isra.0", "merge.isra.0", "merge"},
        {"void (anonymous namespace)::f<a::b>(int*)", "void (anonymous namespace)::f<a::b>(int*)",
         "f"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = symbols_demangle(names[i][0]);
        g_autofree char *plain = naming_short(name);
        assert_string_equal(name, names[i][1]);
        assert_string_equal(plain, names[i][2]);
    }
}

RUN_TESTS(UNIT(every_format_gives_the_same_shares), UNIT(cycles_and_stray_indexes_are_refused),
          UNIT(any_damage_gives_sound_shares_or_a_message), UNIT(names_are_demangled_and_shortened))
