#include "grader/base/fault.h"
#include "grader/checks/check.h"
#include "grader/checks/profile_evidence.h"
#include "grader/profile/formats.h"
#include "grader/profile/naming.h"
#include "grader/profile/program.h"
#include "grader/rubric/sections.h"

enum { USUAL_MIN_SAMPLES = 10 };

typedef struct {
    Words file;
    const BuildSpec *build;
    unsigned min_samples;
    Words format;
    Words events;
    Words hot;
    unsigned top;
    Words differs_from;
} ProfileSettings;

static gboolean read_format(Rubric *rubric, const Node *node, void *target, GError **error)
{
    g_auto(GStrv) kinds = formats_kinds();
    g_auto(GStrv) known = words_join((Words)kinds, (const char *const[]){"cachegrind", NULL});
    unsigned index = 0;
    if (!read_choice(node, (Words)known, &index, error))
        return FALSE;
    *(char **)target = schema_keep(rubric, g_strdup(known[index]), g_free);
    return TRUE;
}

static gboolean read_formats(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_format, target, error);
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const ProfileSettings *settings = data;
    g_autoptr(json_t) profiles =
        profile_evidence(submission, settings->file, settings->build, TRUE, error);
    if (!profiles)
        return NULL;
    json_t *others = settings->differs_from ? profile_evidence(submission, settings->differs_from,
                                                               settings->build, FALSE, error)
                                            : json_array();
    return others ? json_pack("{sO so}", "profiles", profiles, "others", others) : NULL;
}

/* Each requirement returns TRUE if it holds, and otherwise sets the verdict. */
typedef gboolean Requirement(const ProfileSettings *settings, const json_t *reading,
                             Verdict *verdict);

static gboolean refuse(Verdict *verdict, const json_t *reading, char *problem)
{
    verdict_set(verdict, 0, "%s %s", json_get_text(reading, "file"), problem);
    g_free(problem);
    return FALSE;
}

static gboolean is_own_work(const ProfileSettings *settings G_GNUC_UNUSED, const json_t *reading,
                            Verdict *verdict)
{
    g_autoptr(GError) unread = NULL;
    if (fault_from_json(reading, &unread)) {
        verdict_set_fault(verdict, unread);
        return FALSE;
    }
    return !json_get_flag(reading, "from_starter") ||
           refuse(verdict, reading, g_strdup("is the starter's copy"));
}

static gboolean has_format(const ProfileSettings *settings, const json_t *reading, Verdict *verdict)
{
    const json_t *summary = json_object_get(reading, "summary");
    if (settings->format && !g_strv_contains(settings->format, json_get_text(summary, "kind"))) {
        g_autofree char *wanted = g_strjoinv(" or ", (char **)settings->format);
        verdict_hint(verdict, "Record it with the profiler that the lab asks for.");
        return refuse(
            verdict, reading,
            g_strdup_printf("is in the format %s, not %s", json_get_text(summary, "kind"), wanted));
    }
    g_auto(GStrv) events = json_to_strings(json_object_get(summary, "events"));
    for (Words event = settings->events; event && *event; event++) {
        if (g_strv_contains((Words)events, *event))
            continue;
        verdict_hint(verdict, "Record it again, with `--cache-sim=yes --branch-sim=yes` after the "
                              "--tool option of your valgrind command.");
        return refuse(verdict, reading, g_strdup_printf("does not count the event %s", *event));
    }
    return TRUE;
}

static double samples_in(const json_t *reading)
{
    const json_t *inside = json_object_get(reading, "samples_inside");
    return json_number_value(
        inside ? inside : json_object_get(json_object_get(reading, "summary"), "samples"));
}

/* Where functions have names they decide, since students name a program as they like. */
static gboolean is_of_program(const ProfileSettings *settings, const json_t *reading,
                              Verdict *verdict)
{
    const json_t *shares = json_object_get(reading, "shares_functions");
    gboolean by_addresses = json_is(json_object_get(reading, "summary"), "kind", "samply");
    if (!settings->build || json_get_flag(reading, "found") ||
        (!by_addresses && !json_is_false(shares)))
        return TRUE;
    g_autofree char *program =
        build_system_of(settings->build)->program_name(settings->build->system.settings);
    const char *other = program_file_name(json_get_text(reading, "path"));
    if (by_addresses && !*other)
        return refuse(verdict, reading,
                      g_strdup_printf("is too short: it has no samples in %s", program));
    return refuse(verdict, reading,
                  g_strdup_printf("is a profile of %s, not of %s",
                                  *other ? other : "another program", program));
}

static gboolean fits(const ProfileSettings *settings G_GNUC_UNUSED, const json_t *reading,
                     Verdict *verdict)
{
    const char *misfit = json_get_text(reading, "misfit");
    return !*misfit || refuse(verdict, reading,
                              g_strdup_printf("is not a recording of this program: %s", misfit));
}

/* gprof counts calls even in a run too short for its clock. */
static gboolean is_long_enough(const ProfileSettings *settings, const json_t *reading,
                               Verdict *verdict)
{
    const json_t *summary = json_object_get(reading, "summary");
    unsigned least = settings->min_samples || json_is(summary, "kind", "gprof")
                         ? settings->min_samples
                         : USUAL_MIN_SAMPLES;
    if (json_object_get(summary, "samples") && samples_in(reading) < least)
        return refuse(verdict, reading,
                      g_strdup_printf("is too short: it has %.0f samples, and needs %u",
                                      samples_in(reading), least));
    return json_array_size(json_object_get(summary, "flame")) +
                   json_array_size(json_object_get(summary, "functions")) >
               0 ||
           refuse(verdict, reading, g_strdup("is empty: it records no work"));
}

static gboolean is_usable(const ProfileSettings *settings, const json_t *reading, Verdict *verdict)
{
    static Requirement *const requirements[] = {is_own_work, has_format, is_of_program, fits,
                                                is_long_enough};
    if (settings->build)
        verdict_hint(verdict, "Record a whole run of the lab's program, from its %s build.",
                     settings->build->name);
    else
        verdict_hint(verdict, "Record a whole run of the lab's program.");
    for (size_t i = 0; i < G_N_ELEMENTS(requirements); i++) {
        if (!requirements[i](settings, reading, verdict))
            return FALSE;
    }
    return TRUE;
}

static gboolean differs(const ProfileSettings *settings, const json_t *reading,
                        const json_t *others, Verdict *verdict)
{
    if (!settings->differs_from)
        return TRUE;
    refuse(verdict, reading,
           g_strdup_printf("has no second profile to be compared with, as %s",
                           *settings->differs_from));
    JSON_EACH (other, others) {
        if (json_is(other, "file", json_get_text(reading, "file")) ||
            !is_usable(settings, other, verdict))
            continue;
        if (!json_is(other, "digest", json_get_text(reading, "digest")))
            return TRUE;
        refuse(verdict, reading, g_strdup_printf("is a copy of %s", json_get_text(other, "file")));
        verdict_hint(verdict, "Record one profile before you optimise, and one after.");
    }
    return FALSE;
}

static gboolean has_hot_function(const ProfileSettings *settings, const json_t *reading)
{
    JSON_EACH (function, json_object_get(json_object_get(reading, "summary"), "functions")) {
        g_autofree char *plain = naming_short(json_get_text(function, "name"));
        for (Words wanted = settings->hot; *wanted && function_index < settings->top; wanted++) {
            g_autofree char *wanted_plain = naming_short(*wanted);
            if (strcmp(plain, wanted_plain) == 0)
                return TRUE;
        }
    }
    return FALSE;
}

static void judge(const ProfileSettings *settings, const json_t *reading, const json_t *others,
                  Verdict *verdict)
{
    if (!is_usable(settings, reading, verdict) || !differs(settings, reading, others, verdict))
        return;
    const char *file = json_get_text(reading, "file");
    g_autofree char *origin =
        settings->build ? build_other_origin(settings->build, json_get_text(reading, "path"))
                        : NULL;
    if (settings->hot && json_get_flag(reading, "named") && !has_hot_function(settings, reading)) {
        refuse(verdict, reading,
               g_strdup_printf("does not have the lab's slow function among its %u hottest",
                               settings->top));
        verdict_hint(
            verdict,
            "Profile the program before you optimise it, on the input that the lab gives.");
    } else if (*json_get_text(reading, "doubt")) {
        verdict_set(verdict, 0, "A person will look at %s, since %s", file,
                    json_get_text(reading, "doubt"));
        verdict->pending = TRUE;
    } else if (origin) {
        verdict_set(verdict, 0.5, "%s was recorded from the %s build, not the %s build", file,
                    origin, settings->build->name);
    } else if (settings->hot && !json_get_flag(reading, "named")) {
        verdict_set(
            verdict, 0,
            "%s is usable, but its functions could not be named, so a person will look at it",
            file);
        verdict->pending = TRUE;
    } else if (samples_in(reading) > 0) {
        verdict_set(verdict, 1, "%s has %.0f samples of the program", file, samples_in(reading));
    } else {
        verdict_set(verdict, 1, "%s is a usable profile", file);
    }
    if (verdict->share == 1 || verdict->pending)
        g_clear_pointer(&verdict->hint, g_free);
}

static json_t *describe(const json_t *reading)
{
    json_t *data = json_copy(json_object_get(reading, "summary"));
    json_object_set(data, "file", json_object_get(reading, "file"));
    json_object_set(data, "digest", json_object_get(reading, "digest"));
    if (data && !json_get_flag(reading, "named"))
        json_object_set_new(
            data, "unnamed",
            json_string("Its functions are not named: it was recorded with another compiler, "
                        "system or source than the grader's rebuilds. That costs no points."));
    return data;
}

/* The best of the matching files counts. */
static void score(const void *settings, const json_t *evidence, Verdict *verdict)
{
    double best = -1;
    JSON_EACH (reading, json_object_get(evidence, "profiles")) {
        g_auto(Verdict) candidate = {.data = describe(reading)};
        judge(settings, reading, json_object_get(evidence, "others"), &candidate);
        double rank = candidate.pending ? 0.9 : candidate.share + (candidate.data ? 0.01 : 0);
        if (rank > best) {
            Verdict replaced = *verdict;
            *verdict = candidate;
            candidate = replaced;
            best = rank;
        }
    }
    verdict->profile_digest = json_string_value(json_object_get(verdict->data, "digest"));
}

static Publicity make_public(json_t *settings)
{
    return json_object_del(settings, "hot") == 0 ? PUBLIC_IN_PART : PUBLIC_WHOLE;
}

static Words reads(const void *settings)
{
    return ((const ProfileSettings *)settings)->file;
}

const CheckKind profile_check = {
    .schema =
        {
            .key = "profile",
            .fields =
                (const Field[]){
                    FIELD(ProfileSettings, file, read_paths, OPTIONAL),
                    FIELD(ProfileSettings, build, read_build_name, OPTIONAL),
                    FIELD(ProfileSettings, min_samples, read_count, SCORING),
                    FIELD(ProfileSettings, format, read_formats, SCORING),
                    FIELD(ProfileSettings, events, read_words, SCORING),
                    FIELD(ProfileSettings, hot, read_words, SCORING),
                    FIELD(ProfileSettings, top, read_count, SCORING),
                    FIELD(ProfileSettings, differs_from, read_paths, OPTIONAL),
                    {0},
                },
            .size = sizeof(ProfileSettings),
            .defaults =
                &(const ProfileSettings){.file = (const char *const[]){"profile.json.gz", NULL},
                                         .top = 3},
        },
    .measure = measure,
    .score = score,
    .cost = COST_READING,
    .reads = reads,
    .make_public = make_public,
};
