# Short names for the usual jobs. CMake does the building; docs/building.md has the details.

PREFIX ?= /usr/local
DATA ?= ../shared/data
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
# A regular expression that chooses among the tests.
TESTS ?= .
FUZZ_SECONDS ?= 60
FUZZ_EXTENSIONS ?=
# Set it to `true` to install no packages.
SETUP ?= scripts/setup.sh

BUILD := build/release
EMBREE := build/embree
RUFF := build/ruff
JOBS := $(shell getconf _NPROCESSORS_ONLN)
CONFIGURE := cmake --log-level=NOTICE $(CMAKE_FLAGS) --preset
WITH_BENCHMARKS := -DGNOMON_BENCH=ON -Dembree_ROOT="$(CURDIR)/$(EMBREE)"
LINT := (command -v ruff >/dev/null || scripts/fetch.sh ruff $(RUFF)) && \
    PATH="$$PATH:$(CURDIR)/$(RUFF)/bin" scripts/lint.sh

.PHONY: all configure demo test sanitize minimal cross aarch64 windows lint format bench install \
    threads fuzz package clean
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) --target products

configure:
	@$(SETUP) build
	$(CONFIGURE) release

demo: all
	cmake --build $(BUILD) --target demo-scene
	mkdir -p build/demo
	$(BUILD)/demo-scene build/demo
	$(BUILD)/gnomon render build/demo/demo.json -o build/demo/demo.png
	$(BUILD)/gnomon compare build/demo/demo.json --size 960x540 -o build/demo/report.html
	@echo "The picture is build/demo/demo.png, and the report is build/demo/report.html."
	@echo "The command is $(BUILD)/gnomon."

# $(call check,PRESET): builds everything and runs the tests.
define check
$(CONFIGURE) $1
cmake --build --preset $1
ctest --preset $1 --parallel $(JOBS) --tests-regex '$(TESTS)'
endef

test:
	@$(SETUP) build test package
	$(call check,release)

threads: TESTS = ^(base|jobs|study)_|_(threads|repeatable|map_use)$$
sanitize threads:
	@$(SETUP) build test
	$(call check,$@)

minimal:
	@$(SETUP) minimal
	$(call check,minimal)

cross: windows aarch64

aarch64:
	@$(SETUP) aarch64
	@scripts/unpack.sh arm64 build/aarch64-packages libcmocka-dev libcmocka0
	$(call check,aarch64)

windows:
	@$(SETUP) windows
	$(CONFIGURE) windows
	cmake --build --preset windows

fuzz:
	@$(SETUP) build fuzz
	$(CONFIGURE) fuzz
	cmake --build build/fuzz --target fuzzer
	scripts/fuzz.sh build/fuzz $(FUZZ_SECONDS) $(FUZZ_EXTENSIONS)

# Without Embree 4 the linter says which files it could not check, and checks the rest.
lint:
	@$(SETUP) build test bench lint
	-@scripts/fetch.sh embree=4 $(EMBREE)
	$(CONFIGURE) release $(WITH_BENCHMARKS)
	$(LINT) $(BUILD)

format:
	@$(SETUP) lint
	$(LINT) --format

bench:
	@$(SETUP) build bench peers
	@scripts/fetch.sh embree=4 $(EMBREE)
	$(CONFIGURE) release $(WITH_BENCHMARKS)
	cmake --build $(BUILD) --target benchmarks
	@status=0; for program in $(BUILD)/bench-*; do \
	    $$program --data "$(DATA)" $(BENCH_FLAGS) || status=1; \
	done; exit $$status

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	@$(SETUP) package
	cd $(BUILD) && cpack

clean:
	rm -rf build

-include python/rules.mk
