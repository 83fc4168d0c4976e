# freyr_add_example(<name> SOURCES <file>... [LIBRARIES <library>...])
#
# Builds the executable <name>. examples/run builds <name>_all, on which an example can hang what
# must be built after it, such as its plugins.
function(freyr_add_example name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE freyr::freyr ${arg_LIBRARIES})
    add_custom_target(${name}_all DEPENDS ${name})
endfunction()

freyr_add_folders()
