# One executable for each area: clones.c becomes features_clones.
file(GLOB areas CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS areas)
    get_filename_component(area ${source} NAME_WE)
    freyr_add_test(features_${area} SOURCES ${source})
endforeach()
