# Installs the libraries, with what find_package and pkg-config read. Every path starts from the file
# that holds it, so the installed folder may be moved.
if(NOT STAMPEDE_INSTALL)
  return()
endif()
include(CMakePackageConfigHelpers)
set(libraries stampede_runtime stampede_runtime_shared stampede_task)
if(TARGET stampede_trainer)
  list(APPEND libraries stampede_trainer)
endif()
install(TARGETS ${libraries} EXPORT stampede INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/stampede/Stampede.cs include/stampede/StampedeRecorder.cs
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/stampede)
if(WIN32)
  set(manual .)
  install(FILES LICENSE DESTINATION ${manual} RENAME LICENSE.txt)
else()
  set(manual ${CMAKE_INSTALL_DATADIR}/doc/stampede)
  install(FILES LICENSE DESTINATION ${manual} RENAME copyright)
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/stampede)
install(EXPORT stampede NAMESPACE stampede:: FILE stampede-config.cmake DESTINATION ${package})
write_basic_package_version_file(stampede-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stampede-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(stampede_pkg_config name description libraries)
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.pc
    "libdir=\${pcfiledir}/..\nincludedir=\${pcfiledir}/${to_headers}\n\n"
    "Name: ${name}\nDescription: ${description}\nVersion: ${PROJECT_VERSION}\n"
    "Cflags: -I\${includedir}\nLibs: ${libraries}\n")
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
stampede_pkg_config(stampede-runtime "Runs Stampede's trained controllers in a game"
  "-L\${libdir} -lstampede_runtime -lm")
stampede_pkg_config(stampede-task "Compiles a Stampede task into a game" "-lm")
if(TARGET stampede_trainer)
  stampede_pkg_config(stampede-trainer "Trains and judges controllers" "-L\${libdir} -lstampede_trainer")
endif()
