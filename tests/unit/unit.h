#pragma once

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
#define RUN_TESTS(...) \
    int main(void) \
    { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }
#define UNIT cmocka_unit_test

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}

static inline GBytes *bytes_of(const char *text)
{
    return g_bytes_new(text, strlen(text));
}

/* `text` with a few bytes changed, dropped or doubled. */
static inline char *mutate(GRand *random, const char *text)
{
    static const char alphabet[] = "{}[]:,-\"'&*#!|>\n \t019.e()=+x%";
    GString *changed = g_string_new(text);
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0 && changed->len > 1; edits--) {
        int at = g_rand_int_range(random, 0, (int)changed->len);
        if (g_rand_boolean(random))
            g_string_erase(changed, at, 1);
        if (g_rand_boolean(random))
            g_string_insert_c(changed, at,
                              alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)]);
    }
    return g_string_free(changed, FALSE);
}
