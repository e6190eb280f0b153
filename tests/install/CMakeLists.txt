# A user's project: links each of the installed libraries through find_package.

cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C)
find_package(gnomon 0.1 REQUIRED)

foreach(suffix "" -static)
    add_executable(embed${suffix} ../../examples/embed.c)
    target_link_libraries(embed${suffix} PRIVATE gnomon::gnomon${suffix})
    add_executable(count${suffix} count_triangles.c)
    target_link_libraries(count${suffix} PRIVATE gnomon::gnomon-tools${suffix})
endforeach()
