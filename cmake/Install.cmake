# What `cmake --install` gives. Every installed file finds the others by a relative path, so the
# prefix may be chosen at install time, and moved afterwards.

include(CMakePackageConfigHelpers)

add_custom_target(products) # all that is installed
set(libraries gnomon gnomon-static)
set(modules gnomon)
if(GNOMON_TOOLS)
    list(APPEND libraries gnomon-tools gnomon-tools-static)
    list(APPEND modules gnomon-tools)
    set_target_properties(gnomon-tools PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/gnomon")
    install(TARGETS gnomon-cli)
    add_dependencies(products gnomon-cli)
    install(FILES README.md CHANGELOG.md TYPE DOC)
    install(DIRECTORY docs examples TYPE DOC)
endif()
if(GNOMON_TOOLS AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
    add_custom_command(OUTPUT gnomon.1 COMMAND gnomon-cli --manual > gnomon.1 DEPENDS gnomon-cli)
    add_custom_target(manual ALL DEPENDS gnomon.1)
    install(FILES ${PROJECT_BINARY_DIR}/gnomon.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    add_dependencies(products manual)
endif()
if(TARGET gnomon-gl)
    list(APPEND libraries gnomon-gl gnomon-gl-static)
    list(APPEND modules gnomon-gl)
    set_target_properties(gnomon-gl PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
if(TARGET gnomon-vdb)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(gnomon-cli PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries}/gnomon)
    install(TARGETS gnomon-vdb DESTINATION ${CMAKE_INSTALL_LIBDIR}/gnomon)
    add_dependencies(products gnomon-vdb)
    # A program that links the static library finds the plug-in through its own run path.
    cmake_path(APPEND plugins $<INSTALL_PREFIX> ${CMAKE_INSTALL_LIBDIR} gnomon)
    target_link_options(gnomon-tools-static INTERFACE $<INSTALL_INTERFACE:LINKER:-rpath,${plugins}>)
    set(PC_PLUGINS "-Wl,-rpath,\${libdir}/gnomon ")
endif()
add_dependencies(products ${libraries})

install(TARGETS ${libraries} EXPORT gnomon)
install(DIRECTORY include/gnomon TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# For find_package(gnomon).
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gnomon)
write_basic_package_version_file(gnomon-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT gnomon NAMESPACE gnomon:: FILE gnomon-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/gnomon-config.cmake ${PROJECT_BINARY_DIR}/gnomon-config-version.cmake
        DESTINATION ${package_folder})

# For pkg-config, which wants each library's path as -L and -l.
set(PC_TOOLS_LIBRARIES "")
foreach(library ${GNOMON_TOOLS_LIBRARIES})
    cmake_path(GET library PARENT_PATH folder)
    if(folder AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        string(APPEND PC_TOOLS_LIBRARIES "-L${folder} ")
    endif()
    string(REGEX REPLACE "^.*/lib([^/]+)[.](so|a)$" "\\1" name ${library})
    string(APPEND PC_TOOLS_LIBRARIES "-l${name} ")
endforeach()
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE PC_TO_PREFIX)
cmake_path(APPEND PC_LIBDIR "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND PC_INCLUDEDIR "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
foreach(module ${modules})
    configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
