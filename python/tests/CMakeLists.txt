# pytest and mypy run in a virtual environment of their own, on the package in the build folder.

set(venv ${PROJECT_BINARY_DIR}/python-tests)
add_test(NAME python_environment COMMAND ${PROJECT_SOURCE_DIR}/scripts/python-env.sh
         ${Python_EXECUTABLE} ${venv} ${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt)
set_tests_properties(python_environment PROPERTIES FIXTURES_SETUP python COST 1000)

# python_test(<name> <module and its arguments>...)
function(python_test name)
    add_test(NAME python_${name} COMMAND ${venv}/bin/python -m ${ARGN}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(python_${name} PROPERTIES FIXTURES_REQUIRED python COST 100
                         ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endfunction()

python_test(package pytest -q --ignore python/tests/test_install.py)
python_test(types mypy)
python_test(install pytest -q python/tests/test_install.py)

# The same compilers and flags as this build's, so that ccache has its objects.
find_program(GNOMON_CCACHE ccache)
set_property(TEST python_install APPEND PROPERTY ENVIRONMENT
    CC=${CMAKE_C_COMPILER} CXX=$<$<BOOL:${CMAKE_CXX_COMPILER}>:${CMAKE_CXX_COMPILER}>
    CMAKE_ARGS=-DGNOMON_WERROR=${GNOMON_WERROR} CCACHE_DEPEND=1
    CMAKE_C_COMPILER_LAUNCHER=$<$<BOOL:${GNOMON_CCACHE}>:${GNOMON_CCACHE}>
    CMAKE_CXX_COMPILER_LAUNCHER=$<$<BOOL:${GNOMON_CCACHE}>:${GNOMON_CCACHE}>)
