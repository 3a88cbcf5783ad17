#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/checks/profile_evidence.h"
#include "grader/intake/lookup.h"
#include "grader/rubric/sections.h"
#include "grader/writeup/answers.h"
#include "grader/writeup/sections.h"

typedef struct {
    gboolean given;
    double low;
    double high;
} Range;

typedef struct {
    Words file;
    const BuildSpec *build;
} ProfileSource;

typedef struct {
    const char *title;
    unsigned min_words; /* 0 for the check's */
    GRegex *pattern;
    Range range;
    ProfileSource hottest;
} SectionRule;

typedef struct {
    const char *file[2]; /* as a list of globs */
    unsigned min_words;
    GArray *sections;
} WriteupSettings;

static gboolean read_range(Rubric *rubric, const Node *node, void *target, GError **error)
{
    Range *range = target;
    range->given = TRUE;
    if (node->type != NODE_LIST || node->children->len != 2)
        return node_fault(node, error, "expected the least and the most, such as [9999, 10001]");
    return read_number(rubric, node_at(node, 0), &range->low, error) &&
           read_number(rubric, node_at(node, 1), &range->high, error) &&
           (range->low <= range->high || node_fault(node, error, "the least comes first"));
}

static gboolean read_profile_source(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {FIELD(ProfileSource, file, read_paths, REQUIRED),
                                   FIELD(ProfileSource, build, read_build_name, OPTIONAL),
                                   {0}};
    return schema_read_fields(rubric, node, fields, target, error);
}

static gboolean read_sections(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(SectionRule, min_words, read_count, OPTIONAL),
        FIELD(SectionRule, pattern, read_pattern, OPTIONAL),
        FIELD(SectionRule, range, read_range, OPTIONAL),
        FIELD(SectionRule, hottest, read_profile_source, OPTIONAL),
        {0},
    };
    if (node->type != NODE_MAP)
        return node_fault(node, error,
                          "expected headings with settings, such as {Analysis: {min_words: 40}}");
    GArray *rules = schema_keep(rubric, g_array_new(FALSE, FALSE, sizeof(SectionRule)),
                                (GDestroyNotify)g_array_unref);
    *(GArray **)target = rules;
    for (guint i = 0; i < node->children->len; i++) {
        const Node *child = node_at(node, i);
        SectionRule rule = {.title = child->key};
        if (!(child->type == NODE_SCALAR ? read_count(rubric, child, &rule.min_words, error)
                                         : schema_read_fields(rubric, child, fields, &rule, error)))
            return FALSE;
        g_array_append_val(rules, rule);
    }
    return TRUE;
}

static char *starter_file(const char *starter, Words globs)
{
    g_autoptr(GPtrArray) files = lookup_matches(starter, globs);
    return files->len ? g_build_filename(starter, files->pdata[0], NULL) : NULL;
}

static gboolean check_titles(Rubric *rubric, const Node *node, void *target, GError **error)
{
    const WriteupSettings *settings = target;
    if (!settings->sections)
        return TRUE;
    g_autofree char *path = starter_file(rubric->starter, settings->file);
    g_autoptr(GBytes) bytes = path ? files_map(path, NULL) : NULL;
    g_autofree char *template = bytes ? text_decode(bytes) : g_strdup("");
    g_autoptr(json_t) sections = sections_compare(template, "");
    g_autofree const char **titles = g_new0(const char *, json_array_size(sections) + 1);
    for (guint i = 0; i < settings->sections->len; i++) {
        const char *title = g_array_index(settings->sections, SectionRule, i).title;
        gboolean known = FALSE;
        JSON_EACH (section, sections) {
            titles[section_index] = json_get_text(section, "title");
            known |= sections_same_title(title, titles[section_index]);
        }
        if (!known)
            return schema_unknown(node_at(node_get(node, "sections"), i), "section of the template",
                                  title, titles, error);
    }
    return TRUE;
}

/* By section: the functions of each usable profile, or null for one whose names are unknown. */
static json_t *measure_hottest(Project *submission, const GArray *rules, GError **error)
{
    g_autoptr(json_t) by_title = json_object();
    for (guint i = 0; rules && i < rules->len; i++) {
        const SectionRule *rule = &g_array_index(rules, SectionRule, i);
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_t) readings = rule->hottest.file
                                         ? profile_evidence(submission, rule->hottest.file,
                                                            rule->hottest.build, TRUE, &failure)
                                         : NULL;
        if (failure && fault_kind(failure) != FAULT_STUDENT) {
            fault_repeat(error, failure);
            return NULL;
        }
        json_t *lists = json_array();
        JSON_EACH (reading, readings) {
            json_t *functions = json_object_get(json_object_get(reading, "summary"), "functions");
            if (functions && !json_object_get(reading, "misfit"))
                json_array_append(lists, json_get_flag(reading, "named") ? functions : json_null());
        }
        json_object_set_new(by_title, rule->title, lists);
    }
    return g_steal_pointer(&by_title);
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const WriteupSettings *settings = data;
    progress_show("Reading the write-up");
    g_autoptr(GPtrArray) files = lookup_required(submission->tree, settings->file, error);
    if (!files || !lookup_check_content(submission->tree, files->pdata[0], error))
        return NULL;
    g_autofree char *writeup = g_build_filename(submission->tree, files->pdata[0], NULL);
    const char *starter = submission->lab->starter->tree;
    g_autofree char *template = starter_file(starter, settings->file);
    g_autofree char *instructions = starter_file(starter, (const char *const[]){"README.md", NULL});
    g_autoptr(json_t) request = json_pack("{so}", "name", json_text(*settings->file));
    WorkerCall call = {.task = "writeup",
                       .subject = *settings->file,
                       .request = request,
                       .files = (const char *const[]){writeup, template, instructions, NULL}};
    g_autoptr(json_t) reply = worker_call(submission->lab->jail, &call, error);
    json_t *hottest = reply ? measure_hottest(submission, settings->sections, error) : NULL;
    return hottest ? json_pack("{sO* so}", "sections", json_object_get(reply, "sections"),
                               "hottest", hottest)
                   : NULL;
}

static SectionRule rule_for(const WriteupSettings *settings, const char *title)
{
    SectionRule rule = {0};
    for (guint i = 0; settings->sections && i < settings->sections->len; i++) {
        if (sections_same_title(title, g_array_index(settings->sections, SectionRule, i).title))
            rule = g_array_index(settings->sections, SectionRule, i);
    }
    rule.min_words = rule.min_words ? rule.min_words : settings->min_words;
    return rule;
}

static char *find_wrong_function(const char *text, const json_t *profiles, gboolean *pending)
{
    gboolean unnamed = FALSE;
    JSON_EACH (functions, profiles) {
        if (answers_name_hottest(text, functions))
            return NULL;
        unnamed |= json_is_null(functions);
    }
    *pending |= unnamed;
    if (unnamed)
        return g_strdup(
            "a person will check it, since your profile's functions could not be named");
    return g_strdup(json_array_size(profiles)
                        ? "it does not name the hottest function of your profile"
                        : "there is no usable profile to check it against");
}

/* Whether a right answer is only one entry of a list. A list that starts with it is a ranking. */
static gboolean is_among_guesses(const SectionRule *rule, const char *text, const json_t *profiles)
{
    if (rule->range.given && answers_list_numbers(text, rule->range.low, rule->range.high))
        return TRUE;
    g_autofree char *first = answers_first_of_list(text, profiles);
    if (!first)
        return FALSE;
    gboolean unnamed = FALSE;
    g_autofree char *wrong =
        rule->hottest.file ? find_wrong_function(first, profiles, &unnamed) : NULL;
    return wrong || (rule->pattern && !g_regex_match(rule->pattern, first, 0, NULL));
}

/* What is wrong with a section, or NULL. It never gives the answer away. */
static char *find_lack(const SectionRule *rule, const json_t *section, const json_t *hottest,
                       gboolean *pending)
{
    const char *text = json_get_text(section, "text");
    double words = json_get_number(section, "words");
    if (!json_get_flag(section, "found"))
        return g_strdup("its heading is missing");
    if (words == 0)
        return g_strdup("left as in the template");
    if (*json_get_text(section, "filler"))
        return g_strdup(json_get_text(section, "filler"));
    if (words < rule->min_words)
        return g_strdup_printf("%.0f of the %u words that it needs", words, rule->min_words);
    if (rule->pattern && !g_regex_match(rule->pattern, text, 0, NULL))
        return g_strdup("it does not give the expected answer");
    if (rule->range.given && !answers_give_number(text, rule->range.low, rule->range.high))
        return g_strdup("it does not give the expected number, in digits");
    const json_t *profiles = json_object_get(hottest, rule->title);
    char *wrong = rule->hottest.file ? find_wrong_function(text, profiles, pending) : NULL;
    if (!wrong && json_get_flag(section, "quoted")) {
        *pending = TRUE;
        return g_strdup("a person will check it, since it only quotes the lab's README.md");
    }
    /* Facts with no "filler" were scored without this test. */
    if (wrong || !json_object_get(section, "filler") || !is_among_guesses(rule, text, profiles))
        return wrong;
    *pending = TRUE;
    return g_strdup("a person will check it, since it lists many answers rather than giving one");
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const WriteupSettings *settings = data;
    const json_t *sections = json_object_get(evidence, "sections");
    size_t count = json_array_size(sections);
    size_t done = 0;
    g_autoptr(GString) lacks = g_string_new("");
    GString *answers = g_string_new("");
    JSON_EACH (section, sections) {
        const char *title = json_get_text(section, "title");
        SectionRule rule = rule_for(settings, title);
        g_autofree char *lack =
            find_lack(&rule, section, json_object_get(evidence, "hottest"), &verdict->pending);
        if (lack)
            g_string_append_printf(lacks, "\n%s: %s", *title ? title : *settings->file, lack);
        done += lack == NULL;
        g_string_append_printf(answers, "%s\n%s\n\n", title, json_get_text(section, "text"));
    }
    verdict_set(verdict, count ? (double)done / (double)count : 0,
                "%s answers %zu of %zu section%s%s", *settings->file, done, count,
                count == 1 ? "" : "s", lacks->str);
    if (done < count)
        verdict_hint(verdict, "Keep the template's headings, and answer below each one, outside "
                              "any <!-- comment -->.");
    verdict->to_read = g_string_free(answers, FALSE);
    verdict->data = json_pack("{sO*}", "sections", sections);
}

static Publicity make_public(json_t *settings)
{
    Publicity publicity = PUBLIC_WHOLE;
    const char *title;
    json_t *section;
    json_object_foreach (json_object_get(settings, "sections"), title, section) {
        if (json_object_del(section, "pattern") == 0)
            publicity = PUBLIC_IN_PART;
        if (json_object_del(section, "range") == 0)
            publicity = PUBLIC_IN_PART;
    }
    return publicity;
}

static Words reads(const void *settings)
{
    return ((const WriteupSettings *)settings)->file;
}

const CheckKind writeup_check = {
    .schema =
        {
            .key = "writeup",
            .fields =
                (const Field[]){
                    FIELD(WriteupSettings, file, read_path, OPTIONAL),
                    FIELD(WriteupSettings, min_words, read_count, SCORING),
                    FIELD(WriteupSettings, sections, read_sections, OPTIONAL),
                    {0},
                },
            .size = sizeof(WriteupSettings),
            .defaults = &(const WriteupSettings){.file = {"WRITEUP.md"}, .min_words = 1},
            .finish = check_titles,
        },
    .measure = measure,
    .score = score,
    .cost = COST_READING,
    .reads = reads,
    .make_public = make_public,
};
