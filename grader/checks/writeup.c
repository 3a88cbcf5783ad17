#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/intake/lookup.h"
#include "grader/writeup/sections.h"

typedef struct {
    const char *title;
    unsigned min_words; /* 0 for the check's */
} SectionRule;

typedef struct {
    const char *file;
    unsigned min_words;
    GArray *sections;
} WriteupSettings;

static gboolean read_sections(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {FIELD(SectionRule, min_words, read_count, OPTIONAL), {0}};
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

static char *template_path(const char *starter, const WriteupSettings *settings)
{
    g_autoptr(GPtrArray) files =
        lookup_matches(starter, (const char *const[]){settings->file, NULL});
    return files->len ? g_build_filename(starter, files->pdata[0], NULL) : NULL;
}

static gboolean check_titles(Rubric *rubric, const Node *node, void *target, GError **error)
{
    const WriteupSettings *settings = target;
    if (!settings->sections)
        return TRUE;
    g_autofree char *path = template_path(rubric->starter, settings);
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

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const WriteupSettings *settings = data;
    progress_show("Reading the write-up");
    g_autoptr(GPtrArray) files =
        lookup_required(submission->tree, (const char *const[]){settings->file, NULL}, error);
    if (!files || !lookup_check_content(submission->tree, files->pdata[0], error))
        return NULL;
    g_autofree char *writeup = g_build_filename(submission->tree, files->pdata[0], NULL);
    g_autofree char *template = template_path(submission->lab->starter->tree, settings);
    g_autoptr(json_t) request = json_pack("{so}", "name", json_text(settings->file));
    WorkerCall call = {.task = "writeup",
                       .subject = settings->file,
                       .request = request,
                       .files = (const char *const[]){writeup, template, NULL}};
    return worker_call(submission->lab->jail, &call, error);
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

/* What is wrong with a section, or NULL. */
static char *find_lack(const SectionRule *rule, const json_t *section)
{
    double words = json_get_number(section, "words");
    if (!json_get_flag(section, "found"))
        return g_strdup("its heading is missing");
    if (words == 0)
        return g_strdup("left as in the template");
    if (words < rule->min_words)
        return g_strdup_printf("%.0f of the %u words that it needs", words, rule->min_words);
    return NULL;
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const WriteupSettings *settings = data;
    const json_t *sections = json_object_get(evidence, "sections");
    size_t count = json_array_size(sections);
    size_t done = 0;
    g_autoptr(GString) lacks = g_string_new("");
    JSON_EACH (section, sections) {
        const char *title = json_get_text(section, "title");
        SectionRule rule = rule_for(settings, title);
        g_autofree char *lack = find_lack(&rule, section);
        if (lack)
            g_string_append_printf(lacks, "\n%s: %s", *title ? title : settings->file, lack);
        done += lack == NULL;
    }
    verdict_set(verdict, count ? (double)done / (double)count : 0,
                "%s answers %zu of %zu section%s%s", settings->file, done, count,
                count == 1 ? "" : "s", lacks->str);
    if (done < count)
        verdict_hint(verdict, "Keep the template's headings, and answer below each one, outside "
                              "any <!-- comment -->.");
    verdict->data = json_pack("{sO*}", "sections", sections);
}

const CheckKind writeup_check = {
    .schema =
        {
            .key = "writeup",
            .fields =
                (const Field[]){
                    FIELD(WriteupSettings, file, read_path, OPTIONAL),
                    FIELD(WriteupSettings, min_words, read_count, OPTIONAL),
                    FIELD(WriteupSettings, sections, read_sections, OPTIONAL),
                    {0},
                },
            .size = sizeof(WriteupSettings),
            .defaults = &(const WriteupSettings){.file = "WRITEUP.md", .min_words = 1},
            .finish = check_titles,
        },
    .measure = measure,
    .score = score,
};
