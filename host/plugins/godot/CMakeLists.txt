# The Godot add-on for one platform. `cmake --install BUILD --prefix PROJECT` puts it in a project.
# The script `build` does all that for Linux and Windows.
cmake_minimum_required(VERSION 3.16)
project(stampede_godot LANGUAGES C)

# Godot writes the header of its C interface.
set(interface ${PROJECT_BINARY_DIR}/gdextension_interface.h)
if(NOT EXISTS ${interface})
  find_program(GODOT NAMES godot godot4 DOC "The editor, 4.4 or later")
  execute_process(COMMAND ${GODOT} --headless --dump-gdextension-interface
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT EXISTS ${interface})
  message(FATAL_ERROR "Godot did not run. Set GODOT to the path of the editor, 4.4 or later.")
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_subdirectory(../../.. stampede)
file(GLOB sources CONFIGURE_DEPENDS *.c)
# It exports the whole runtime too, for the C# binding.
add_library(stampede_godot MODULE ${sources} $<TARGET_OBJECTS:stampede_runtime>)
target_compile_definitions(stampede_runtime PRIVATE STAMPEDE_BUILDING_SHARED)
set_target_properties(stampede_godot PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(stampede_godot PRIVATE STAMPEDE_BUILDING_SHARED)
target_include_directories(stampede_godot SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(stampede_godot PRIVATE stampede_options)
if(WIN32)
  set_target_properties(stampede_godot PROPERTIES PREFIX "")
endif()

install(TARGETS stampede_godot DESTINATION addons/stampede)
install(FILES stampede.gdextension ../../../include/stampede/Stampede.cs
  ../../../include/stampede/StampedeRecorder.cs ../../../LICENSE
  DESTINATION addons/stampede)
