# cmake -DCOMPILER=<gcc or clang> -DOBJECT=<scratch file> -P vectorises.cmake
#
# Compiles user_loop.c, and looks for each marked loop in the compiler's optimisation report.
cmake_minimum_required(VERSION 3.20)

set(source ${CMAKE_CURRENT_LIST_DIR}/user_loop.c)
execute_process(COMMAND ${COMPILER} --version OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
if(version MATCHES "clang")
    set(report_flag -Rpass=loop-vectorize)
else()
    set(report_flag -fopt-info-vec-optimized)
endif()
execute_process(
    COMMAND ${COMPILER} -std=c11 -O3 ${report_flag} -I${CMAKE_CURRENT_LIST_DIR}/../../include
            -c ${source} -o ${OBJECT}
    ERROR_VARIABLE report RESULT_VARIABLE failed)
message("${report}")
if(failed)
    message(FATAL_ERROR "${COMPILER} could not compile ${source}")
endif()

# One list item for each line; the characters that mean something in a list go first.
file(READ ${source} text)
string(REGEX REPLACE "[][;]" "" text "${text}")
string(REPLACE "\n" ";" lines "${text}")
set(number 0)
set(marked 0)
foreach(line IN LISTS lines)
    math(EXPR number "${number} + 1")
    if(line MATCHES "must vectorise")
        math(EXPR marked "${marked} + 1")
        if(NOT report MATCHES "user_loop.c:${number}:[^\n]*(loop vectorized|vectorized loop)")
            message(FATAL_ERROR "${COMPILER} did not vectorise the loop on line ${number}")
        endif()
    endif()
endforeach()
if(marked EQUAL 0)
    message(FATAL_ERROR "${source} has no marked loop")
endif()
