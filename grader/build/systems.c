#include "grader/build/build.h"

extern const BuildSystem cargo_system, command_system;

const Schema *const build_systems[] = {
    &cargo_system.schema,
    &command_system.schema,
    NULL,
};
