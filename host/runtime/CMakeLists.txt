# What a game links: stampede::runtime or stampede::runtime_shared, and stampede::task, which is the
# headers and libm alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(stampede_runtime STATIC ${sources})
add_library(stampede_runtime_shared SHARED ${sources})
add_library(stampede_task INTERFACE)

foreach(name runtime runtime_shared task)
  add_library(stampede::${name} ALIAS stampede_${name})
  set_target_properties(stampede_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(stampede_${name} INTERFACE $<BUILD_INTERFACE:${public_headers}>)
endforeach()
target_link_libraries(stampede_task INTERFACE $<$<NOT:$<BOOL:${MSVC}>>:m>)

foreach(target stampede_runtime stampede_runtime_shared)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise)
  else()
    # A game may turn fast maths on for its whole build.
    target_compile_options(${target} PRIVATE -fno-fast-math)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:stampede_options> m)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME stampede_runtime)
  endif()
endforeach()

target_compile_definitions(stampede_runtime_shared PRIVATE STAMPEDE_BUILDING_SHARED)
set_target_properties(stampede_runtime_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(inside_another AND NOT STAMPEDE_INSTALL)
  set_target_properties(stampede_runtime_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(WIN32)
  # The name that C# looks for.
  set_target_properties(stampede_runtime_shared PROPERTIES PREFIX "" OUTPUT_NAME stampede_runtime
    ARCHIVE_OUTPUT_NAME stampede_runtime_shared)
endif()
