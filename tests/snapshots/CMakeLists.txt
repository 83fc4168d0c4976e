foreach(topic compare failures fields hash owning print random restore retired watchers)
    freyr_add_test(test_snapshots_${topic} SOURCES ${topic}.c sample.c)
endforeach()

# This one uses the library's own headers, so it is compiled as the library is.
target_include_directories(test_snapshots_retired PRIVATE
    $<TARGET_PROPERTY:freyr,INCLUDE_DIRECTORIES>)
target_compile_definitions(test_snapshots_retired PRIVATE
    $<TARGET_PROPERTY:freyr,COMPILE_DEFINITIONS>)
