# The gnomon command. It sees the public headers only, and links statically to start quickly.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(gnomon-cli ${sources})
set_target_properties(gnomon-cli PROPERTIES OUTPUT_NAME gnomon)
target_link_libraries(gnomon-cli PRIVATE gnomon-tools-static)
if(TARGET gnomon-gl)
    target_link_libraries(gnomon-cli PRIVATE gnomon-gl-static)
    target_compile_definitions(gnomon-cli PRIVATE GN_HAVE_GL)
endif()
if(TARGET gnomon-vdb)
    add_dependencies(gnomon-cli gnomon-vdb)
endif()

# The viewer opens its libraries when it starts, so the command needs none of them.
if(GNOMON_HAVE_GLFW AND GNOMON_HAVE_CAIRO)
    file(GLOB viewer_sources CONFIGURE_DEPENDS ../viewer/*.c)
    target_sources(gnomon-cli PRIVATE ${viewer_sources})
endif()
target_link_libraries(gnomon-cli PRIVATE tools-features)
