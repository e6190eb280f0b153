# One Debian package of all that is installed: `cpack` in the build folder.

if(NOT GNOMON_TOOLS)
    return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Gnomon contributors" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Gnomon answers how much of a light a point sees, by rays, shadow maps, shadow
volumes and other techniques. It renders, compares techniques, bakes light maps
and studies hours of sun. This package holds the command, the C libraries and
their headers.]])
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# What is used at run time, but is not a library that configuring found.
set(CPACK_GNOMON_RECOMMENDS tzdata)
if(GNOMON_HAVE_CAIRO)
    list(APPEND CPACK_GNOMON_RECOMMENDS fonts-dejavu-core)
endif()
if(TARGET gnomon-gl OR GNOMON_HAVE_GLFW)
    list(APPEND CPACK_GNOMON_RECOMMENDS libegl1 libgl1 libopengl0)
endif()

set(CPACK_GNOMON_OPENED ${GNOMON_OPENED_LIBRARIES})
set(CPACK_GNOMON_LINKED ${GNOMON_TOOLS_LIBRARIES})
if(TARGET gnomon-gl)
    list(APPEND CPACK_GNOMON_LINKED ${GNOMON_EPOXY_LIBRARY})
endif()
list(FILTER CPACK_GNOMON_LINKED INCLUDE REGEX "^/")
set(CPACK_GNOMON_LIBDIR ${CMAKE_INSTALL_LIBDIR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageFinish.cmake)
include(CPack)
