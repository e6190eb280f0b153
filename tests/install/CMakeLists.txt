# A user's project: links each of the installed libraries through find_package.

cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C)
find_package(gnomon 0.1 REQUIRED)

function(link_both_ways library source)
    foreach(name ${library} ${library}-static)
        add_executable(${name} ${source})
        target_link_libraries(${name} PRIVATE gnomon::${name})
    endforeach()
endfunction()

link_both_ways(gnomon ../../examples/embed.c)
link_both_ways(gnomon-tools count_triangles.c)
if(TARGET gnomon::gnomon-gl)
    link_both_ways(gnomon-gl ask_device.c)
endif()
