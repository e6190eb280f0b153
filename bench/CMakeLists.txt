# Each folder but harness/, embree/ and gl/ is one program, which times a technique against a peer.

if(NOT TARGET gnomon-tools)
    message(FATAL_ERROR "The benchmarks read their scenes through gnomon-tools: set GNOMON_TOOLS")
endif()

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_library(bench-harness STATIC ${sources})
target_include_directories(bench-harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench-harness PUBLIC gnomon-tools gnomon m)

add_custom_target(benchmarks)

# gnomon_benchmark(<folder> <libraries>...): the program bench-<folder>.
function(gnomon_benchmark folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_executable(bench-${folder} ${sources})
    target_link_libraries(bench-${folder} PRIVATE bench-harness ${ARGN})
    add_dependencies(benchmarks bench-${folder})
endfunction()

if(TARGET gnomon-python) # bench-python is a script, which loads this module
    configure_file(python/run.sh.in ${PROJECT_BINARY_DIR}/bench-python @ONLY)
    add_library(python-direct MODULE python/direct.c)
    target_link_libraries(python-direct PRIVATE gnomon-tools-static)
    add_dependencies(benchmarks python-direct gnomon-python)
endif()

# bench-wide is a script too, which needs NumPy and times whole processes.
find_program(WIDE_PYTHON python3 HINTS /usr/bin)
if(WIDE_PYTHON)
    configure_file(wide/run.sh.in ${PROJECT_BINARY_DIR}/bench-wide @ONLY)
    add_executable(wide-client wide/client.c)
    target_link_libraries(wide-client PRIVATE gnomon)
    add_dependencies(benchmarks wide-client gnomon-cli)
endif()

gnomon_benchmark(advise)
gnomon_benchmark(deep)

find_package(embree 4 CONFIG QUIET)
if(embree_FOUND)
    add_library(bench-embree STATIC embree/peer.c embree/trace.c embree/triangulate.c)
    target_link_libraries(bench-embree PUBLIC bench-harness embree)
    # Embree is linked before the tools, so that its own, newer C++ library is the one loaded.
    target_link_options(bench-embree INTERFACE LINKER:--push-state,--no-as-needed
                        $<TARGET_FILE:embree> LINKER:--pop-state)
    gnomon_benchmark(ray bench-embree)
    gnomon_benchmark(awkward bench-embree)
    gnomon_benchmark(motion bench-embree)
    gnomon_benchmark(strands bench-embree)
    gnomon_benchmark(grids bench-embree)
    gnomon_benchmark(bake bench-embree)
    gnomon_benchmark(sun bench-embree)
    target_compile_definitions(bench-sun PRIVATE GNOMON_COMMAND="$<TARGET_FILE:gnomon-cli>"
                               GRASS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/sun/grass.sh")
    add_dependencies(bench-sun gnomon-cli)
    gnomon_benchmark(sky bench-embree)
    # Lets the compiler vectorise the code that sets up Embree's packets.
    set_source_files_properties(embree/trace.c motion/peer.c
                                PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
else()
    message(STATUS "The benchmarks against Embree are left out: `make bench` fetches Embree 4, or set embree_ROOT")
endif()

if(PKG_CONFIG_FOUND)
    pkg_check_modules(EPOXY IMPORTED_TARGET epoxy)
endif()
if(NOT EPOXY_FOUND)
    message(STATUS "The benchmarks against llvmpipe are left out: install libepoxy-dev")
    return()
endif()
add_library(llvmpipe-harness STATIC gl/gl.c)
target_link_libraries(llvmpipe-harness PUBLIC bench-harness PkgConfig::EPOXY)
gnomon_benchmark(classic llvmpipe-harness)
gnomon_benchmark(volume llvmpipe-harness)
gnomon_benchmark(map llvmpipe-harness)
if(TARGET gnomon-gl)
    gnomon_benchmark(gpu llvmpipe-harness gnomon-gl)
    target_sources(bench-gpu PRIVATE map/peer.c map/shaders.c)
    gnomon_embed(bench-gpu gpu/rays.comp)
endif()
