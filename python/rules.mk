# What the Makefile's jobs need for the Python package. Its tests and its benchmark are CMake's.

.PHONY: python-packages
test lint bench: python-packages

python-packages:
	@$(SETUP) python

# The tests install the package three times. They find every object of the release build in ccache.
test: export CMAKE_C_COMPILER_LAUNCHER = $(shell command -v ccache)
test: export CMAKE_CXX_COMPILER_LAUNCHER = $(shell command -v ccache)
test: export CCACHE_BASEDIR = $(CURDIR)
test: export CCACHE_DEPEND = 1
