# Writes the sample scene into a folder: demo-scene DIR, then gnomon render DIR/demo.json.

add_executable(demo-scene main.c shapes.c)
target_link_libraries(demo-scene PRIVATE m)
