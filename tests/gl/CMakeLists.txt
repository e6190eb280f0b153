# The GPU device, on whatever OpenGL the machine has: Mesa's llvmpipe will do.

# The CPU's own test programs are compiled again, each as a function of gl_cases.
set(programs techniques/acne techniques/awkward techniques/leaks techniques/outlines
    techniques/map_bias techniques/map_fitting techniques/map_use techniques/volume
    techniques/planar techniques/deep cpu/extremes cpu/heights
    cpu/random_scenes cpu/soft scene/cutouts scene/depth_images scene/edits)
if(GNOMON_SANITIZE)
    set(programs scene/cutouts)
endif()
add_executable(gl_cases test_cases.c)
set(rows "")
foreach(program ${programs})
    cmake_path(GET program FILENAME name)
    string(REPLACE "/" "/test_" file ${program})
    add_library(gl-${name} OBJECT ../${file}.c)
    target_link_libraries(gl-${name} PRIVATE test-support)
    target_compile_definitions(gl-${name} PRIVATE main=cases_${name}
        test_run_on_every_tier=test_run_on_gpu _cmocka_run_group_tests=test_run_group_on_gpu)
    target_compile_options(gl-${name} PRIVATE -Wno-missing-prototypes)
    set_target_properties(gl-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(gl_cases PRIVATE gl-${name})
    string(APPEND rows "PROGRAM(${name})\n")
endforeach()
file(CONFIGURE OUTPUT programs.inc CONTENT "${rows}")
target_include_directories(gl_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gl_cases PRIVATE techniques-helpers cpu-helpers gnomon-gl-static)

add_executable(gl_device test_device.c agree.c)
add_executable(gl_embed test_embed.c agree.c)
target_link_libraries(gl_device PRIVATE gnomon-gl-static test-support)
target_link_libraries(gl_embed PRIVATE gnomon-gl-static test-support ${GNOMON_EPOXY_LIBRARY})
target_include_directories(gl_embed SYSTEM PRIVATE ${GNOMON_EPOXY_INCLUDE})

set(names gl_device gl_embed)
if(GNOMON_TOOLS)
    add_executable(gl_command test_command.c)
    target_link_libraries(gl_command PRIVATE cli-helpers)
    list(APPEND names gl_command)
endif()
foreach(name ${names})
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# With no names it runs all its programs, which takes a software renderer twice as long.
add_test(NAME gl_cases COMMAND gl_cases acne awkward leaks outlines map_fitting volume planar deep
                               heights cutouts edits)

# The second time, Mesa offers no more than OpenGL 4.3 and hides that it is software, which takes
# the library down the paths for old drivers and for hardware.
if(NOT GNOMON_SANITIZE)
    add_test(NAME gl_embed_strictly COMMAND ${CMAKE_COMMAND} -E env MESA_GL_VERSION_OVERRIDE=4.3
             MESA_EXTENSION_OVERRIDE=-GL_ARB_clip_control force_gl_renderer=Strict
             $<TARGET_FILE:gl_embed> *state*)
    list(APPEND names gl_embed_strictly)
endif()

# Views are so small that a software renderer's threads would only wait for each other. The driver
# keeps memory until the end, so leaks are left to a test's own allocator.
foreach(name ${names} gl_cases)
    set_property(TEST ${name} PROPERTY ENVIRONMENT LP_NUM_THREADS=0
                 ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0:quarantine_size_mb=16
                 MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR})
    set_property(TEST ${name} PROPERTY COST 50) # they are long, and so start early
endforeach()

if(GNOMON_GLSLANG AND NOT GNOMON_SANITIZE)
    add_test(NAME gl_shaders COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/validate.sh ${GNOMON_GLSLANG}
                                     ${PROJECT_SOURCE_DIR}/src)
endif()
