# The fuzz targets: always as a test that replays their inputs, and with libFuzzer for ./run here.
add_library(fuzz_targets STATIC harness.c sealed.c stored.c targets.c)
target_link_libraries(fuzz_targets PUBLIC host_breeder host_mine)
target_compile_definitions(fuzz_targets PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_options(fuzz_targets INTERFACE LINKER:--wrap=path_join)

add_executable(fuzz-replay replay.c)
target_link_libraries(fuzz-replay PRIVATE fuzz_targets test_support)
add_test(NAME fuzz-replay COMMAND fuzz-replay)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
