#include "grader/build/cargo_prune.h"

#include "grader/base/text.h"
#include "grader/build/cargo.h"
#include "grader/intake/lookup.h"

enum { MOST_PACKAGES = 64, MOST_FEATURES = 2000, LONGEST_PLATFORM = 1000, LARGEST_REPLY = 4 << 20 };

typedef struct {
    Build *build;
    CargoStep *run;
    json_t *packages; /* cargo's records, by their folders */
    json_t *compiled; /* the folders of those that the program needs */
    json_t *features; /* those that are on in any package, which errs towards keeping */
    GStrv host;       /* lines of `rustc --print=cfg` and `rustc -vV` */
} Prune;

static void read_packages(Prune *state, const char *folder)
{
    g_autofree char *manifest = g_build_filename(folder, "Cargo.toml", NULL);
    const char *const command[] = {state->build->builder->rust->cargo,
                                   "metadata",
                                   "--offline",
                                   "--no-deps",
                                   "--format-version=1",
                                   "--manifest-path",
                                   manifest,
                                   NULL};
    g_autoptr(Job) step = state->run(state->build, command, NULL);
    g_autoptr(json_t) reply =
        step && g_bytes_get_size(step->out) < LARGEST_REPLY ? json_from_bytes(step->out) : NULL;
    JSON_EACH (package, json_object_get(reply, "packages")) {
        g_autofree char *its = g_path_get_dirname(json_get_text(package, "manifest_path"));
        json_object_set(state->packages, its, package);
    }
}

static GStrv describe_host(Build *build)
{
    const char *const command[] = {"sh", "-c", "\"$0\" --print=cfg; \"$0\" -vV",
                                   build->builder->rust->rustc, NULL};
    gsize logged = build->log->len;
    g_autoptr(Job) step = build_step(build, command, NULL, NULL);
    g_string_truncate(build->log, logged);
    g_autofree char *text = step ? text_decode(step->out) : g_strdup("");
    return g_strsplit(text, "\n", -1);
}

/* Reads one predicate, which has no spaces, and moves past it. */
static gboolean holds(const Prune *state, const char **at)
{
    size_t length = strcspn(*at, "(),");
    g_autofree char *name = g_strndup(*at, length);
    *at += length;
    if (**at != '(')
        return g_strv_contains((Words)state->host, name);
    gboolean any = FALSE;
    gboolean all = TRUE;
    while (**at && **at != ')' && *++*at != ')') {
        gboolean part = holds(state, at);
        any |= part;
        all &= part;
    }
    *at += **at == ')';
    if (strcmp(name, "not") == 0)
        return !all;
    return strcmp(name, "any") == 0 ? any : all;
}

static gboolean is_this_platform(const Prune *state, const char *platform)
{
    /* The build's own flags decide about a CPU's features. */
    if (!*platform || strlen(platform) > LONGEST_PLATFORM || strstr(platform, "target_feature"))
        return TRUE;
    g_autoptr(GString) tight = g_string_new(platform);
    g_string_replace(tight, " ", "", 0);
    if (!g_str_has_prefix(platform, "cfg("))
        g_string_prepend(tight, "host: ");
    const char *at = tight->str;
    return holds(state, &at);
}

/* "dep:a" and "a/b" switch on the dependency a, and "a?/b" does not. */
static void switch_on(Prune *state, const char *feature)
{
    g_auto(GStrv) names = g_strsplit_set(feature, ":/, ", -1);
    for (char **name = names; *name; name++) {
        if (json_object_size(state->features) < MOST_FEATURES)
            json_object_set_new(state->features, *name, json_true());
    }
}

static const char *name_of(const json_t *dependency)
{
    return json_get_text(dependency, *json_get_text(dependency, "rename") ? "rename" : "name");
}

/* Tests, benchmarks and examples may need a dev-dependency that the lab gives and vendors. */
static gboolean is_given(const Prune *state, const json_t *dependency)
{
    const BuildSpec *spec = state->build->spec;
    const CargoSettings *settings = spec->system.settings;
    g_autofree char *path =
        g_build_filename(state->build->builder->starter, spec->dir, "Cargo.toml", NULL);
    g_autoptr(GBytes) manifest = files_map(path, NULL);
    g_autofree char *name = g_regex_escape_string(name_of(dependency), -1);
    g_autofree char *pattern = g_strdup_printf("(^\\s*|dependencies\\.)%s[ =.\\]]", name);
    g_autofree char *crates = g_strdup_printf("%s*/Cargo.toml", json_get_text(dependency, "name"));
    g_autoptr(GPtrArray) vendored =
        settings->vendor ? lookup_matches(settings->vendor, (const char *const[]){crates, NULL})
                         : NULL;
    return manifest && text_has_match(manifest, pattern) &&
           (*json_get_text(dependency, "path") || (vendored && vendored->len > 0));
}

static gboolean is_compiled(const Prune *state, const json_t *dependency)
{
    return (!json_is(dependency, "kind", "dev") || is_given(state, dependency)) &&
           is_this_platform(state, json_get_text(dependency, "target")) &&
           (!json_get_flag(dependency, "optional") ||
            json_object_get(state->features, name_of(dependency)));
}

static void follow(Prune *state, const json_t *package)
{
    const char *feature;
    json_t *implied;
    json_object_foreach (json_object_get(package, "features"), feature, implied) {
        JSON_EACH (other, json_object_get(state->features, feature) ? implied : NULL)
            switch_on(state, json_as_text(other));
    }
    JSON_EACH (dependency, json_object_get(package, "dependencies")) {
        const char *folder = json_get_text(dependency, "path");
        if (!*folder || !is_compiled(state, dependency))
            continue;
        JSON_EACH (wanted, json_object_get(dependency, "features"))
            switch_on(state, json_as_text(wanted));
        if (json_object_size(state->compiled) < MOST_PACKAGES)
            json_object_set_new(state->compiled, folder, json_true());
    }
}

static void find_compiled(Prune *state, const char *program)
{
    const char *folder;
    json_t *value;
    json_object_foreach (state->packages, folder, value) {
        JSON_EACH (target, json_object_get(value, "targets")) {
            if (!program || json_is(target, "name", program))
                json_object_set_new(state->compiled, folder, json_true());
        }
    }
    for (size_t before = 0, round = 0; round < MOST_PACKAGES; round++) {
        size_t known = json_object_size(state->compiled) + json_object_size(state->features);
        if (known == before)
            break;
        before = known;
        g_autoptr(json_t) folders = json_copy(state->compiled);
        json_object_foreach (folders, folder, value) {
            if (!json_object_get(state->packages, folder))
                read_packages(state, folder);
            follow(state, json_object_get(state->packages, folder));
        }
    }
}

/* cargo reports a platform with its own spacing, but removes it only as the manifest spells it. */
static char *spell_platform(const Prune *state, const json_t *package, const char *platform)
{
    const char *folder = state->build->folder;
    const char *file = files_relative_to(folder, json_get_text(package, "manifest_path"));
    g_auto(Descriptor) fd = file ? files_open_beneath(folder, file) : -1;
    g_autoptr(GBytes) manifest = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    g_autoptr(GString) pattern = g_string_new("^[^#\\n]*?['\"](");
    for (size_t i = 0; platform[i] && i < LONGEST_PLATFORM; i++) {
        if (platform[i] != ' ')
            g_string_append_printf(pattern, "[ ,\\\\]*\\x%02x", (guchar)platform[i]);
    }
    g_string_append(pattern, ")['\"]");
    g_autofree char *spelled = manifest ? text_capture(manifest, pattern->str) : NULL;
    return spelled ? g_strcompress(spelled) : g_strdup(platform);
}

/* cargo saves the manifest first, and then fails if another dependency is still missing. */
static void remove_dependency(const Prune *state, const json_t *package, const json_t *dependency)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, state->build->builder->rust->cargo, "remove", "--offline",
                            "--manifest-path", json_get_text(package, "manifest_path"), "--package",
                            json_get_text(package, "name"), NULL);
    if (*json_get_text(dependency, "kind"))
        g_strv_builder_add(command, json_is(dependency, "kind", "dev") ? "--dev" : "--build");
    if (*json_get_text(dependency, "target")) {
        g_autofree char *platform =
            spell_platform(state, package, json_get_text(dependency, "target"));
        g_strv_builder_add_many(command, "--target", platform, NULL);
    }
    g_strv_builder_add(command, name_of(dependency));
    g_auto(GStrv) words = g_strv_builder_end(command);
    Job *step = state->run(state->build, (Words)words, NULL);
    g_clear_pointer(&step, job_free);
}

gboolean cargo_prune(Build *build, CargoStep *run, const char *program, Words features)
{
    g_autoptr(json_t) packages = json_object();
    g_autoptr(json_t) compiled = json_object();
    g_autoptr(json_t) active = json_pack("{sb}", "default", TRUE);
    g_auto(GStrv) host = describe_host(build);
    Prune state = {build, run, packages, compiled, active, host};
    for (; features && *features; features++)
        switch_on(&state, *features);
    read_packages(&state, build->project);
    find_compiled(&state, program);
    gboolean found = FALSE;
    const char *folder;
    json_t *package;
    json_object_foreach (packages, folder, package) {
        JSON_EACH (dependency, json_object_get(package, "dependencies")) {
            if (build->seconds_left <= 0 || json_object_size(compiled) == 0 ||
                (json_object_get(compiled, folder) && is_compiled(&state, dependency)))
                continue;
            remove_dependency(&state, package, dependency);
            found = TRUE;
        }
    }
    return found;
}
