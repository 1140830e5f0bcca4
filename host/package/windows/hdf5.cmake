# Read by HDF5's own build, as CMAKE_PROJECT_HDF5_INCLUDE.

# Version 1.10.8 includes this header, which MinGW lacks, and uses nothing from it.
file(WRITE ${PROJECT_BINARY_DIR}/src/sys/wait.h "")

# Each of its 300 files includes these, which would take twice as long to compile as all the rest.
file(WRITE ${PROJECT_BINARY_DIR}/system.h
  "#define WIN32_LEAN_AND_MEAN\n#define NOGDI\n#include <winsock2.h>\n#include <windows.h>\n")
cmake_language(DEFER CALL target_precompile_headers hdf5-static PRIVATE ${PROJECT_BINARY_DIR}/system.h)
