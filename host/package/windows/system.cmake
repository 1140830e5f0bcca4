# What a build for Windows finds or does otherwise. `build`, beside this file, makes its libraries.
enable_language(RC)
set(STAMPEDE_LICENCES "" CACHE PATH "A folder with the licences of the libraries that are linked in")
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
find_library(HDF5_LIBRARY hdf5 REQUIRED)
find_library(ZLIB_LIBRARY z REQUIRED)
set(HDF5_C_LIBRARIES ${HDF5_LIBRARY} ${ZLIB_LIBRARY})
find_path(HDF5_C_INCLUDE_DIRS hdf5.h REQUIRED)
# gcc aligns the stack for no more than 16 bytes on Windows, whatever its vectors need.
target_compile_options(stampede_options INTERFACE -Wa,-muse-unaligned-vector-move)
# MinGW's isnan and isfinite give this warning for every double.
target_compile_options(stampede_options INTERFACE -Wno-float-conversion)

# OpenCL.dll comes with a GPU's driver. It is loaded at the first call, so that without it the
# program still starts, and can say what to install.
find_path(OpenCL_INCLUDE_DIR CL/cl.h REQUIRED)
file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h declarations REGEX "^cl[A-Za-z0-9]+ *\\(")
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]+" functions "${declarations}")
list(JOIN functions "\n" functions)
file(WRITE ${PROJECT_BINARY_DIR}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS\n${functions}\n")
execute_process(COMMAND ${CMAKE_DLLTOOL} --input-def OpenCL.def --output-delaylib libOpenCL.a
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
add_library(OpenCL::OpenCL STATIC IMPORTED)
set_target_properties(OpenCL::OpenCL PROPERTIES IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/libOpenCL.a
  INTERFACE_INCLUDE_DIRECTORIES ${OpenCL_INCLUDE_DIR})
