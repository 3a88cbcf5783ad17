pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The distribution's Python: it has python3-yaml, and an ordinary user can run it.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

# What `scripts/test unit` builds, so that it waits for nothing else.
add_custom_target(unit)
add_dependencies(unit perfgrade-trace)

file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/*/*.c)
foreach(source ${UNIT_TESTS})
  string(REGEX REPLACE ".*/unit/(.*)/(.*)\\.c" "unit-\\1-\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} grader PkgConfig::CMOCKA)
  target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_dependencies(unit ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS sanitized ENVIRONMENT G_SLICE=always-malloc)
endforeach()

file(GLOB CORPORA CONFIGURE_DEPENDS fuzz/corpus/*)
foreach(corpus ${CORPORA})
  get_filename_component(name ${corpus} NAME)
  add_executable(fuzz-${name} fuzz/${name}.c)
  target_link_libraries(fuzz-${name} grader)
  target_compile_definitions(fuzz-${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  if(PERFGRADE_FUZZ)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${name} PRIVATE fuzz/replay.c)
    add_dependencies(unit fuzz-${name})
    add_test(NAME fuzz-${name} COMMAND fuzz-${name} ${corpus})
    set_tests_properties(fuzz-${name} PROPERTIES LABELS sanitized ENVIRONMENT G_SLICE=always-malloc)
  endif()
endforeach()

add_library(traced-leaks OBJECT tools/traced_leaks.c)
foreach(program perfgrade ${HELPER_TARGETS})
  if(PERFGRADE_SANITIZE AND NOT program STREQUAL perfgrade-sandbox)
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:traced-leaks>)
  endif()
endforeach()

add_executable(old-kernel tools/old_kernel.c)
target_link_libraries(old-kernel PkgConfig::SECCOMP)

# The real launcher, with switches wrapped around its guards by the linker.
add_executable(switchable-sandbox tools/switchable_sandbox.c ${PROJECT_SOURCE_DIR}/sandbox/main.c)
target_link_libraries(switchable-sandbox sandbox)
foreach(guard privilege_drop_to privilege_close_descriptors landlock_usable_abi landlock_confine
    filter_install disk_sweep breach_of_limits breach_of_disk kill mounts_enter confine_layers
    ranks_enter_network ranks_answer)
  target_link_options(switchable-sandbox PRIVATE LINKER:--wrap=${guard})
endforeach()

function(add_end_to_end_test name)
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 SKIP_RETURN_CODE 77
    ENVIRONMENT PERFGRADE_BUILD=${PROJECT_BINARY_DIR})
endfunction()

file(GLOB CASE_FILES CONFIGURE_DEPENDS cases/*.yaml)
foreach(file ${CASE_FILES})
  get_filename_component(name ${file} NAME_WE)
  add_end_to_end_test(cases-${name} ${CMAKE_CURRENT_SOURCE_DIR}/e2e/run_cases.py ${file})
endforeach()

file(GLOB END_TO_END_TESTS CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file ${END_TO_END_TESTS})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "e2e-\\1" name ${file})
  add_end_to_end_test(${name} ${file})
endforeach()

# The tests that spend their time in perfgrade's own code also run under the sanitizers.
foreach(name cases-checks cases-intake cases-profile cases-writeup e2e-batch e2e-cli e2e-format_1
    e2e-gradescope e2e-host_faults e2e-overrides e2e-remote e2e-rerun e2e-rerun_property e2e-roster)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES LABELS sanitized)
  endif()
endforeach()

# These want both cores to themselves. The rest may run side by side.
set_tests_properties(cases-figures cases-gaming cases-measures cases-ready-labs e2e-authoring e2e-compare
  PROPERTIES RUN_SERIAL ON)
