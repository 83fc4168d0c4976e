foreach(topic compare failures fields hash owning print random restore watchers)
    freyr_add_test(test_snapshots_${topic} SOURCES ${topic}.c sample.c)
endforeach()
