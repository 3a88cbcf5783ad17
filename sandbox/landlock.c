#include "sandbox/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's interface is spelled out here, because distribution headers lag behind it. */
enum { CALL_CREATE_RULESET = 444, CALL_ADD_RULE = 445, CALL_RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum { SCOPE_ABSTRACT_SOCKETS = 1, SCOPE_SIGNALS = 2 };
enum {
    MAY_EXECUTE = 1 << 0,
    MAY_WRITE_FILE = 1 << 1,
    MAY_READ_FILE = 1 << 2,
    MAY_READ_DIR = 1 << 3,
    MAY_MAKE_DEVICES = 1 << 6 | 1 << 11,
    MAY_TRUNCATE = 1 << 14,
    MAY_ALL_OF_ABI_2 = MAY_TRUNCATE - 1,
    MAY_READ = MAY_EXECUTE | MAY_READ_FILE | MAY_READ_DIR,
    MAY_ON_FILES = MAY_EXECUTE | MAY_WRITE_FILE | MAY_READ_FILE | MAY_TRUNCATE,
};

typedef struct {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
} Ruleset;

typedef struct __attribute__((packed)) {
    uint64_t access;
    int32_t fd;
} PathRule;

int landlock_usable_abi(void)
{
    long abi = syscall(CALL_CREATE_RULESET, NULL, 0, ASK_VERSION);
    return abi >= LANDLOCK_ABI_USABLE ? (int)abi : 0;
}

static bool grant_descriptor(int ruleset, int fd, uint64_t access)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return false;
    PathRule rule = {S_ISDIR(info.st_mode) ? access : access & MAY_ON_FILES, fd};
    return syscall(CALL_ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
}

static bool grant_paths(int ruleset, const StringList *paths, uint64_t access)
{
    for (size_t i = 0; i < paths->count; i++) {
        int fd = open(paths->items[i], O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0)
            continue; /* a path that is out of reach needs no grant */
        bool granted = grant_descriptor(ruleset, fd, access);
        close(fd);
        if (!granted)
            return false;
    }
    return true;
}

/* Lets a program reopen its streams by name, as in fopen("/dev/stdout"). Pipes take no rule. */
static void grant_streams(int ruleset, uint64_t everything)
{
    grant_descriptor(ruleset, STDIN_FILENO, MAY_READ_FILE);
    grant_descriptor(ruleset, STDOUT_FILENO, everything);
    grant_descriptor(ruleset, STDERR_FILENO, everything);
}

bool landlock_confine(const Settings *settings, int abi)
{
    Ruleset handled = {
        .files = MAY_ALL_OF_ABI_2 | (abi >= LANDLOCK_ABI_TRUNCATE ? MAY_TRUNCATE : 0),
        .scopes = abi >= LANDLOCK_ABI_SIGNALS ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0,
    };
    int ruleset = (int)syscall(CALL_CREATE_RULESET, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return false;
    grant_streams(ruleset, handled.files);
    bool confined =
        grant_paths(ruleset, &settings->readable, MAY_READ) &&
        grant_paths(ruleset, &settings->writable, handled.files & ~(uint64_t)MAY_MAKE_DEVICES) &&
        syscall(CALL_RESTRICT_SELF, ruleset, 0) == 0;
    int saved = errno;
    close(ruleset);
    errno = saved;
    return confined;
}
