# libgnomon-gl: the GPU device. It links libepoxy, which opens OpenGL and EGL only when used.

option(GNOMON_WITH_GL "Use libepoxy-dev, if it is installed" ${GNOMON_OPTIONAL})
find_path(GNOMON_EPOXY_INCLUDE epoxy/egl.h)
find_library(GNOMON_EPOXY_LIBRARY epoxy)
mark_as_advanced(GNOMON_EPOXY_INCLUDE GNOMON_EPOXY_LIBRARY)
if(NOT (GNOMON_WITH_GL AND GNOMON_EPOXY_INCLUDE AND GNOMON_EPOXY_LIBRARY))
    message(STATUS "Building without libepoxy-dev, and so without the GPU device")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
gnomon_objects(gl-objects ${sources})
target_include_directories(gl-objects SYSTEM PRIVATE ${GNOMON_EPOXY_INCLUDE})

# The rows of program.c's table: each shader, and each kernel that they may include.
file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
     shaders/* ${PROJECT_SOURCE_DIR}/src/kernels/*)
list(FILTER texts INCLUDE REGEX "[.](h|glsl|comp|vert|frag)$")
list(FILTER texts EXCLUDE REGEX "prelude_c.h")
set(rows "")
foreach(text ${texts})
    gnomon_embed(gl-objects ${PROJECT_SOURCE_DIR}/src/${text})
    string(APPEND rows "{\"${text}\", (const char[]){\n#include \"src/${text}.inc\"\n}},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/gl_sources.inc CONTENT "${rows}")

gnomon_library(gnomon-gl gl-objects)
set(libraries ${GNOMON_EPOXY_LIBRARY} ${CMAKE_DL_LIBS} Threads::Threads m)
target_link_libraries(gnomon-gl PUBLIC gnomon PRIVATE ${libraries})
target_link_libraries(gnomon-gl-static PUBLIC gnomon-static PRIVATE ${libraries})
