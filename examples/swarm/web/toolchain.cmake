# Emscripten, for a game with threads in a browser.
include(${CMAKE_CURRENT_LIST_DIR}/../../../.cmake/emscripten.cmake)

set(CMAKE_C_FLAGS_INIT "-pthread -msimd128")
# The page's thread must never wait, so `main` runs on another.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-sPROXY_TO_PTHREAD -sEXIT_RUNTIME -sTOTAL_STACK=1MB")
# Memory that threads share must not grow. Once it is full, `malloc` returns NULL.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -sINITIAL_MEMORY=1536MB -sABORTING_MALLOC=0")
