# Builds within Stampede's own build, or on its own against an installed Stampede.
cmake_minimum_required(VERSION 3.16)
project(pasture C)

if(NOT TARGET stampede::runtime)
  find_package(stampede REQUIRED)
endif()
if(TARGET stampede)
  set(STAMPEDE_PROGRAM stampede)
else()
  find_program(STAMPEDE_PROGRAM stampede REQUIRED)
endif()

add_custom_command(OUTPUT sheep.h5 DEPENDS sheep.fll ${STAMPEDE_PROGRAM} VERBATIM
  COMMAND ${STAMPEDE_PROGRAM} export ${PROJECT_SOURCE_DIR}/sheep.fll -o sheep.h5)
add_custom_target(sheep ALL DEPENDS sheep.h5)

add_library(pasture_game STATIC world.c flock.c)
target_link_libraries(pasture_game PUBLIC stampede::runtime $<TARGET_NAME_IF_EXISTS:stampede_options>
  $<$<NOT:$<BOOL:${MSVC}>>:m>)

add_executable(pasture-headless headless.c)
target_link_libraries(pasture-headless PRIVATE pasture_game)

find_package(SDL2 2.0.18 QUIET)
if(TARGET SDL2::SDL2)
  add_executable(pasture window.c draw.c)
  target_link_libraries(pasture PRIVATE pasture_game $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2)
  add_dependencies(pasture sheep)
else()
  message(STATUS "SDL 2.0.18 or later was not found, so the example game has no window.")
endif()
