# The Unity package for one platform. `cmake --install BUILD --prefix PROJECT` puts it in a project.
# The script `build` does all that for Linux and Windows.
cmake_minimum_required(VERSION 3.16)
project(stampede_unity LANGUAGES C)

add_subdirectory(../../.. stampede)
set_target_properties(stampede_runtime PROPERTIES EXCLUDE_FROM_ALL ON)
# Unity takes one plain file, and no links to versions of it.
set_target_properties(stampede_runtime_shared PROPERTIES EXCLUDE_FROM_ALL OFF)
set_property(TARGET stampede_runtime_shared PROPERTY VERSION)
set_property(TARGET stampede_runtime_shared PROPERTY SOVERSION)

get_directory_property(version DIRECTORY ../../.. DEFINITION PROJECT_VERSION)
configure_file(package.json.in package.json @ONLY)
set(package Packages/com.stampede.runtime)
install(DIRECTORY Editor Runtime DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/package.json ../../../LICENSE DESTINATION ${package})
install(FILES ../../../include/stampede/Stampede.cs ../../../include/stampede/StampedeRecorder.cs
  DESTINATION ${package}/Runtime)
install(FILES $<TARGET_FILE:stampede_runtime_shared> DESTINATION ${package}/Plugins/x86_64)
