include(../common/example.cmake)

freyr_add_example(quickstart SOURCES main.c)
freyr_test_example(quickstart)
