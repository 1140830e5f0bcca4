cmake_minimum_required(VERSION 3.16)
project(stampede LANGUAGES C)

file(STRINGS include/stampede/version.h version REGEX "^#define STAMPEDE_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(GET version 0 PROJECT_VERSION_MAJOR)
list(JOIN version . PROJECT_VERSION)

# Inside another project's build, only the runtime is added, and that project's settings stand.
string(COMPARE EQUAL ${PROJECT_SOURCE_DIR} ${CMAKE_SOURCE_DIR} on_its_own)
string(COMPARE NOTEQUAL ${PROJECT_SOURCE_DIR} ${CMAKE_SOURCE_DIR} inside_another)

option(STAMPEDE_RUNTIME_ONLY "Build only the runtime, which needs no other library" ${inside_another})
option(STAMPEDE_INSTALL "Add the rules for cmake --install" ${on_its_own})
option(STAMPEDE_TESTS "Build the tests" OFF)
option(STAMPEDE_MPI "Train under mpirun, if MPI is installed" ON)
option(STAMPEDE_WERROR "Treat warnings as errors" OFF)
option(STAMPEDE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(on_its_own)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Contraction must be off wherever the shared arithmetic is compiled: it changes the bits.
add_library(stampede_options INTERFACE)
target_include_directories(stampede_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(stampede_options INTERFACE _DEFAULT_SOURCE STAMPEDE_CONTRACTION_IS_OFF)
target_compile_options(stampede_options INTERFACE -ffp-contract=off -fno-math-errno
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
  -Wno-missing-field-initializers $<$<BOOL:${STAMPEDE_WERROR}>:-Werror>)
target_link_libraries(stampede_options INTERFACE m)
if(STAMPEDE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(stampede_options INTERFACE ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(stampede_options INTERFACE ${sanitizers})
endif()

if(STAMPEDE_INSTALL OR NOT STAMPEDE_RUNTIME_ONLY)
  include(GNUInstallDirs)
endif()
include(host/package/headers.cmake)
add_subdirectory(host/runtime)
if(STAMPEDE_RUNTIME_ONLY)
  include(host/package/libraries.cmake)
  return()
endif()

if(WIN32)
  include(host/package/windows/system.cmake)
  set(other_system os_posix.c)
else()
  find_package(OpenCL REQUIRED)
  find_package(HDF5 REQUIRED COMPONENTS C)
  set(other_system os_windows.c)
endif()
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# One library for each folder of host/. What a layer may use is what it links to here.
function(stampede_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS host/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX /${other_system}$)
  add_library(host_${name} STATIC ${sources})
  target_link_libraries(host_${name} PUBLIC stampede_options ${ARGN})
endfunction()

stampede_layer(base stampede_runtime OpenMP::OpenMP_C PkgConfig::XXHASH PkgConfig::JANSSON
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
stampede_layer(config host_base PRIVATE PkgConfig::YAML)
stampede_layer(store host_base PRIVATE ${HDF5_C_LIBRARIES})
stampede_layer(formats host_base)
stampede_layer(rules host_formats)
stampede_layer(device host_base PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
stampede_layer(controllers host_config host_rules host_store)
stampede_layer(task host_controllers)
stampede_layer(engine host_task host_device PRIVATE Threads::Threads)
stampede_layer(learners host_engine)
stampede_layer(trial host_engine)
stampede_layer(train host_learners host_trial)
stampede_layer(fit host_train)
stampede_layer(export host_train)
stampede_layer(cast host_export)
stampede_layer(breeder host_train)
stampede_layer(mine host_export)
stampede_layer(check host_train)
stampede_layer(report host_export)
set_source_files_properties(host/learners/evolution/child_stream.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
target_compile_definitions(host_device PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(host_store SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  kernels/*.c kernels/*.h kernels/*.cl host/report/page/*)
list(APPEND embedded include/stampede/draw.h)
list(APPEND embedded include/stampede/task.h configs/pacesetter.fll configs/runner-ga.yaml
  configs/steering-start.fll)
list(APPEND embedded configs/chase.c configs/chase.yaml host/export/network.cs
  host/export/human.cs)
list(JOIN embedded "," embedded_list)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_list}
          -DOUTPUT=${PROJECT_BINARY_DIR}/embedded.c -P ${PROJECT_SOURCE_DIR}/host/package/embed.cmake
  DEPENDS ${embedded} host/package/embed.cmake
  COMMENT "Embedding the kernels" VERBATIM)
target_sources(host_base PRIVATE ${PROJECT_BINARY_DIR}/embedded.c)

# What train.h declares, and no other name, for programs that embed the trainer.
if(NOT WIN32)
  set_target_properties(host_train PROPERTIES C_VISIBILITY_PRESET hidden)
  add_library(stampede_trainer SHARED $<TARGET_OBJECTS:host_train> host/runtime/version.c)
  add_library(stampede::trainer ALIAS stampede_trainer)
  target_compile_definitions(host_train PRIVATE STAMPEDE_BUILDING_SHARED)
  target_link_libraries(stampede_trainer PRIVATE host_train INTERFACE stampede_task)
  target_link_options(stampede_trainer PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(stampede_trainer PROPERTIES EXPORT_NAME trainer
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS host/cli/*.c bench/cases/*.c)
add_executable(stampede ${cli_sources})
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
set_source_files_properties(host/cli/help.c PROPERTIES COMPILE_DEFINITIONS PROGRAM_TO_DATA="${to_data}")
target_link_libraries(stampede PRIVATE host_fit host_breeder host_cast host_mine host_check host_report)
if(WIN32)
  target_sources(stampede PRIVATE host/package/windows/stampede.rc)
  # One file, with no library to bring, and Linux's room on each thread's stack.
  target_link_options(stampede PRIVATE -static LINKER:--stack,8388608)
elseif(STAMPEDE_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(STAMPEDE_MPI AND MPI_C_FOUND)
  set_source_files_properties(host/cli/launcher.c PROPERTIES COMPILE_DEFINITIONS STAMPEDE_HAS_MPI)
  target_link_libraries(stampede PRIVATE MPI::MPI_C)
endif()

include(host/package/libraries.cmake)
include(host/package/program.cmake)
if(inside_another)
  return()
endif()
include(host/package/packages.cmake)
if(WIN32)
  return()
endif()

# One benchmark compares with libfuzzylite 6. It is under the GPL, so only a separate program links
# to it, and that is never installed.
find_library(FUZZYLITE_LIBRARY fuzzylite)
find_path(FUZZYLITE_INCLUDE fl/activation/First.h)
find_program(FUZZYLITE_COMPILER NAMES c++ g++ clang++)
if(FUZZYLITE_LIBRARY AND FUZZYLITE_INCLUDE AND FUZZYLITE_COMPILER)
  enable_language(CXX)
  add_executable(stampede-fuzzylite bench/cases/fuzzylite_peer.cpp)
  target_include_directories(stampede-fuzzylite SYSTEM PRIVATE ${FUZZYLITE_INCLUDE})
  target_link_libraries(stampede-fuzzylite PRIVATE ${FUZZYLITE_LIBRARY} Threads::Threads)
  add_dependencies(stampede stampede-fuzzylite)
endif()

add_subdirectory(docs/examples/pasture)

if(STAMPEDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
