#include "sandbox/settings.h"

#include "sandbox/report.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: perfgrade-sandbox [OPTION]... -- /PATH/TO/PROGRAM [ARGUMENT]...\n"
    "Runs one command confined, and measures it. perfgrade calls this program.\n"
    "  --policy run|diagnose|build|unpack|staff   --processes   --uid N   --control FD\n"
    "  --read PATH   --write PATH   --cpu N   (each may be repeated)\n"
    "  --dir PATH   --seconds S   --memory BYTES   --disk BYTES   --output BYTES   --tasks N\n"
    "  --stack BYTES   --scratch PATH   --cores-library PATH   --ranks\n"
    "  --calls N   --region-inputs PATH   --region-outputs PATH\n"
    "Its environment is the variables named " SANDBOX_ENVIRONMENT_PREFIX
    "*, without that prefix.\n";

static const struct option options[] = {
    {"policy", required_argument, NULL, 'p'},
    {"processes", no_argument, NULL, 'P'},
    {"ranks", no_argument, NULL, 'M'},
    {"uid", required_argument, NULL, 'u'},
    {"control", required_argument, NULL, 'C'},
    {"read", required_argument, NULL, 'r'},
    {"write", required_argument, NULL, 'w'},
    {"cpu", required_argument, NULL, 'c'},
    {"dir", required_argument, NULL, 'd'},
    {"seconds", required_argument, NULL, 's'},
    {"memory", required_argument, NULL, 'm'},
    {"disk", required_argument, NULL, 'D'},
    {"output", required_argument, NULL, 'o'},
    {"tasks", required_argument, NULL, 't'},
    {"calls", required_argument, NULL, 'N'},
    {"region-inputs", required_argument, NULL, 'I'},
    {"region-outputs", required_argument, NULL, 'O'},
    {"stack", required_argument, NULL, 'k'},
    {"scratch", required_argument, NULL, 'S'},
    {"cores-library", required_argument, NULL, 'L'},
    {NULL, 0, NULL, 0},
};

static bool parse_policy(Settings *settings, const char *name)
{
    static const char *const names[] = {
        [POLICY_RUN] = "run",       [POLICY_DIAGNOSE] = "diagnose", [POLICY_BUILD] = "build",
        [POLICY_UNPACK] = "unpack", [POLICY_STAFF] = "staff",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i]) == 0) {
            settings->policy = (Policy)i;
            return true;
        }
    }
    return false;
}

static bool parse_number(Settings *settings, int option, const char *text)
{
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0 && number < 1e18))
        return false;
    switch (option) {
    case 'u': settings->uid = (uid_t)number; break;
    case 'C': settings->control = (int)number; break;
    case 'c': CPU_SET((size_t)number, &settings->cpus); break;
    case 's': settings->seconds = number; break;
    case 'm': settings->memory_bytes = (uint64_t)number; break;
    case 'D': settings->disk_bytes = (uint64_t)number; break;
    case 'o': settings->output_bytes = (uint64_t)number; break;
    case 'N': settings->calls = (unsigned)number; break;
    case 'k': settings->stack_bytes = (uint64_t)number; break;
    case 't': settings->tasks = (unsigned)number; break;
    default: return false;
    }
    return true;
}

static bool parse_option(Settings *settings, int option, char *value)
{
    switch (option) {
    case '?': return false;
    case 'p': return parse_policy(settings, value);
    case 'P': settings->processes = true; break;
    case 'M': settings->ranks = settings->processes = true; break;
    case 'r': settings->readable.items[settings->readable.count++] = value; break;
    case 'w': settings->writable.items[settings->writable.count++] = value; break;
    case 'I': settings->region_inputs = value; break;
    case 'O': settings->region_outputs = value; break;
    case 'S': settings->scratch = value; break;
    case 'L': settings->cores_library = value; break;
    case 'd': settings->directory = value; break;
    default: return parse_number(settings, option, value);
    }
    return true;
}

static StringList command_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    StringList list = {calloc(count + 2, sizeof(char *)), 0}; /* with room for LD_PRELOAD */
    size_t prefix = strlen(SANDBOX_ENVIRONMENT_PREFIX);
    for (size_t i = 0; list.items && i < count; i++) {
        if (strncmp(environ[i], SANDBOX_ENVIRONMENT_PREFIX, prefix) == 0)
            list.items[list.count++] = environ[i] + prefix;
    }
    return list;
}

bool settings_parse(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){
        .readable.items = calloc((size_t)argc, sizeof(char *)),
        .writable.items = calloc((size_t)argc + SCRATCH_PARTS, sizeof(char *)),
        .environment = command_environment(),
        .directory = "/",
        .seconds = 60,
        .memory_bytes = 1U << 30,
        .disk_bytes = 1U << 30,
        .output_bytes = 1U << 30,
        .tasks = 256,
        .control = -1,
    };
    bool valid =
        settings->readable.items && settings->writable.items && settings->environment.items;
    for (int option; valid && (option = getopt_long(argc, argv, "+", options, NULL)) != -1;)
        valid = parse_option(settings, option, optarg);
    valid &= !settings->calls || (settings->region_inputs && settings->region_outputs);
    if (!valid || optind >= argc) {
        fputs(usage, stderr);
        return false;
    }
    settings->command = argv + optind;
    settings->processes |= settings->policy == POLICY_BUILD || settings->policy == POLICY_STAFF;
    return true;
}

void settings_clear(Settings *settings)
{
    for (int part = 0; part < SCRATCH_PARTS; part++)
        free(settings->scratch_paths[part]);
    free(settings->readable.items);
    free(settings->writable.items);
    free(settings->environment.items);
}
