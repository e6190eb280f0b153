# Defines gnomon::gnomon and gnomon::gnomon-tools, and each again with -static at the end.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/gnomon-targets.cmake)
