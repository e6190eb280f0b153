# Programs that open a window, on a virtual X server.

foreach(program Xvfb xdotool xclip)
    find_program(GNOMON_${program} ${program})
    if(NOT GNOMON_${program} OR NOT GNOMON_HAVE_GLFW OR NOT GNOMON_HAVE_CAIRO)
        message(STATUS "Windows are not tested: install xvfb, xdotool and xclip to do that")
        return()
    endif()
endforeach()

add_library(desktop STATIC desktop.c)
target_link_libraries(desktop PUBLIC cli-helpers)

function(gnomon_window_test name)
    add_executable(windows_${name} test_${name}.c)
    target_link_libraries(windows_${name} PRIVATE desktop)
    target_compile_definitions(windows_${name} PRIVATE ${ARGN})
    add_test(NAME windows_${name} COMMAND windows_${name})
    # The driver and fontconfig keep memory until the end.
    set_tests_properties(windows_${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endfunction()

gnomon_window_test(viewer GNOMON_COMMAND="$<TARGET_FILE:gnomon-cli>"
                   HAS_GPU_DEVICE=$<TARGET_EXISTS:gnomon-gl>)

if(TARGET example-engine)
    gnomon_window_test(examples MASK="$<TARGET_FILE:example-mask>"
                       OWN_CASTERS="$<TARGET_FILE:example-own-casters>"
                       BOUND_MAPS="$<TARGET_FILE:example-bound-maps>")
    target_sources(windows_examples PRIVATE ${PROJECT_SOURCE_DIR}/examples/opengl/yard.c)
    add_dependencies(windows_examples example-mask example-own-casters example-bound-maps)
endif()
