include(../common/example.cmake)

if(EMSCRIPTEN)
    set(window web/window.c)
else()
    find_package(SDL2 CONFIG QUIET)
    if(NOT TARGET SDL2::SDL2)
        message(STATUS "SDL2 was not found, so the swarm example will not be built")
        return()
    endif()
    set(window window.c)
    set(sdl SDL2::SDL2)
endif()

freyr_add_example(swarm
    SOURCES main.c keyboard.c ${window}
        game/combat.c game/enemies.c game/game.c game/grid.c game/history.c game/motion.c
        game/queens.c game/ship.c
        view/canvas.c view/font.c view/glow.c view/hud.c view/overlay.c view/scene.c
    LIBRARIES example_explore ${sdl})
target_include_directories(swarm PRIVATE .)
target_compile_options(swarm PRIVATE -fno-math-errno) # makes sqrtf one instruction

if(EMSCRIPTEN)
    set(page ${CMAKE_CURRENT_SOURCE_DIR}/web)
    target_link_options(swarm PRIVATE "SHELL:--js-library \"${page}/window.js\"")
    set_target_properties(swarm PROPERTIES LINK_DEPENDS ${page}/window.js)
    configure_file(${page}/index.html . COPYONLY)
endif()

if(NOT FREYR_BUILD_TESTS)
    return()
endif()
set(small_game --headless --enemies 2000)
set(scored "^Score [1-9].*[^0-9a-f]${FREYR_HASH_PATTERN}$")

# The script rewinds at frame 90.
freyr_test_example(swarm CHECKED ARGS ${small_game} --frames 120 THREADS 1 2 8 MATCH ${scored})
if(NOT FREYR_SANITIZE AND NOT FREYR_COVERAGE AND NOT CMAKE_CROSSCOMPILING)
    freyr_test_example(swarm CASE full_size ARGS --headless --frames 40 THREADS 1 3 MATCH ${scored})
endif()

# A game resumed from a save goes on as if it had never stopped.
freyr_test_example(swarm CASE save ARGS ${small_game} --frames 42 --save test.sav
    MATCH "at step 42" WRITES test.sav)
freyr_test_example(swarm CASE resume CHECKED ARGS --headless --load test.sav --frames 42
    SAME_AS ${small_game} --frames 84 MATCH "at step 84")
set_tests_properties(example_swarm_save PROPERTIES FIXTURES_SETUP swarm_save)
set_tests_properties(example_swarm_resume PROPERTIES FIXTURES_REQUIRED swarm_save)
freyr_test_example(swarm CASE missing_save ARGS ${small_game} --load missing.sav
    STATUS 1 MATCH "missing.sav")

if(EMSCRIPTEN)
    return()
endif()

# Drawing and profiling leave the world alone.
freyr_test_example(swarm CASE files CHECKED
    ARGS ${small_game} --frames 3 --screenshot test.bmp --trace test.json
    SAME_AS ${small_game} --frames 3 MATCH "at step 3" WRITES test.bmp test.json)

if(TARGET freyr::explorer)
    freyr_test_example(swarm CASE explore ARGS --explore ${small_game} --frames 3
        SAME_AS ${small_game} --frames 3 MATCH "^(http://127.0.0.1:[0-9]+/[0-9a-f]+/.)?Score")
    freyr_test_example(swarm CASE address ARGS ${small_game} --frames 1 --explore 0
        MATCH "^http://127.0.0.1:[0-9]+/[0-9a-f]+/.Score")
endif()

freyr_test_example(swarm CASE window ARGS --enemies 2000 --frames 3 MATCH "3 frames")
set_tests_properties(example_swarm_window PROPERTIES ENVIRONMENT SDL_VIDEODRIVER=dummy)
