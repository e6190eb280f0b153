# libgnomon-tools: models, jobs and file formats. Every dependency is optional: GN_HAVE_<NAME> is 1
# or 0, and a build without one names the package to install when a file needs it.

set(GNOMON_TOOLS_LIBRARIES "")
set(GNOMON_TOOLS_INCLUDES "")
set(GNOMON_TOOLS_DEFINES "")

# gnomon_optional(<NAME> <Debian package> <header> <library> [header folders]...). Plain paths, not
# imported targets, so that users of the static library need no other package's CMake files.
macro(gnomon_optional name package header library)
    option(GNOMON_WITH_${name} "Use ${package}, if it is installed" ON)
    find_path(GNOMON_${name}_INCLUDE ${header} PATH_SUFFIXES ${ARGN})
    find_library(GNOMON_${name}_LIBRARY ${library})
    mark_as_advanced(GNOMON_${name}_INCLUDE GNOMON_${name}_LIBRARY)
    if(GNOMON_WITH_${name} AND GNOMON_${name}_INCLUDE AND GNOMON_${name}_LIBRARY)
        set(GNOMON_HAVE_${name} 1)
        list(APPEND GNOMON_TOOLS_INCLUDES ${GNOMON_${name}_INCLUDE})
        list(APPEND GNOMON_TOOLS_LIBRARIES ${GNOMON_${name}_LIBRARY})
    else()
        set(GNOMON_HAVE_${name} 0)
        message(STATUS "Building without ${package}")
    endif()
    list(APPEND GNOMON_TOOLS_DEFINES GN_HAVE_${name}=${GNOMON_HAVE_${name}})
endmacro()

gnomon_optional(JANSSON libjansson-dev jansson.h jansson)
gnomon_optional(MESHOPT libmeshoptimizer-dev meshoptimizer.h meshoptimizer)
gnomon_optional(PNG libpng-dev png.h png)
gnomon_optional(JPEG libjpeg-dev jpeglib.h jpeg)
gnomon_optional(WEBP libwebp-dev webp/decode.h webp)
gnomon_optional(OPENEXR libopenexr-dev openexr.h OpenEXRCore OpenEXR)
gnomon_optional(ZLIB zlib1g-dev zlib.h z)

file(GLOB_RECURSE tools_sources CONFIGURE_DEPENDS src/model/*.c src/jobs/*.c src/formats/*.c)
gnomon_objects(tools-objects ${tools_sources})
target_include_directories(tools-objects SYSTEM PRIVATE ${GNOMON_TOOLS_INCLUDES})
target_compile_definitions(tools-objects PRIVATE ${GNOMON_TOOLS_DEFINES})

gnomon_library(gnomon-tools tools-objects)
target_link_libraries(gnomon-tools PUBLIC gnomon PRIVATE ${GNOMON_TOOLS_LIBRARIES} m)
target_link_libraries(gnomon-tools-static PUBLIC gnomon-static PRIVATE ${GNOMON_TOOLS_LIBRARIES})

# For tests, which need to know what this build can read and write.
add_library(tools-features INTERFACE)
target_include_directories(tools-features SYSTEM INTERFACE ${GNOMON_TOOLS_INCLUDES})
target_compile_definitions(tools-features INTERFACE ${GNOMON_TOOLS_DEFINES})
