# freyr_add_example(<name> SOURCES <file>... [LIBRARIES <library>...])
#
# Builds examples/<name> in the build tree's examples/<folder>, as target <name>.
function(freyr_add_example name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE freyr::freyr ${arg_LIBRARIES})
endfunction()

freyr_add_folders()
