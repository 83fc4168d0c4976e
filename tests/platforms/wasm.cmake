# Toolchain for WebAssembly with threads.
include(${CMAKE_CURRENT_LIST_DIR}/node.cmake)

set(CMAKE_C_FLAGS_INIT -pthread)
string(APPEND CMAKE_CXX_FLAGS_INIT " -pthread")
# A thread starts only once the main one is idle, so `main` runs on another.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -sPROXY_TO_PTHREAD")
# The memory is fixed, as a `memset` can trap in memory that another thread has just grown.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -sINITIAL_MEMORY=1536MB -sABORTING_MALLOC=0")
