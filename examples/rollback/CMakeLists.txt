include(../common/example.cmake)

freyr_add_example(rollback SOURCES main.c game.c LIBRARIES example_common)
freyr_test_example(rollback ARGS --frames 90 THREADS 1 2 3 8
    MATCH "went back [1-9].*went back [1-9].*agree on all 90 frames..${FREYR_HASH_PATTERN}$")
