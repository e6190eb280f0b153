# libgnomon-tools: models, jobs and file formats. Every dependency is optional: GN_HAVE_<NAME> is 1
# or 0, and a build without one names the package to install when a file needs it.

set(GNOMON_TOOLS_LIBRARIES "")
set(GNOMON_TOOLS_INCLUDES "")
set(GNOMON_TOOLS_DEFINES "")
set(GNOMON_OPENED_LIBRARIES "")

# gnomon_optional(<NAME> <Debian package> <header> <library> [header folders]...). Plain paths, not
# imported targets, so that users of the static library need no other package's CMake files.
macro(gnomon_optional name package header library)
    option(GNOMON_WITH_${name} "Use ${package}, if it is installed" ${GNOMON_OPTIONAL})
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

gnomon_optional(MESHOPT libmeshoptimizer-dev meshoptimizer.h meshoptimizer)
gnomon_optional(PNG libpng-dev png.h png)
gnomon_optional(JPEG libjpeg-dev jpeglib.h jpeg)
gnomon_optional(WEBPMUX libwebp-dev webp/mux.h webpmux)
gnomon_optional(WEBP libwebp-dev webp/decode.h webp)
gnomon_optional(OPENEXR libopenexr-dev openexr.h OpenEXRCore OpenEXR)
gnomon_optional(ZLIB zlib1g-dev zlib.h z)
gnomon_optional(ERFA liberfa-dev erfa.h erfa)

# gnomon_open_by_name(<NAME>): the library is not linked, but opened as GN_<NAME>_LIBRARY when a file
# needs it. Some take longer to load than most scenes do.
list(APPEND GNOMON_TOOLS_LIBRARIES ${CMAKE_DL_LIBS})
macro(gnomon_open_by_name name)
    if(GNOMON_HAVE_${name})
        list(REMOVE_ITEM GNOMON_TOOLS_LIBRARIES ${GNOMON_${name}_LIBRARY})
        file(REAL_PATH ${GNOMON_${name}_LIBRARY} opened)
        list(APPEND GNOMON_OPENED_LIBRARIES ${opened})
        string(REGEX REPLACE "([.]so[.][0-9]+)[.0-9]*$" "\\1" opened ${opened})
        cmake_path(GET opened PARENT_PATH opened_folder)
        if(opened_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
            cmake_path(GET opened FILENAME opened)
        endif()
        list(APPEND GNOMON_TOOLS_DEFINES GN_${name}_LIBRARY="${opened}")
    endif()
endmacro()

gnomon_optional(ASSIMP libassimp-dev assimp/cimport.h assimp)
gnomon_open_by_name(ASSIMP)
gnomon_optional(LASZIP liblaszip-dev laszip/laszip_api.h laszip)
gnomon_open_by_name(LASZIP)
gnomon_optional(GDAL libgdal-dev gdal.h gdal gdal)
gnomon_open_by_name(GDAL)
gnomon_optional(CAIRO libcairo2-dev cairo.h cairo cairo)
gnomon_open_by_name(CAIRO)
gnomon_optional(GLFW libglfw3-dev GLFW/glfw3.h glfw) # for the command's viewer alone
gnomon_open_by_name(GLFW)

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    set(GNOMON_WITH_JANSSON OFF)
    set(GNOMON_WITH_DRACO OFF)
    set(GNOMON_WITH_OPENVDB OFF)
endif()

# JSON is read by simdjson and written by jansson. GN_HAVE_JANSSON stands for both.
if(DEFINED GNOMON_WITH_JANSSON AND NOT GNOMON_WITH_JANSSON)
    set(GNOMON_WITH_SIMDJSON OFF)
endif()
gnomon_optional(SIMDJSON libsimdjson-dev simdjson.h simdjson)
if(NOT GNOMON_HAVE_SIMDJSON)
    set(GNOMON_WITH_JANSSON OFF)
endif()
gnomon_optional(JANSSON libjansson-dev jansson.h jansson)
gnomon_optional(DRACO libdraco-dev draco/compression/decode.h draco)

# OpenVDB is slower still to load, and has no C interface, so a module links it. Programs find that
# through their run path.
gnomon_optional(OPENVDB libopenvdb-dev openvdb/openvdb.h openvdb)
if(GNOMON_HAVE_OPENVDB)
    enable_language(CXX)
    find_package(TBB CONFIG REQUIRED)
    # Its symbols stay visible: it shares the static data of templates with OpenVDB.
    add_library(gnomon-vdb MODULE src/formats/vdb/send.cpp)
    set_target_properties(gnomon-vdb PROPERTIES CXX_STANDARD 17)
    target_include_directories(gnomon-vdb PRIVATE include src)
    target_include_directories(gnomon-vdb SYSTEM PRIVATE ${GNOMON_OPENVDB_INCLUDE})
    target_compile_options(gnomon-vdb PRIVATE -O1 -g0 -fno-sanitize=all) # templates: build quickly
    target_link_libraries(gnomon-vdb PRIVATE ${GNOMON_OPENVDB_LIBRARY} TBB::tbb)
    list(REMOVE_ITEM GNOMON_TOOLS_LIBRARIES ${GNOMON_OPENVDB_LIBRARY})
    list(APPEND GNOMON_TOOLS_LIBRARIES ${CMAKE_DL_LIBS})
    list(APPEND GNOMON_TOOLS_DEFINES GN_VDB_MODULE="libgnomon-vdb${CMAKE_SHARED_MODULE_SUFFIX}")
    set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})
    if(GNOMON_SANITIZE) # their dlopen sees only the older kind of run path
        add_link_options(LINKER:--disable-new-dtags)
    endif()
endif()

file(GLOB_RECURSE tools_sources CONFIGURE_DEPENDS src/model/*.c src/jobs/*.c src/formats/*.c)
if(NOT GNOMON_HAVE_JANSSON)
    list(FILTER tools_sources EXCLUDE REGEX "/src/formats/(gltf/[^/]*|glb/[^/]*|reader/json.c|geo/cityjson.c|load/scene_file.c)$")
endif()
if(NOT GNOMON_HAVE_GDAL)
    list(FILTER tools_sources EXCLUDE REGEX "/src/formats/gdal/child/[^/]*$")
endif()
if(NOT GNOMON_HAVE_ASSIMP)
    list(FILTER tools_sources EXCLUDE REGEX "/src/formats/assimp/[^/]*$")
endif()
if(NOT GNOMON_HAVE_CAIRO)
    list(FILTER tools_sources EXCLUDE REGEX "/src/formats/image/canvas.c$")
endif()
gnomon_objects(tools-objects ${tools_sources})
file(GLOB page_parts CONFIGURE_DEPENDS src/formats/pages/*)
gnomon_embed(tools-objects ${page_parts})
target_include_directories(tools-objects SYSTEM PRIVATE ${GNOMON_TOOLS_INCLUDES})
target_compile_definitions(tools-objects PRIVATE ${GNOMON_TOOLS_DEFINES})

gnomon_library(gnomon-tools tools-objects)

# gnomon_shim(<name> <source> <header folder>): C++ in the library. It leaves a weak symbol for each
# inline function that it uses. They are made local, so that the static library defines only gn_ names.
macro(gnomon_shim name source headers)
    enable_language(CXX)
    gnomon_objects(${name}-objects ${source})
    set_target_properties(${name}-objects PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
    target_include_directories(${name}-objects SYSTEM PRIVATE ${headers})
    target_compile_options(${name}-objects PRIVATE -fno-lto -fno-rtti
                           $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>) # needs a C++ link
    set(shim ${PROJECT_BINARY_DIR}/${name}-shim.o)
    add_custom_command(OUTPUT ${shim} VERBATIM DEPENDS ${name}-objects $<TARGET_OBJECTS:${name}-objects>
        COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gn_* --remove-section=.group
                $<TARGET_OBJECTS:${name}-objects> ${shim})
    add_custom_target(${name}-shim DEPENDS ${shim})
    foreach(target gnomon-tools gnomon-tools-static)
        target_sources(${target} PRIVATE ${shim})
        add_dependencies(${target} ${name}-shim)
    endforeach()
endmacro()

if(GNOMON_HAVE_JANSSON)
    gnomon_shim(json src/formats/reader/json_tree.cpp ${GNOMON_SIMDJSON_INCLUDE})
endif()
if(GNOMON_HAVE_DRACO)
    gnomon_shim(draco src/formats/gltf/draco.cpp ${GNOMON_DRACO_INCLUDE})
endif()
if(GNOMON_HAVE_JANSSON OR GNOMON_HAVE_DRACO)
    list(APPEND GNOMON_TOOLS_LIBRARIES stdc++)
endif()

target_link_libraries(gnomon-tools PUBLIC gnomon PRIVATE ${GNOMON_TOOLS_LIBRARIES} m)
target_link_libraries(gnomon-tools-static PUBLIC gnomon-static PRIVATE ${GNOMON_TOOLS_LIBRARIES})

# For tests, which need to know what this build can read and write.
add_library(tools-features INTERFACE)
target_include_directories(tools-features SYSTEM INTERFACE ${GNOMON_TOOLS_INCLUDES})
target_compile_definitions(tools-features INTERFACE ${GNOMON_TOOLS_DEFINES})
