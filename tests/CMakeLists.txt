# Each test_*.c is one cmocka program. The folders mirror src/.

find_path(GNOMON_CMOCKA_INCLUDE cmocka.h)
find_library(GNOMON_CMOCKA_LIBRARY cmocka)
if(NOT GNOMON_CMOCKA_INCLUDE OR NOT GNOMON_CMOCKA_LIBRARY)
    message(STATUS "The tests are left out: install libcmocka-dev to build them")
    return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support})
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                               ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test-support PUBLIC gnomon-static ${GNOMON_CMOCKA_LIBRARY})
target_include_directories(test-support SYSTEM PUBLIC ${GNOMON_CMOCKA_INCLUDE})
# Tests spell out only the fields of a struct that matter to them.
target_compile_options(test-support PUBLIC -Wno-missing-field-initializers)

# gnomon_tests(<folder> <libraries>...): a test for each test_*.c, sharing the folder's other files.
function(gnomon_tests folder)
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    file(GLOB programs CONFIGURE_DEPENDS ${folder}/test_*.c)
    list(REMOVE_ITEM helpers ${programs} "")
    set(libraries ${ARGN} test-support)
    if(helpers)
        add_library(${folder}-helpers STATIC ${helpers})
        target_link_libraries(${folder}-helpers PUBLIC ${libraries})
        set(libraries ${folder}-helpers)
    endif()
    foreach(program ${programs})
        get_filename_component(name ${program} NAME_WE)
        string(REPLACE "test_" "${folder}_" name ${name})
        add_executable(${name} ${program})
        target_link_libraries(${name} PRIVATE ${libraries})
        add_test(NAME ${name} COMMAND ${name})
    endforeach()
endfunction()

gnomon_tests(base)
gnomon_tests(scene)
gnomon_tests(cpu)
gnomon_tests(techniques)
gnomon_tests(kernels techniques-helpers)
if(GNOMON_TOOLS)
    gnomon_tests(model gnomon-tools-static)
    gnomon_tests(formats gnomon-tools-static tools-features)
    gnomon_tests(fuzz gnomon-tools-static tools-features)
    target_compile_definitions(fuzz-helpers PUBLIC SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/samples")
    add_library(fuzz-driver OBJECT fuzz/driver/fuzzer.c) # in every build, so that it stays sound
    target_link_libraries(fuzz-driver PUBLIC fuzz-helpers)
    if(GNOMON_FUZZ)
        add_executable(fuzzer)
        target_link_libraries(fuzzer PRIVATE fuzz-driver -fsanitize=fuzzer)
    endif()
    gnomon_tests(jobs gnomon-tools-static)
    gnomon_tests(study gnomon-tools-static tools-features)
    gnomon_tests(whole gnomon-tools-static tools-features)
    gnomon_tests(cli gnomon-tools-static tools-features)
    target_compile_definitions(cli-helpers PRIVATE GNOMON_COMMAND="$<TARGET_FILE:gnomon-cli>")
    add_dependencies(cli-helpers gnomon-cli)
    if(GNOMON_HAVE_ASSIMP)
        target_link_libraries(formats_assimp_models PRIVATE ${GNOMON_ASSIMP_LIBRARY})
    endif()
    if(TARGET gnomon-vdb)
        add_dependencies(formats_volumes gnomon-vdb)
    endif()
endif()

# Each pages/test_*.py opens pages that the command writes. Selenium is in the system's Python.
find_program(GNOMON_CHROMEDRIVER chromedriver)
find_program(GNOMON_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${GNOMON_PYTHON} -c "import selenium" RESULT_VARIABLE lacks_selenium
                ERROR_QUIET)
if(GNOMON_TOOLS AND GNOMON_HAVE_ZLIB AND GNOMON_CHROMEDRIVER AND NOT lacks_selenium)
    file(GLOB scripts CONFIGURE_DEPENDS pages/test_*.py)
    foreach(script ${scripts})
        string(REGEX REPLACE ".*/test_(.*)[.]py" "pages_\\1" name ${script})
        add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env GNOMON=$<TARGET_FILE:gnomon-cli>
                 CHROMEDRIVER=${GNOMON_CHROMEDRIVER} ${GNOMON_PYTHON} -B ${script})
    endforeach()
else()
    message(STATUS "Pages are not tested: install chromium-driver and python3-selenium to do that")
endif()

# The manual's commands read every format, and are slow under sanitizers.
find_program(GNOMON_GDAL_TOOL gdal_rasterize)
if(GNOMON_TOOLS AND GNOMON_PYTHON AND GNOMON_GDAL_TOOL AND TARGET gnomon-gl AND NOT GNOMON_SANITIZE
   AND NOT GNOMON_TOOLS_DEFINES MATCHES "(JANSSON|WEBP|OPENEXR|ASSIMP|GDAL|ERFA|CAIRO)=0")
    add_test(NAME docs_manual COMMAND ${CMAKE_COMMAND} -E env GNOMON=$<TARGET_FILE:gnomon-cli>
             CC=${CMAKE_C_COMPILER} ${GNOMON_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/test_manual.py)

    # The script compiles this for itself. The target lets editors and clang-tidy see it.
    add_library(docs-host OBJECT EXCLUDE_FROM_ALL docs/host.c)
    target_link_libraries(docs-host PRIVATE gnomon)
else()
    message(STATUS "The manual's commands are not run: that needs a full build, and gdal-bin")
endif()

find_program(GNOMON_GLSLANG glslangValidator)
if(GNOMON_GLSLANG)
    foreach(shader opengl.comp webgl.frag)
        add_test(NAME kernels_${shader} COMMAND ${GNOMON_GLSLANG} -l -I${PROJECT_SOURCE_DIR}/src
                                                ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${shader})
    endforeach()
    add_test(NAME kernels_vulkan COMMAND ${GNOMON_GLSLANG} -V -I${PROJECT_SOURCE_DIR}/src
                                         ${CMAKE_CURRENT_SOURCE_DIR}/kernels/opengl.comp -o map.spv)
else()
    message(STATUS "The kernels are not compiled as GLSL: install glslang-tools to test that")
endif()

add_subdirectory(glsl)
if(TARGET gnomon-gl)
    add_subdirectory(gl)
endif()
if(GNOMON_TOOLS)
    add_subdirectory(windows)
endif()

find_path(GNOMON_EMBREE3_INCLUDE embree3/rtcore.h)
find_library(GNOMON_EMBREE3_LIBRARY embree3)
if(GNOMON_EMBREE3_INCLUDE AND GNOMON_EMBREE3_LIBRARY)
    gnomon_tests(peers ${GNOMON_EMBREE3_LIBRARY})
    target_include_directories(peers_embree SYSTEM PRIVATE ${GNOMON_EMBREE3_INCLUDE})
else()
    message(STATUS "The comparison with Embree is left out: install libembree-dev to build it")
endif()

# Libraries that are built with sanitizers cannot be linked into a user's plain program.
if(GNOMON_TOOLS AND PKG_CONFIG_FOUND AND NOT GNOMON_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME install COMMAND ${CMAKE_COMMAND} -E env CMAKE=${CMAKE_COMMAND}
        CC=${CMAKE_C_COMPILER} CXX=$<$<BOOL:${CMAKE_CXX_COMPILER}>:${CMAKE_CXX_COMPILER}>
        ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})

    find_program(GNOMON_SHLIBDEPS dpkg-shlibdeps)
    if(GNOMON_SHLIBDEPS AND PROJECT_IS_TOP_LEVEL)
        add_test(NAME install_package COMMAND ${CMAKE_COMMAND} -E env CPACK=${CMAKE_CPACK_COMMAND}
            ${CMAKE_CURRENT_SOURCE_DIR}/install/package.sh ${PROJECT_BINARY_DIR})
    endif()

    # The script builds these programs for itself. The target lets editors and clang-tidy see them.
    add_library(install-users OBJECT EXCLUDE_FROM_ALL install/count_triangles.c install/ask_device.c)
    target_link_libraries(install-users PRIVATE gnomon)
endif()

# The longest start first, so that no core waits at the end.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set(long_tests ${all_tests})
list(FILTER long_tests INCLUDE REGEX "^(techniques_(outlines|leaks|acne)|docs_|pages_|install)")
set_tests_properties(${long_tests} PROPERTIES COST 50)

if(GNOMON_SANITIZE)
    set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT
        LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
endif()
