/* What a confined process gives up. Each returns false with errno set. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Becomes `uid`, with the group of the same number and no others, and proves that it is final. */
bool privilege_drop_to(uid_t uid);

/* Closes every descriptor but the standard three and `kept`, which may be -1. */
bool privilege_close_descriptors(int kept);

/* Root in a container may look into another uid's process only under that uid. 0 changes back. */
void privilege_look_as(uid_t uid);
