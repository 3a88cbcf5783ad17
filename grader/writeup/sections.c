#include "grader/writeup/sections.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/writeup/filler.h"
#include "grader/writeup/markdown.h"

enum {
    LARGEST_WRITEUP = 16 << 20,
    KEPT_END_BYTES = 100000,
    LONGEST_LINE = 20000,
    NOT_FOUND = -1,
    SHORTEST_SENTENCE = 4
};

#define LINE(lines, index) (&g_array_index(lines, TextLine, index))

/* Letters and digits in lower case, with a space between words. Scripts without spaces count a
 * word to a character. */
static char *plain_words(const char *text)
{
    GString *words = g_string_new("");
    gboolean in_word = FALSE;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gboolean alone = g_unichar_iswide(character);
        if (g_unichar_isalnum(character)) {
            if (words->len && (alone || !in_word))
                g_string_append_c(words, ' ');
            g_string_append_unichar(words, g_unichar_tolower(character));
            in_word = !alone;
        } else if (g_unichar_isspace(character) || character == '|') {
            in_word = FALSE;
        }
    }
    return g_string_free(words, FALSE);
}

static char *title_key(const char *title)
{
    g_autofree char *words = plain_words(title);
    const char *unnumbered = words + strspn(words, "0123456789 ");
    GString *key = g_string_new(*unnumbered ? unnumbered : words);
    g_string_replace(key, " ", "", 0);
    return g_string_free(key, FALSE);
}

gboolean sections_same_title(const char *a, const char *b)
{
    g_autofree char *first = title_key(a);
    g_autofree char *second = title_key(b);
    return strcmp(first, second) == 0;
}

typedef struct {
    GArray *template;
    GArray *writeup;
    GPtrArray *keys;  /* of each line of the write-up, as a title */
    int *place;       /* for each heading of the template, its line in the write-up */
    gboolean *placed; /* for each line of the write-up, whether it is such a heading */
} Alignment;

static void alignment_clear(Alignment *alignment)
{
    g_array_unref(alignment->template);
    g_array_unref(alignment->writeup);
    g_ptr_array_unref(alignment->keys);
    g_free(alignment->place);
    g_free(alignment->placed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alignment, alignment_clear)

static void place(Alignment *alignment, guint heading, guint line)
{
    alignment->place[heading] = (int)line;
    alignment->placed[line] = TRUE;
}

/* Searches on from the heading before, since titles such as "Result" repeat. A heading that lost
 * its markup, as `##Title` or `**Title**` do, is found in the second pass. */
static void place_by_title(Alignment *alignment, gboolean real_headings_only)
{
    guint count = alignment->writeup->len;
    for (guint heading = 0, from = 0; heading < alignment->template->len; heading++) {
        if (!LINE(alignment->template, heading)->level)
            continue;
        g_autofree char *key = title_key(LINE(alignment->template, heading)->text);
        for (guint step = 0; alignment->place[heading] == NOT_FOUND && step < count; step++) {
            guint line = (from + step) % count;
            if (!alignment->placed[line] && strcmp(key, alignment->keys->pdata[line]) == 0 &&
                (LINE(alignment->writeup, line)->level || !real_headings_only))
                place(alignment, heading, line);
        }
        from = alignment->place[heading] == NOT_FOUND ? from : (guint)alignment->place[heading];
    }
}

/* A reworded heading is the next one of its level after the heading before it. */
static void place_by_position(Alignment *alignment)
{
    for (guint heading = 0, from = 0; heading < alignment->template->len; heading++) {
        int level = LINE(alignment->template, heading)->level;
        for (guint line = from; level && alignment->place[heading] == NOT_FOUND &&
                                line < alignment->writeup->len && !alignment->placed[line];
             line++) {
            if (LINE(alignment->writeup, line)->level == level)
                place(alignment, heading, line);
        }
        from = alignment->place[heading] == NOT_FOUND ? from : (guint)alignment->place[heading] + 1;
    }
}

static Alignment align(const char *template, const char *writeup)
{
    Alignment alignment = {.template = markdown_lines(template),
                           .writeup = markdown_lines(writeup),
                           .keys = g_ptr_array_new_with_free_func(g_free)};
    alignment.place = g_new(int, alignment.template->len + 1);
    alignment.placed = g_new0(gboolean, alignment.writeup->len + 1);
    for (guint i = 0; i <= alignment.template->len; i++)
        alignment.place[i] = NOT_FOUND;
    for (guint i = 0; i < alignment.writeup->len; i++)
        g_ptr_array_add(alignment.keys, title_key(LINE(alignment.writeup, i)->text));
    place_by_title(&alignment, TRUE);
    place_by_title(&alignment, FALSE);
    place_by_position(&alignment);
    return alignment;
}

static void count_words(GHashTable *counts, const char *text)
{
    g_autofree char *plain = plain_words(text);
    for (char *rest = NULL, *word = strtok_r(plain, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        g_hash_table_insert(
            counts, g_strdup(word),
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, word)) + 1));
}

/* Uses up the template's words in `text`, and returns how many others there are. Counting words
 * rather than lines sees through a prompt that was wrapped anew. */
static int count_new_words(GHashTable *prompt, const char *text)
{
    g_autofree char *plain = plain_words(text);
    int added = 0;
    for (char *rest = NULL, *word = strtok_r(plain, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        guint left = GPOINTER_TO_UINT(g_hash_table_lookup(prompt, word));
        if (left)
            g_hash_table_insert(prompt, g_strdup(word), GUINT_TO_POINTER(left - 1));
        added += left == 0;
    }
    return added;
}

static void append_line(GString *text, const char *line)
{
    size_t length = strlen(line);
    g_string_append_printf(text, "%s%.*s", text->len ? "\n" : "", LONGEST_LINE / 2, line);
    if (length > LONGEST_LINE / 2)
        g_string_append_printf(text, "%s%s", length > LONGEST_LINE ? " ... " : "",
                               line + MAX(length - LONGEST_LINE / 2, LONGEST_LINE / 2));
}

/* Of very long text, the start and the end. Prose and code blocks are measured apart, so that
 * pasted output cannot push out an answer. */
static json_t *kept_text(const GPtrArray *lines, gboolean with_code)
{
    size_t before[2] = {0};
    size_t after[2] = {0};
    for (guint i = 0; i < lines->len; i++) {
        const TextLine *line = lines->pdata[i];
        after[line->is_code] += strlen(line->text) + 1;
    }
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        const TextLine *line = lines->pdata[i];
        after[line->is_code] -= strlen(line->text) + 1;
        if ((with_code || !line->is_code) &&
            MIN(before[line->is_code], after[line->is_code]) < KEPT_END_BYTES)
            append_line(text, line->text);
        before[line->is_code] += strlen(line->text) + 1;
    }
    return json_text(text->str);
}

/* Compares the template from line `first` to its next heading with the write-up from `start`. */
static json_t *compare_section(const Alignment *alignment, const char *title, guint first,
                               int start)
{
    g_autoptr(GHashTable) prompt = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = first; i < alignment->template->len && !LINE(alignment->template, i)->level; i++)
        count_words(prompt, LINE(alignment->template, i)->text);
    int words = 0;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = (guint)start;
         start != NOT_FOUND && i < alignment->writeup->len && !alignment->placed[i]; i++) {
        int added = count_new_words(prompt, LINE(alignment->writeup, i)->text);
        if (added)
            g_ptr_array_add(lines, LINE(alignment->writeup, i));
        words += added;
    }
    return json_pack("{so sb si so so}", "title", json_text(title), "found", start != NOT_FOUND,
                     "words", words, "text", kept_text(lines, TRUE), "prose",
                     kept_text(lines, FALSE));
}

static gboolean has_subheading(const GArray *lines, guint heading)
{
    guint next = heading + 1;
    while (next < lines->len && !LINE(lines, next)->level)
        next++;
    return next < lines->len && LINE(lines, next)->level > LINE(lines, heading)->level;
}

static guint word_count(const char *plain)
{
    guint count = *plain != '\0';
    for (; *plain; plain++)
        count += *plain == ' ';
    return count;
}

static void add_question(GPtrArray *questions, const char *text, guint fewest_words)
{
    g_autofree char *plain = plain_words(text);
    if (word_count(plain) >= fewest_words)
        g_ptr_array_add(questions, g_steal_pointer(&plain));
}

/* Whole prompts, then questions and headings. Any other line may be a choice for the student to
 * copy. */
static GPtrArray *questions_of(const GArray *template)
{
    GPtrArray *questions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) prompt = g_string_new("");
    for (guint i = 0; i <= template->len; i++) {
        if (i < template->len && !LINE(template, i)->level) {
            g_string_append_printf(prompt, "%s\n", LINE(template, i)->text);
            continue;
        }
        add_question(questions, prompt->str, SHORTEST_SENTENCE - 1);
        g_string_truncate(prompt, 0);
    }
    for (guint i = 0; i < template->len; i++) {
        if (LINE(template, i)->level || g_str_has_suffix(LINE(template, i)->text, "?"))
            add_question(questions, LINE(template, i)->text, SHORTEST_SENTENCE - 1);
    }
    return questions;
}

/* Two parts can have the same result, but most of a write-up cannot. The first copy counts. */
static gboolean is_copy(const json_t *sections, const GPtrArray *plain, guint index)
{
    const char *text = plain->pdata[index];
    guint first = index;
    guint copies = 0;
    for (guint i = 0; i < plain->len; i++) {
        gboolean same = strcmp(plain->pdata[i], text) == 0;
        copies += same != FALSE;
        first = same ? MIN(first, i) : first;
    }
    return word_count(text) >= SHORTEST_SENTENCE && copies * 2 > plain->len &&
           !sections_same_title(json_get_text(json_array_get(sections, first), "title"),
                                json_get_text(json_array_get(sections, index), "title"));
}

static void mark_filler(json_t *sections, const GArray *template)
{
    g_autoptr(GPtrArray) questions = questions_of(template);
    g_autoptr(GPtrArray) plain = g_ptr_array_new_with_free_func(g_free);
    JSON_EACH (section, sections)
        g_ptr_array_add(plain, plain_words(json_get_text(section, "text")));
    JSON_EACH (section, sections) {
        const char *filler = filler_find(plain->pdata[section_index], questions);
        /* A program's output may well repeat itself. */
        g_autofree char *prose = plain_words(json_get_text(section, "prose"));
        json_object_del(section, "prose");
        if (filler && *prose && !filler_find(prose, questions))
            filler = NULL;
        if (!filler && is_copy(sections, plain, (guint)section_index))
            filler = "it is the same as an earlier section";
        json_object_set_new(section, "filler", json_string(filler ? filler : ""));
    }
}

json_t *sections_compare(const char *template, const char *writeup)
{
    g_auto(Alignment) alignment = align(template, writeup);
    json_t *sections = json_array();
    for (guint i = 0; i < alignment.template->len; i++) {
        const TextLine *heading = LINE(alignment.template, i);
        int start = alignment.place[i] == NOT_FOUND ? NOT_FOUND : alignment.place[i] + 1;
        if (heading->level && !has_subheading(alignment.template, i))
            json_array_append_new(sections,
                                  compare_section(&alignment, heading->text, i + 1, start));
    }
    if (json_array_size(sections) == 0)
        json_array_append_new(sections, compare_section(&alignment, "", 0, 0));
    mark_filler(sections, alignment.template);
    return sections;
}

static char *read_markdown(size_t index, const char *name, GError **error)
{
    g_autofree char *path = worker_file(index);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_strdup("");
    g_autoptr(GBytes) bytes = files_map(path, error);
    if (bytes && g_bytes_get_size(bytes) > LARGEST_WRITEUP) {
        fault(error, FAULT_STUDENT, "%s is over the limit of %dM", name, LARGEST_WRITEUP >> 20);
        fault_hint(error, "Keep pictures in files of their own.");
        return NULL;
    }
    return bytes ? text_decode(bytes) : NULL;
}

/* One answer may well be a command from the instructions. Half of them are not. */
static void mark_quotes(json_t *sections, const char *instructions)
{
    g_autoptr(GArray) lines = markdown_lines(instructions);
    g_autoptr(GString) whole = g_string_new("");
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(whole, "%s\n", LINE(lines, i)->text);
    g_autofree char *known = plain_words(whole->str);
    g_autoptr(json_t) quotes = json_array();
    JSON_EACH (section, sections) {
        g_autofree char *plain = plain_words(json_get_text(section, "text"));
        if (word_count(plain) >= SHORTEST_SENTENCE && strstr(known, plain))
            json_array_append(quotes, section);
    }
    if (json_array_size(quotes) < 2 || json_array_size(quotes) * 2 < json_array_size(sections))
        return;
    JSON_EACH (section, quotes)
        json_object_set_new(section, "quoted", json_true());
}

json_t *sections_task(const json_t *request, GError **error)
{
    const char *name = json_get_text(request, "name");
    g_autofree char *writeup = read_markdown(0, name, error);
    g_autofree char *template = writeup ? read_markdown(1, name, error) : NULL;
    if (!template)
        return NULL;
    json_t *sections = sections_compare(template, writeup);
    g_autofree char *instructions = read_markdown(2, name, NULL);
    if (instructions && strcmp(instructions, template) != 0)
        mark_quotes(sections, instructions);
    return json_pack("{so}", "sections", sections);
}
