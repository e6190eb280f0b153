# How every target of the project is compiled.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    -Wall -Wextra -Wshadow -Wvla $<$<BOOL:${GNOMON_WERROR}>:-Werror>
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    # Watertight edges, and equal results on every tier, need each product rounded as written.
    -ffp-contract=off -fno-math-errno -fno-trapping-math
    $<$<COMPILE_LANG_AND_ID:C,Clang>:-flax-vector-conversions=none>)
if(GNOMON_SANITIZE)
    add_compile_options(-fsanitize=${GNOMON_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${GNOMON_SANITIZE})
endif()
if(GNOMON_FUZZ)
    # Loops over empty arrays add 0 to NULL, which clang alone reports and no compiler exploits.
    add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
    add_link_options(-fsanitize=fuzzer-no-link)
endif()

# The vector tiers, and the flags that each is compiled with.
set(GNOMON_TIERS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    foreach(tier avx2 avx512)
        string(TOUPPER ${tier} name)
        option(GNOMON_${name} "Build the ${tier} tier" ON)
        if(GNOMON_${name})
            list(APPEND GNOMON_TIERS ${tier})
            list(APPEND GNOMON_TIER_DEFINES GN_HAVE_${name})
        endif()
    endforeach()
    set(GNOMON_FLAGS_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
    if(CMAKE_C_COMPILER_ID STREQUAL GNU) # interleaves long chains of vector arithmetic, as clang does
        list(APPEND GNOMON_FLAGS_avx2 -fschedule-insns -fsched-pressure)
    endif()
    set(GNOMON_FLAGS_avx512 ${GNOMON_FLAGS_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
endif()
if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # GCC spills wide vectors with aligned moves, but on Windows cannot align the stack for them
    # (GCC bug 54412). The assembler, from binutils 2.38 on, turns those into unaligned ones.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
endif()

# gnomon_objects(<name> <sources>...): objects that see the library's private headers.
function(gnomon_objects name)
    add_library(${name} OBJECT ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${name} PRIVATE $<$<BOOL:${WIN32}>:GN_BUILDING_LIBRARY>)
endfunction()

# Raised by each release that changes the layout of a public struct.
set(GNOMON_ABI 2)

# gnomon_library(<name> <object libraries>...): <name> shared and <name>-static, from one compile.
function(gnomon_library name)
    list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
    add_library(${name} SHARED ${objects})
    add_library(${name}-static STATIC ${objects})
    set_target_properties(${name} PROPERTIES SOVERSION ${GNOMON_ABI})
    set_target_properties(${name}-static PROPERTIES OUTPUT_NAME ${name})
    foreach(target ${name} ${name}-static)
        add_library(gnomon::${target} ALIAS ${target})
        target_include_directories(${target} INTERFACE
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    endforeach()
endfunction()

# gnomon_embed(<target> <files>...): lets the target's sources hold each file's bytes and a final 0.
# This happens while configuring, so that linters need no build. A file goes by its path:
#
#     static const char maths[] = {
#     #include "src/kernels/maths.h.inc"
#     };
function(gnomon_embed target)
    set(folder ${PROJECT_BINARY_DIR}/embedded)
    foreach(file ${ARGN})
        cmake_path(ABSOLUTE_PATH file)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
        file(READ ${file} bytes HEX)
        string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
        string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
        file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "${bytes}0\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
