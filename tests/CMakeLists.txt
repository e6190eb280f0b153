# Each test_*.c is one cmocka program. The folders mirror src/.

if(PKG_CONFIG_FOUND)
    pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
endif()
if(NOT CMOCKA_FOUND)
    message(STATUS "The tests are left out: install libcmocka-dev to build them")
    return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support})
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                               ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test-support PUBLIC gnomon-static PkgConfig::CMOCKA)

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
