# The runtime, static and shared, and all that is installed for games: stampede::runtime,
# stampede::runtime_shared and stampede::task, or stampede-runtime and stampede-task to pkg-config.
include(CMakePackageConfigHelpers)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(stampede_runtime STATIC ${sources})
add_library(stampede_runtime_shared SHARED ${sources})
add_library(stampede_task INTERFACE)
set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

foreach(name runtime runtime_shared)
  set(target stampede_${name})
  add_library(stampede::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} C_STANDARD 99 C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC ${headers} PRIVATE ${PROJECT_SOURCE_DIR})
  if(NOT MSVC)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:stampede_options> m)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME stampede_runtime)
  endif()
endforeach()
target_compile_definitions(stampede_runtime_shared PRIVATE STAMPEDE_BUILDING_SHARED)
set_target_properties(stampede_runtime_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
if(WIN32)
  # The name that C# looks for.
  set_target_properties(stampede_runtime_shared PROPERTIES PREFIX "" OUTPUT_NAME stampede_runtime
    ARCHIVE_OUTPUT_NAME stampede_runtime_shared)
endif()

# For a game that compiles a task: the built-in ones are on its path, as "runner.c" and so on.
add_library(stampede::task ALIAS stampede_task)
set_target_properties(stampede_task PROPERTIES EXPORT_NAME task)
target_include_directories(stampede_task INTERFACE ${headers}
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/kernels/tasks>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/stampede/kernels/tasks>)
target_link_libraries(stampede_task INTERFACE $<$<NOT:$<BOOL:${MSVC}>>:m>)

set(public ${PROJECT_SOURCE_DIR}/include/stampede)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/stampede)
install(TARGETS stampede_runtime stampede_runtime_shared stampede_task EXPORT stampede)
install(EXPORT stampede NAMESPACE stampede:: FILE stampede-config.cmake DESTINATION ${package})
write_basic_package_version_file(stampede-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stampede-config-version.cmake DESTINATION ${package})
install(FILES ${public}/draw.h ${public}/play.h ${public}/runtime.h ${public}/status.h ${public}/task.h
  ${public}/world.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/stampede)
# task.h finds the shared arithmetic beside itself.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels/base ${PROJECT_SOURCE_DIR}/kernels/tasks
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/stampede/kernels)
install(FILES ${public}/Stampede.cs DESTINATION ${CMAKE_INSTALL_DATADIR}/stampede)

# The paths start from the .pc file, so the installed folder may be moved.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(write_pkg_config name description flags libraries)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
    "libdir=\${pcfiledir}/${to_libraries}\nincludedir=\${pcfiledir}/${to_headers}\n\n"
    "Name: ${name}\nDescription: ${description}\nVersion: ${PROJECT_VERSION}\n"
    "Cflags: -I\${includedir}${flags}\nLibs: ${libraries}\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
write_pkg_config(stampede-runtime "Runs Stampede's trained controllers in a game" ""
  "-L\${libdir} -lstampede_runtime -lm")
write_pkg_config(stampede-task "Compiles a Stampede task into a game"
  " -I\${includedir}/stampede/kernels/tasks" "-lm")
