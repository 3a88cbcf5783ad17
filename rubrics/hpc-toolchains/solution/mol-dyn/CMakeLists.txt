cmake_minimum_required(VERSION 3.16)
project(md C)

set(NPART MINI CACHE STRING "How many particles: MINI, MEDIUM or MAXI")
set(CMAKE_C_FLAGS_PROFILING "-O2 -g")
find_package(OpenMP REQUIRED)

add_executable(md main.c forces.c)
target_compile_definitions(md PRIVATE NPART=${NPART})
target_link_libraries(md PRIVATE OpenMP::OpenMP_C)
