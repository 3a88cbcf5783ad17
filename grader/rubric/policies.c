/* The parts of a rubric that concern hosts and the course, not the lab's programs. */
#include "grader/rubric/sections.h"

/* These values end up in a shell script or on ssh's command line. */
static gboolean read_matching(Rubric *rubric, const Node *node, void *target, const char *pattern,
                              const char *example, GError **error)
{
    return read_text(rubric, node, target, error) &&
           (g_regex_match_simple(pattern, node->text, G_REGEX_DOLLAR_ENDONLY, 0) ||
            node_fault(node, error, "expected something like %s, but found `%s`", example,
                       node->text));
}

gboolean read_rust_version(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_matching(rubric, node, target, "^1\\.\\d+(\\.\\d+)?$", "1.85.0", error);
}

static gboolean read_package(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_matching(rubric, node, target, "^[a-z0-9][a-z0-9+.-]+$", "libomp-dev", error);
}

gboolean read_packages(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_package, target, error);
}

static gboolean read_host_key(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_matching(rubric, node, target, "^(ssh|ecdsa)-\\S+ [A-Za-z0-9+/=]+( .*)?$",
                         "ssh-ed25519 AAAA...", error);
}

gboolean read_target(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(Target, architecture, read_text, OPTIONAL),
        FIELD(Target, cpu, read_pattern, OPTIONAL),
        FIELD(Target, flags, read_arguments, OPTIONAL),
        FIELD(Target, cores, read_count, OPTIONAL),
        FIELD(Target, ssh, read_text, OPTIONAL),
        FIELD(Target, host_key, read_host_key, OPTIONAL),
        FIELD(Target, key, read_file, OPTIONAL),
        FIELD(Target, ssh_config, read_file, OPTIONAL),
        {0},
    };
    return schema_read_fields(rubric, node, fields, target, error);
}

static gboolean read_share(Rubric *rubric, const Node *node, void *target, GError **error)
{
    g_autofree char *digits = g_strdelimit(g_strdup(node->text), "%", ' ');
    double *share = target;
    if (strchr(node->text, '%') && values_parse_number(digits, share))
        *share /= 100;
    else if (!read_number(rubric, node, share, error))
        return FALSE;
    return (*share >= 0 && *share <= 1) ||
           node_fault(node, error, "expected a share, such as 0.1 or 10%%");
}

gboolean read_late_policy(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(LatePolicy, per_day, read_share, REQUIRED),
        FIELD(LatePolicy, grace, read_seconds, OPTIONAL),
        FIELD(LatePolicy, most, read_share, OPTIONAL),
        {0},
    };
    ((LatePolicy *)target)->most = 1;
    return schema_read_fields(rubric, node, fields, target, error);
}

gboolean read_rate_limit(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {FIELD(RateLimit, submissions, read_count, REQUIRED),
                                   FIELD(RateLimit, per, read_seconds, REQUIRED),
                                   {0}};
    return schema_read_fields(rubric, node, fields, target, error);
}
