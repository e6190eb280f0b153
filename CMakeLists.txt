cmake_minimum_required(VERSION 3.21)
project(gnomon VERSION 0.1.0 LANGUAGES C DESCRIPTION "Shadows by every classic technique")

option(GNOMON_TOOLS "Build libgnomon-tools and the gnomon command" ON)
option(GNOMON_TESTS "Build the tests, if cmocka is installed" ${PROJECT_IS_TOP_LEVEL})
option(GNOMON_BENCH "Build the benchmarks" OFF)
option(GNOMON_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig)

add_subdirectory(src)
if(GNOMON_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
