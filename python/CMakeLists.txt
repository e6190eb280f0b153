# The Python package: an extension module on the public headers, and the Python above it. The build
# folder gets a copy that can be imported in place, from its python/.

# Python cannot load a module that was built with sanitizers, unless they are preloaded.
if(SKBUILD)
    set(required REQUIRED)
elseif(CMAKE_CROSSCOMPILING OR GNOMON_SANITIZE)
    return()
endif()
find_package(Python 3.11 QUIET ${required} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
    message(STATUS "Building without python3-dev (3.11 or later), and so without the Python package")
    return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/gnomon)
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(gnomon-python MODULE ${sources})
set_target_properties(gnomon-python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                                               LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(gnomon-python PRIVATE Py_LIMITED_API=0x030b0000 PY_SSIZE_T_CLEAN)
target_compile_options(gnomon-python PRIVATE -Wno-missing-field-initializers)
target_link_libraries(gnomon-python PRIVATE Python::Module gnomon-tools-static)
target_link_options(gnomon-python PRIVATE LINKER:--exclude-libs,ALL)
if(TARGET gnomon-gl)
    target_link_libraries(gnomon-python PRIVATE gnomon-gl-static)
    target_compile_definitions(gnomon-python PRIVATE GN_HAVE_GL)
endif()
if(TARGET gnomon-vdb)
    add_dependencies(gnomon-python gnomon-vdb)
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gnomon gnomon/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gnomon/${module} ${package}/${module} SYMBOLIC)
endforeach()

set(GNOMON_PACKAGE_PYTHON ${Python_EXECUTABLE} PARENT_SCOPE)
if(GNOMON_TESTS AND GNOMON_HAVE_GDAL AND GNOMON_HAVE_ERFA)
    add_subdirectory(tests)
endif()
if(NOT SKBUILD)
    return()
endif()

# A wheel's command is the program itself, so it starts without Python. No fixed path leads from
# scripts to packages, so the command and the module each get a copy of the plug-in.
install(TARGETS gnomon-python DESTINATION gnomon COMPONENT wheel)
install(TARGETS gnomon-cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
if(TARGET gnomon-vdb)
    set_target_properties(gnomon-python PROPERTIES INSTALL_RPATH $ORIGIN)
    set_target_properties(gnomon-cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib/gnomon)
    install(TARGETS gnomon-vdb DESTINATION gnomon COMPONENT wheel)
    install(TARGETS gnomon-vdb DESTINATION ${SKBUILD_DATA_DIR}/lib/gnomon COMPONENT wheel)
endif()
