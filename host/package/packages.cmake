# The `package` target: a tarball of all that is installed, and on Debian and its kin a .deb; or for
# Windows a zip.
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(EXISTS /etc/debian_version)
  set(CPACK_GENERATOR TGZ DEB)
else()
  set(CPACK_GENERATOR TGZ)
endif()
set(CPACK_PACKAGE_NAME stampede)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_FILE_NAME stampede-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT Stampede)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "trainer of controllers for game characters")
set(CPACK_PACKAGE_DESCRIPTION
  "Stampede plays whole populations of episodes inside OpenCL kernels, on a GPU or
a CPU, and leaves the best controller in a small HDF5 file. This package has
the program, its examples and manual, the C library that games link, and the
library for programs that embed the trainer.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A GPU's driver may have come from outside dpkg. `check` and `--backend c` run cc, which many
# providers of c-compiler lack, such as the one that PoCL brings.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, hdf5-tools")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
