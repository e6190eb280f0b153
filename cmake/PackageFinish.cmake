# CPack runs this on the staged files. Its own search for dependencies would make OpenVDB, which only
# a plug-in links, a hard one, and cannot see the libraries that are opened by name.

set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(lib ${root}/${CPACK_GNOMON_LIBDIR})

# owners_of(<variable> <files>...): their packages. A file that dpkg did not install has none.
function(owners_of variable)
    execute_process(COMMAND dpkg-query --search ${ARGN} OUTPUT_VARIABLE lines ERROR_QUIET)
    string(REGEX REPLACE ":[^\n]*\n" ";" packages "${lines}")
    set(${variable} ${packages} PARENT_SCOPE)
endfunction()

function(set_field name)
    list(REMOVE_DUPLICATES ARGN)
    list(SORT ARGN)
    list(JOIN ARGN ", " text)
    set(CPACK_DEBIAN_PACKAGE_${name} "${text}" PARENT_SCOPE)
endfunction()

# dpkg-shlibdeps works in a source package, and finds a package's root by its DEBIAN folder.
file(GLOB libraries ${lib}/*.so)
file(GLOB plugins ${lib}/gnomon/*.so)
file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0
                        -dDepends ${root}/bin/gnomon ${libraries} -dRecommends ${plugins}
                WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY}
                OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
foreach(field Depends Recommends)
    string(REGEX MATCH "shlibs:${field}=([^\n]*)" line "${found}")
    string(REPLACE ", " ";" ${field} "${CMAKE_MATCH_1}")
endforeach()

owners_of(opened ${CPACK_GNOMON_OPENED})
owners_of(for_static_linking ${CPACK_GNOMON_LINKED})
set_field(DEPENDS ${Depends})
set_field(RECOMMENDS ${Recommends} ${opened} ${CPACK_GNOMON_RECOMMENDS})
set_field(SUGGESTS pkgconf ${for_static_linking})

# As Debian's policy has them.
execute_process(COMMAND gzip -9n ${root}/share/man/man1/gnomon.1)
file(RENAME ${root}/share/doc/gnomon/LICENSE ${root}/share/doc/gnomon/copyright)
