/* What a confined process gives up. Each returns false with errno set. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Becomes `uid`, with the group of the same number and no others, and proves that it is final. */
bool privilege_drop_to(uid_t uid);

/* Closes every descriptor but the standard three. */
bool privilege_close_descriptors(void);
