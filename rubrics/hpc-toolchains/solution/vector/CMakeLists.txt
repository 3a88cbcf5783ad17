cmake_minimum_required(VERSION 3.16)
project(vector C)

add_library(vector vector.c)
target_link_libraries(vector PUBLIC m)

add_executable(vector_demo demo.c)
target_link_libraries(vector_demo PRIVATE vector)
