# Toolchain for WebAssembly without threads.
include(${CMAKE_CURRENT_LIST_DIR}/node.cmake)

string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -sINITIAL_MEMORY=64MB -sALLOW_MEMORY_GROWTH")
