#include "grader/checks/check.h"

extern const CheckKind debug_info_check, profile_check, writeup_check, output_check, speed_check,
    scaling_check, memory_check;

const Schema *const check_kinds[] = {
    &debug_info_check.schema, &profile_check.schema, &writeup_check.schema, &output_check.schema,
    &speed_check.schema,      &scaling_check.schema, &memory_check.schema,  NULL,
};
