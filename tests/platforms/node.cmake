# What the toolchains for WebAssembly share: the tests run in Node.
include(${CMAKE_CURRENT_LIST_DIR}/../../.cmake/emscripten.cmake)

# Tests use the real files, catch exceptions, and end with their status.
set(CMAKE_CXX_FLAGS_INIT "-fexceptions")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-sNODERAWFS -sEXIT_RUNTIME -sTOTAL_STACK=8MB")
# Optimising again when linking takes longer than all the tests do.
set(CMAKE_EXE_LINKER_FLAGS_RELEASE_INIT -O0)
