# Three ways to put Gnomon's shadows in an OpenGL engine. They build against an installed Gnomon, or
# as a part of Gnomon's own build.

cmake_minimum_required(VERSION 3.21)
project(gnomon-opengl-examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
    find_package(gnomon REQUIRED)
endif()
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(WINDOWING QUIET IMPORTED_TARGET glfw3 epoxy)
endif()
if(NOT WINDOWING_FOUND OR NOT TARGET gnomon::gnomon-gl)
    message(STATUS "The OpenGL examples are left out: they need libglfw3-dev and libepoxy-dev")
    return()
endif()

add_library(example-engine STATIC engine.c yard.c)
target_link_libraries(example-engine PUBLIC gnomon::gnomon PkgConfig::WINDOWING m)

add_executable(example-mask mask.c)
add_executable(example-own-casters own_casters.c)
add_executable(example-bound-maps bound_maps.c)
target_link_libraries(example-mask PRIVATE example-engine gnomon::gnomon-gl)
target_link_libraries(example-own-casters PRIVATE example-engine)
target_link_libraries(example-bound-maps PRIVATE example-engine gnomon::gnomon-gl)
