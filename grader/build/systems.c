#include "grader/build/build.h"

extern const BuildSystem cargo_system, cmake_system, make_system, command_system;

const Schema *const build_systems[] = {
    &cargo_system.schema, &cmake_system.schema, &make_system.schema, &command_system.schema, NULL,
};
