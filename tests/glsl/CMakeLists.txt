# The shaders that the library prints.

add_executable(glsl_text test_text.c)
target_link_libraries(glsl_text PRIVATE test-support)
add_test(NAME glsl_text COMMAND glsl_text)
if(GNOMON_GLSLANG)
    target_compile_definitions(glsl_text PRIVATE GLSLANG="${GNOMON_GLSLANG}")
endif()

if(TARGET gnomon-gl)
    add_executable(glsl_run test_run.c)
    target_link_libraries(glsl_run PRIVATE techniques-helpers ${GNOMON_EPOXY_LIBRARY})
    target_include_directories(glsl_run SYSTEM PRIVATE ${GNOMON_EPOXY_INCLUDE})
    add_test(NAME glsl_run COMMAND glsl_run)
    # The driver keeps memory until the end. The test's context counts the library's own.
    set_tests_properties(glsl_run PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
else()
    message(STATUS "The printed shaders are not run: install libepoxy-dev to test that")
endif()
