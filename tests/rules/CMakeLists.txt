# One executable for each area: frames.c becomes rules_frames.
file(GLOB areas CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS areas)
    get_filename_component(area ${source} NAME_WE)
    freyr_add_test(rules_${area} SOURCES ${source})
endforeach()

# It forges a save to reach the last use of an entity slot.
target_link_libraries(rules_limits PRIVATE saves_support)
