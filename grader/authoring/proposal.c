#include "grader/authoring/proposal.h"

#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/build/build.h"
#include "grader/intake/lookup.h"
#include "grader/rubric/sections.h"

typedef struct {
    Jail *jail;
    const char *tree;
    char *dir;
    char *release;   /* the build's settings */
    char *profiling; /* NULL if the system has no build for students to define */
    char *note;
    gboolean is_library;
    gboolean needs_interpreter;
} Proposal;

char *proposal_quote(const char *text)
{
    g_autoptr(json_t) value = json_text(text);
    return json_dumps(value, JSON_ENCODE_ANY);
}

static GPtrArray *find_files(const Proposal *proposal, const char *globs)
{
    g_autofree char *folder = g_build_filename(proposal->tree, proposal->dir, NULL);
    g_auto(GStrv) each = g_strsplit(globs, " ", -1);
    return lookup_matches(folder, (Words)each);
}

/* The first group of `pattern` in the first file that has it; or with `gives_file`, that file. */
static char *search(const Proposal *proposal, const char *globs, const char *pattern,
                    gboolean gives_file)
{
    g_autoptr(GPtrArray) files = find_files(proposal, globs);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path =
            g_build_filename(proposal->tree, proposal->dir, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        g_autofree char *found = content ? text_capture(content, pattern) : NULL;
        if (found)
            return g_strdup(gives_file ? files->pdata[i] : found);
    }
    return NULL;
}

static void propose_command(Proposal *proposal, const char *run, const char *artifact)
{
    g_autofree char *command = run ? proposal_quote(run) : NULL;
    g_autofree char *quoted = proposal_quote(artifact);
    proposal->release = run ? g_strdup_printf("command: {run: %s, artifact: %s}", command, quoted)
                            : g_strdup_printf("command: {artifact: %s}", quoted);
}

/* The system whose file lies highest. Moves `dir` to that file's folder. */
static const BuildSystem *find_system(Proposal *proposal)
{
    g_autoptr(GString) above = g_string_new("");
    for (int depth = 0; depth < 4; depth++, g_string_append(above, "*/")) {
        for (const Schema *const *schema = build_systems; *schema; schema++) {
            const BuildSystem *system = (const BuildSystem *)*schema;
            g_autofree char *glob = g_strconcat(above->str, system->marker, NULL);
            g_autoptr(GPtrArray) files = system->marker ? find_files(proposal, glob) : NULL;
            if (!files || files->len == 0)
                continue;
            if (depth > 0) {
                g_autofree char *folder = g_path_get_dirname(files->pdata[0]);
                g_autofree char *dir = proposal->dir;
                proposal->dir =
                    strcmp(dir, ".") == 0 ? g_strdup(folder) : g_build_filename(dir, folder, NULL);
            }
            if (files->len > 1)
                proposal->note =
                    g_strdup_printf("There are %u projects here, and `dir` names the first. For "
                                    "one lab alone, give `init` its folder.",
                                    files->len);
            return system;
        }
        /* A script's folder may hold documentation or an extension with a Makefile of its own. */
        g_autofree char *script = depth == 0 ? search(proposal, "*.py", "(__main__)", TRUE) : NULL;
        if (script)
            break;
    }
    return NULL;
}

static char *describe_build(const Build *build, gboolean profiling)
{
    const BuildSystem *system = build_system_of(build->spec);
    g_autofree char *settings = system->suggest(build, profiling);
    return g_strconcat(system->schema.key, ": ", settings, NULL);
}

/* With no program to look at, the build file says what it would have made. */
static void guess_product(Proposal *proposal, const BuildSystem *system, Build *build)
{
    static const char program[] =
        "(?|(?i:add_executable)\\s*\\(\\s*([\\w.-]+)|^\\[\\[bin\\]\\]\\s*name\\s*=\\s*\"([\\w-]+)|"
        "^(?!all\\b|clean\\b|default\\b)(\\w[\\w/-]*)\\s*:(?!=).*\\n\\t.*-o\\s*\\$@|"
        "\\s-o\\s+(\\w[\\w/"
        "-]*)(?!\\S)|^(?:TARGET|PROG\\w*|BIN|EXE\\w*|APP\\w*)\\s*[:?]?=\\s*(\\w[\\w./-]*))";
    static const char library[] =
        "(?|(?i:add_library)\\s*\\(\\s*([\\w.-]+)|^(\\w[\\w/.-]*\\.(?:a|so))\\s*:|"
        "^\\[lib\\][^[]*?^name\\s*=\\s*\"([\\w-]+))";
    static const char project[] = "(?|^name\\s*=\\s*\"([\\w-]+)|(?i:project)\\s*\\(\\s*([\\w.-]+))";
    g_autofree char *has_main = search(proposal, "**/*.c **/*.c?? **/*.cc src/main.rs src/bin/**",
                                       "(\\bmain\\s*\\(|_MAIN\\b)", TRUE);
    g_autofree char *as_program = search(proposal, system->marker, program, FALSE);
    g_autofree char *as_library = search(proposal, system->marker, library, FALSE);
    g_autofree char *as_project = search(proposal, system->marker, project, FALSE);
    g_autoptr(GPtrArray) crate = find_files(proposal, "src/lib.rs");
    proposal->is_library = !as_program && (as_library || (crate->len && !has_main));
    const char *name = as_program ? as_program : as_library;
    name = name ? name : as_project;
    g_free(build->target);
    g_free(build->artifact);
    build->target = g_strdup(name ? name : "program");
    build->artifact = g_build_filename(build->project, build->target, NULL);
    if (proposal->is_library && crate->len) {
        g_autofree char *file = g_strdup_printf("target/release/lib%s.rlib", build->target);
        propose_command(proposal, "cargo build --release", g_strdelimit(file, "-", '_'));
    }
}

static void propose_system(Proposal *proposal, const BuildSystem *system)
{
    g_autofree void *settings = system->schema.defaults
                                    ? g_memdup2(system->schema.defaults, system->schema.size)
                                    : g_malloc0(system->schema.size);
    BuildSpec spec = build_spec_defaults;
    spec.name = "project's";
    spec.dir = proposal->dir;
    spec.system = (Variant){&system->schema, settings};
    Builder builder = {.jail = proposal->jail, .starter = proposal->tree};
    progress_show("Building the project");
    g_autoptr(Build) build = build_tree(&builder, &spec, proposal->tree, BUILD_AS_IS);
    g_clear_pointer(&builder.rust, rust_free);
    if (build->failure) {
        build->project = build->project ? build->project : g_strdup(proposal->tree);
        guess_product(proposal, system, build);
        g_free(proposal->note);
        proposal->note =
            proposal->is_library
                ? g_strdup("This is a library. To grade more than its build, add a program that "
                           "calls it.")
                : g_strdup_printf("%s\nSo the program's name is a guess. Check it, and give the "
                                  "build what it needs: `variables` or `target` for make, "
                                  "`defines` for cmake, `features` or `vendor` for cargo.",
                                  build->failure->message);
    }
    if (!proposal->release)
        proposal->release = describe_build(build, FALSE);
    proposal->profiling = describe_build(build, TRUE);
    if (proposal->is_library || strcmp(proposal->release, proposal->profiling) == 0)
        g_clear_pointer(&proposal->profiling, g_free);
}

static gboolean propose_script(Proposal *proposal)
{
    char *script = search(proposal, "main.py", "(.)", TRUE);
    script = script ? script : search(proposal, "*.py */*.py", "(__main__)", TRUE);
    script = script ? script : search(proposal, "*.py", "(.)", TRUE);
    proposal->needs_interpreter = script != NULL;
    script = script ? script : search(proposal, "*", "\\A(#!)", TRUE);
    if (script)
        propose_command(proposal, NULL, script);
    g_free(script);
    return proposal->release != NULL;
}

static gboolean propose_compiler(Proposal *proposal)
{
    g_autoptr(GPtrArray) sources =
        find_files(proposal, "*.c *.cc *.cpp src/*.c src/*.cc src/*.cpp");
    g_autoptr(GPtrArray) in_cpp = find_files(proposal, "*.cc *.cpp src/*.cc src/*.cpp");
    g_autoptr(GString) command = g_string_new(in_cpp->len ? "c++ -O2" : "cc -O2");
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *word = text_shell_word(sources->pdata[i]);
        g_string_append_printf(command, " %s", word);
    }
    g_string_append(command, " -lm -o program");
    if (sources->len) {
        propose_command(proposal, command->str, "program");
        proposal->note = g_strdup("There is no build file, so the compiler's command is a guess.");
    }
    return sources->len > 0;
}

/* Sections nest one deep, and the inner ones are settled first. */
static void keep_if(GString *rubric, const char *name, gboolean is_kept)
{
    g_autofree char *pattern = g_strdup_printf("(?s)@IF %s@\\n(.*?)@END@\\n", name);
    g_autoptr(GRegex) section = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace(section, rubric->str, -1, 0, is_kept ? "\\1" : "", 0, NULL);
    g_string_assign(rubric, text);
}

static void fill_in(const Proposal *proposal, GString *rubric)
{
    g_autoptr(GPtrArray) writeups = lookup_matches(
        proposal->tree, (const char *const[]){"**/WRITEUP.md", "**/REPORT.md", NULL});
    keep_if(rubric, "INTERPRETER", proposal->needs_interpreter);
    keep_if(rubric, "PROFILING", proposal->profiling != NULL);
    keep_if(rubric, "WRITEUP", writeups->len > 0);
    keep_if(rubric, "LIBRARY", proposal->is_library);
    keep_if(rubric, "PROGRAM", !proposal->is_library);
    if (strcmp(proposal->dir, ".") == 0)
        g_string_replace(rubric, "    dir: @DIR@\n", "", 0);
    g_autofree char *dir = proposal_quote(proposal->dir);
    g_autofree char *writeup = proposal_quote(writeups->len ? writeups->pdata[0] : "");
    /* A log may hold characters that YAML forbids, even in a comment. */
    g_autofree char *first = proposal->note ? g_str_to_ascii(proposal->note, "C") : NULL;
    g_autofree char *note =
        first ? g_strdup_printf("  # To do: %.*s\n", (int)strcspn(first, "\n\r"), first)
              : g_strdup("");
    g_string_replace(rubric, "@DIR@", dir, 0);
    g_string_replace(rubric, "@WRITEUP@", writeup, 0);
    g_string_replace(rubric, "@PROFILING@", proposal->profiling ? proposal->profiling : "", 0);
    g_string_replace(rubric, "@RELEASE@", proposal->release, 0);
    g_string_replace(rubric, "@NOTE@\n", note, 0);
}

char *proposal_fill_in(Jail *jail, const char *tree, const char *dir, GString *rubric)
{
    Proposal proposal = {.jail = jail, .tree = tree, .dir = g_strdup(dir)};
    const BuildSystem *system = find_system(&proposal);
    if (system) {
        propose_system(&proposal, system);
    } else if (!propose_compiler(&proposal) && !propose_script(&proposal)) {
        propose_command(&proposal, "sh build.sh", "program");
        proposal.note = g_strdup("There is no Cargo.toml, CMakeLists.txt, Makefile or script. Give "
                                 "the build its command, and the file that it makes.");
    }
    fill_in(&proposal, rubric);
    g_free(proposal.dir);
    g_free(proposal.release);
    g_free(proposal.profiling);
    return proposal.note;
}
