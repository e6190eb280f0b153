# Defines gnomon::gnomon and, if they were built, gnomon::gnomon-tools and gnomon::gnomon-gl. Each
# is also there with -static at the end.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/gnomon-targets.cmake)
