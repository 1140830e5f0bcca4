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
# Debian wants an address, and the project has none. Whoever hands a package out should give theirs.
set(CPACK_PACKAGE_CONTACT "The Stampede authors <no-address@stampede.invalid>" CACHE STRING
  "The package's maintainer, as Name <address>")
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
if(DEB IN_LIST CPACK_GENERATOR AND STAMPEDE_INSTALL)
  set(made ${PROJECT_BINARY_DIR}/package-parts)
  file(WRITE ${made}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${made}/triggers)
  # The changelog that Debian wants has a form of its own, so it points to the manual's.
  string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${made}/changelog "stampede (${PROJECT_VERSION}) unstable; urgency=medium\n\n"
    "  * See /usr/share/doc/stampede/docs/changelog.md.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
  execute_process(COMMAND gzip -9nf ${made}/changelog)
  install(FILES ${made}/changelog.gz DESTINATION ${manual})
endif()
include(CPack)
