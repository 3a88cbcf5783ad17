#include "sandbox/openmp.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { FILE_BYTES = 1024 };

void openmp_name_file(Settings *settings, pid_t command)
{
    snprintf(settings->openmp_file, sizeof settings->openmp_file,
             "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", command,
             (int)(settings->uid ? settings->uid : getuid()));
    settings->writable.items[settings->writable.count++] = settings->openmp_file;
}

void openmp_create_file(const Settings *settings)
{
    int fd = open(settings->openmp_file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    if (ftruncate(fd, FILE_BYTES) != 0)
        openmp_remove_file(settings);
    close(fd);
}

void openmp_remove_file(const Settings *settings)
{
    unlink(settings->openmp_file);
}
