# Each tests/FOLDER/test_NAME.c is a cmocka program, and each test_NAME.py drives the command line.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_path(RANDOM123_INCLUDE Random123/philox.h REQUIRED)

# The first Python on the path may not be the system's, which has the packaged h5py.
if(NOT STAMPEDE_PYTHON)
  foreach(candidate /usr/bin/python3 python3)
    execute_process(COMMAND ${candidate} -c "import h5py" RESULT_VARIABLE lacks_h5py ERROR_QUIET)
    if(lacks_h5py EQUAL 0)
      set(STAMPEDE_PYTHON ${candidate} CACHE STRING "A Python with h5py")
      break()
    endif()
  endforeach()
endif()
if(NOT STAMPEDE_PYTHON)
  message(FATAL_ERROR "The tests need Python 3 with h5py.")
endif()

add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC host_breeder host_mine PkgConfig::CMOCKA)
target_include_directories(test_support SYSTEM PUBLIC ${RANDOM123_INCLUDE})
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}")

# Tests run side by side, so a thread that spins while it waits takes its time from another.
set(environment STAMPEDE=$<TARGET_FILE:stampede> STAMPEDE_SANITIZED=$<BOOL:${STAMPEDE_SANITIZE}>
  OMP_WAIT_POLICY=passive)

file(GLOB_RECURSE tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.c test_*.py)
foreach(file IN LISTS tests)
  string(REGEX REPLACE "/test_(.*)\\..*" "-\\1" name ${file})
  string(REPLACE / - name ${name})
  if(file MATCHES "\\.c$")
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
  else()
    add_test(NAME ${name} COMMAND ${STAMPEDE_PYTHON} -B
      ${CMAKE_CURRENT_SOURCE_DIR}/cli/run_for_ctest.py ${file})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77
    ENVIRONMENT "${environment}")
endforeach()
add_subdirectory(fuzz)

# The longest start first, so that no core is left waiting at the end.
set_tests_properties(cli-pairings cli-commands cli-same_bits PROPERTIES COST 200)
set_tests_properties(cli-games cli-learning cli-search cli-sharing cli-tutorial PROPERTIES COST 100)
