cmake_minimum_required(VERSION 3.22)
project(perfgrade VERSION 0.2.0 LANGUAGES C DESCRIPTION "Sandboxed autograder for performance labs")

option(PERFGRADE_SANITIZE "Build with ASan and UBSan" OFF)
option(PERFGRADE_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
option(PERFGRADE_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  glib-2.0>=2.72 jansson>=2.13 yaml-0.1 libarchive libdw libelf)
find_library(CMARK_GFM cmark-gfm REQUIRED)
find_library(CSV csv REQUIRED)
find_library(IBERTY iberty REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${PERFGRADE_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)

# The build folder has the installed layout: perfgrade finds its helpers from its own path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(HELPERS libexec/perfgrade)

# The launcher is never sanitized: its size would be the floor of every measured peak memory.
file(GLOB SANDBOX_SOURCES CONFIGURE_DEPENDS sandbox/*.c)
list(FILTER SANDBOX_SOURCES EXCLUDE REGEX "/main\\.c$")
add_executable(compile-policy sandbox/policy/policy.c)
target_link_libraries(compile-policy PkgConfig::SECCOMP)
add_custom_command(OUTPUT filters.c COMMAND compile-policy filters.c DEPENDS compile-policy)
add_library(sandbox STATIC ${SANDBOX_SOURCES} filters.c)
add_executable(perfgrade-sandbox sandbox/main.c)
target_link_libraries(perfgrade-sandbox sandbox)
# Loading libc would slow every launch.
include(CheckLinkerFlag)
check_linker_flag(C -static-pie HAS_STATIC_LIBC)
set_target_properties(sandbox perfgrade-sandbox PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_options(perfgrade-sandbox PRIVATE $<$<BOOL:${HAS_STATIC_LIBC}>:-static-pie>)
add_executable(perfgrade-trace sandbox/trace/main.c)

file(GLOB GRADER_SOURCES CONFIGURE_DEPENDS grader/*/*.c)
list(FILTER GRADER_SOURCES EXCLUDE REGEX "/main\\.c$")
file(GLOB ASSETS CONFIGURE_DEPENDS grader/assets/*)
list(FILTER ASSETS EXCLUDE REGEX "/assets\\.h$")
foreach(asset ${ASSETS})
  get_filename_component(name ${asset} NAME)
  add_custom_command(OUTPUT assets/${name}.c DEPENDS ${asset} COMMAND ${CMAKE_COMMAND}
    -DINPUT=${asset} -DOUTPUT=assets/${name}.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  list(APPEND GRADER_SOURCES assets/${name}.c)
endforeach()
add_library(grader STATIC ${GRADER_SOURCES})
target_link_libraries(grader PUBLIC sandbox PkgConfig::LIBRARIES ${CMARK_GFM} ${IBERTY} ${CSV} m)
target_compile_definitions(grader PUBLIC
  PERFGRADE_VERSION="${PROJECT_VERSION}"
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72
  GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
if(PERFGRADE_FUZZ)
  target_compile_options(grader PUBLIC -fsanitize=fuzzer-no-link,float-cast-overflow)
endif()
if(PERFGRADE_SANITIZE OR PERFGRADE_FUZZ)
  target_compile_options(grader PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(grader PUBLIC -fsanitize=address,undefined)
endif()

add_executable(perfgrade grader/cli/main.c)
target_link_libraries(perfgrade grader)

add_library(perfgrade-record MODULE grader/build/preload/record.c)
add_library(perfgrade-cores MODULE sandbox/preload/cores.c)
set_target_properties(perfgrade-record perfgrade-cores PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPERS})

set(HELPER_TARGETS perfgrade-sandbox perfgrade-trace perfgrade-record perfgrade-cores)
add_library(perfgrade-returned MODULE grader/build/preload/returned.c)
target_link_libraries(perfgrade-returned ${CMAKE_DL_LIBS})
set_target_properties(perfgrade-returned PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPERS})
list(APPEND HELPER_TARGETS perfgrade-returned)

macro(add_worker name function)
  add_executable(perfgrade-${name} grader/worker/main.c)
  target_compile_definitions(perfgrade-${name} PRIVATE TASK=${function})
  target_link_libraries(perfgrade-${name} grader)
  list(APPEND HELPER_TARGETS perfgrade-${name})
endmacro()
add_worker(probe boundary_probe_task)
add_worker(unpack archive_unpack_task)
add_worker(git repository_task)
add_worker(dwarf dwarf_units_task)
add_worker(reserved reserved_task)
add_worker(words words_task)
add_worker(profile profile_task)
add_worker(writeup sections_task)
add_worker(noise noise_task)
add_dependencies(perfgrade ${HELPER_TARGETS})
set_target_properties(${HELPER_TARGETS} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPERS})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/perfgrade)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/rubrics ${PROJECT_BINARY_DIR}/share/perfgrade/rubrics SYMBOLIC)

# A bundle builds perfgrade on Gradescope's own system, so the source is installed too.
set(BUNDLED_SOURCE cmake grader sandbox CMakeLists.txt LICENSE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/perfgrade/source)
foreach(part ${BUNDLED_SOURCE})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${PROJECT_BINARY_DIR}/share/perfgrade/source/${part} SYMBOLIC)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${part})
    install(DIRECTORY ${part} DESTINATION share/perfgrade/source COMPONENT program)
  else()
    install(FILES ${part} DESTINATION share/perfgrade/source COMPONENT program)
  endif()
endforeach()

install(TARGETS perfgrade DESTINATION bin COMPONENT program)
install(TARGETS ${HELPER_TARGETS} DESTINATION ${HELPERS} COMPONENT program)

# The source in a bundle has only what the program needs.
if(EXISTS ${PROJECT_SOURCE_DIR}/packaging)
  add_subdirectory(packaging)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
