# What find_package(freyr) provides: freyr::freyr, freyr::plugin and freyr_export_symbols.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/freyr-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/plugins.cmake)
