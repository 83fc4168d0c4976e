# Fails unless PROGRAM succeeds and prints just the lines that SOURCE's opening comment indents.
execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS ${SOURCE} stated REGEX "^ \\*   ")
list(TRANSFORM stated REPLACE "^ \\*   (.*)" "\\1\n")
string(JOIN "" stated ${stated})
if(stated STREQUAL "" OR NOT printed STREQUAL stated)
    message(FATAL_ERROR "It printed:\n${printed}but its source says:\n${stated}")
endif()
