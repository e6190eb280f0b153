# Builds embed.c against an installed Gnomon, or as a part of Gnomon's own build.

cmake_minimum_required(VERSION 3.21)
project(embed LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
    find_package(gnomon REQUIRED)
endif()

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE gnomon::gnomon)
