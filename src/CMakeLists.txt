# libgnomon. Sources in a `lanes` folder are compiled once for each vector tier.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c scene/*.c device/*.c cpu/*.c techniques/*.c)
set(lane_sources ${sources})
list(FILTER lane_sources INCLUDE REGEX "/cpu/lanes/")
list(FILTER sources EXCLUDE REGEX "/cpu/lanes/")

gnomon_objects(core-objects ${sources})
file(GLOB glsl_sources CONFIGURE_DEPENDS techniques/map/glsl/*.glsl techniques/map/glsl/*.txt
                                          kernels/prelude.glsl kernels/map/*)
gnomon_embed(core-objects ${glsl_sources})
set_source_files_properties(base/context.c cpu/cpu.c
                            PROPERTIES COMPILE_DEFINITIONS "${GNOMON_TIER_DEFINES}")
set(objects core-objects)
foreach(tier ${GNOMON_TIERS})
    gnomon_objects(${tier}-objects ${lane_sources})
    target_compile_options(${tier}-objects PRIVATE ${GNOMON_FLAGS_${tier}})
    target_compile_definitions(${tier}-objects PRIVATE GN_TIER=${tier})
    list(APPEND objects ${tier}-objects)
    if(GNOMON_FUZZ) # no parser runs them, so they need only build quickly
        target_compile_options(${tier}-objects PRIVATE -O0 -g0 -fno-sanitize=all)
    endif()
    if(NOT tier STREQUAL baseline) # the same source again, which linters need not read
        set_target_properties(${tier}-objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
endforeach()

gnomon_library(gnomon ${objects})
target_link_libraries(gnomon PRIVATE Threads::Threads m)
target_link_libraries(gnomon-static PUBLIC Threads::Threads m)
if(MINGW) # the DLL holds the compiler's own libraries, and so needs only those of Windows
    target_link_options(gnomon PRIVATE -static)
endif()
