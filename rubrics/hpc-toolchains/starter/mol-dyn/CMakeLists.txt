cmake_minimum_required(VERSION 3.16)
project(md C)

set(NPART MINI CACHE STRING "How many particles: MINI, MEDIUM or MAXI")

add_executable(md main.c forces.c)
target_compile_definitions(md PRIVATE NPART=${NPART})
