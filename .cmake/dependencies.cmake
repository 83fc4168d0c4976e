# freyr_require(<key> <title> HEADER <file> [LIBRARY <name>] PACKAGES <text> [OTHERWISE <text>])
#
# Sets FREYR_<key>_INCLUDE_DIR and FREYR_<key>_LIBRARY, or stops with the package to install.
# pkg-config is avoided on purpose: ck.pc adds -D__x86_64__, which breaks ARM cross-builds.
function(freyr_require key title)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "HEADER;LIBRARY;PACKAGES;OTHERWISE" "")
    find_path(FREYR_${key}_INCLUDE_DIR ${arg_HEADER} DOC "Folder that holds ${arg_HEADER}")
    if(arg_LIBRARY)
        find_library(FREYR_${key}_LIBRARY ${arg_LIBRARY} DOC "The ${title} library")
    endif()
    if(NOT FREYR_${key}_INCLUDE_DIR OR (arg_LIBRARY AND NOT FREYR_${key}_LIBRARY))
        message(FATAL_ERROR
            "Freyr needs ${title} (${arg_HEADER}), which was not found. Install its package:\n"
            "  ${arg_PACKAGES}\n"
            "If it is in an unusual place, add that prefix to CMAKE_PREFIX_PATH. ${arg_OTHERWISE}")
    endif()
endfunction()
