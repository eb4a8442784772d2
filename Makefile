# A thin front to CMakePresets.json and tools/. What a target needs, it installs into .deps/.
#
#   make             the plug-in and the command, in build/
#   make demo        one answer from SmolLM2; MODEL=x.gguf and PROMPT="..." choose your own
#   make test        the C++ tests, then the everyday Python tests; PYTEST_ARGS go to pytest
#                    With DEVICE=GPU, GPU.N or NPU: only the tests of that device, on it
#   make test-full   the same with the tests marked `full`
#   make test-gpu    OpenVINO's GPU plugin over a mock driver, and over Intel's OpenCL for CPUs
#   make test-npu    Intel's NPU compiler, under Wine, on the models that an NPU would get
#   make test-newest the tests of llama-cpp-python, on whatever release PyPI has today
#   make test-wheel  installs from a git URL and from the wheel, outside the checkout, and runs a model
#   make wheel       the manylinux wheel, in dist/
#   make sanitize    the C++ tests under ASan with UBSan, then those with threads under TSan
#   make sanitize-quick  those of the parsers, the store and the runtime under ASan with UBSan
#   make bench       the benchmark; BENCH_ARGS=--help lists its options
#   make bench-kernels   each kernel alone; BENCH_ARGS go to Google Benchmark
#   make bench-cores     a simulation of 8, 16 and 64 cores
#   make bench-npu       what Intel's NPU compiler takes and gives for real models
#   make lint        formatting, includes, clang-tidy, ruff and mypy; FILES="..." narrows it
#   make format      mends the formatting; FILES="..." narrows it
#   make docs        rewrites the generated tables in docs/support.md
#   make clean       removes the builds and keeps .deps/
#
#   OpenVINO_DIR     your own OpenVINO: the folder that holds OpenVINOConfig.cmake
#   LIBRARIES_ROOT   your own fmt, xxHash, nlohmann_json, CLI11, cpu_features, Boost and GoogleTest: a prefix
#   CMAKE_OPTIONS    more arguments for the configure step
#   PYTHON           Python 3.11 or later

PYTHON ?= python3

BIN := .deps/venv/bin
INSTALL := $(PYTHON) -m tools.deps
BUILD_DEPS := cmake $(if $(OpenVINO_DIR),,openvino) $(if $(LIBRARIES_ROOT),,libraries boost)
TEST_DEPS := $(BUILD_DEPS) $(if $(LIBRARIES_ROOT),,googletest) google-benchmark simde opencl llama.cpp

# Found packages are forgotten each time, so that a changed LIBRARIES_ROOT takes effect.
CONFIGURE = $(BIN)/cmake --log-level=WARNING \
	$(addprefix -U,fmt_DIR nlohmann_json_DIR CLI11_DIR CpuFeatures_DIR GTest_DIR XXHASH_INCLUDE_DIR BOOST_INCLUDE_DIR) \
	$(if $(OpenVINO_DIR),-DOpenVINO_DIR="$(OpenVINO_DIR)") \
	$(if $(LIBRARIES_ROOT),-DCMAKE_PREFIX_PATH="$(LIBRARIES_ROOT)") \
	-DCMAKE_CXX_COMPILER_LAUNCHER="$(shell command -v ccache)" $(CMAKE_OPTIONS)

define build
	@$(CONFIGURE) --preset $(1) >/dev/null
	@$(BIN)/cmake --build --preset $(1)
endef

define build_and_test
	$(call build,$(1))
	@$(BIN)/ctest --preset $(1)
endef

# These travel in the environment, where neither make nor the shell reads their quotes or dollars.
unexport MODEL PROMPT
demo: export DEMO_MODEL = $(value MODEL)
demo: export DEMO_PROMPT = $(value PROMPT)

.PHONY: all demo test test-full test-gpu test-npu test-newest test-wheel wheel sanitize sanitize-quick bench bench-kernels bench-cores bench-npu lint format docs clean
# Targets share build/, and Ninja is parallel already.
.NOTPARALLEL:

all:
	@$(INSTALL) $(BUILD_DEPS)
	$(call build,release)

demo: all
	@$(INSTALL) llama.cpp $(if $(value MODEL),,gguf)
	@$(BIN)/python -m tools.demo --model="$$DEMO_MODEL" --prompt="$$DEMO_PROMPT"

test: SELECTION = $(if $(DEVICE),tests/e2e/test_device.py --device=$(DEVICE),-m "not full and not wheel")
test-full: SELECTION = -m "not wheel"
test test-full:
	@$(INSTALL) $(TEST_DEPS) gguf pytest $(if $(DEVICE),,llama-cpp-python)
	$(if $(DEVICE),$(call build,test),$(call build_and_test,test))
	@$(BIN)/python -m pytest $(SELECTION) $(PYTEST_ARGS)

test-gpu:
	@$(INSTALL) $(TEST_DEPS) gguf pytest llama-cpp-python intel-opencl-cpu
	$(call build,test)
	@$(BIN)/python -m pytest tests/gpu $(PYTEST_ARGS)

test-npu:
	@$(PYTHON) -m tools.npu
	@$(INSTALL) $(TEST_DEPS) gguf pytest llama-cpp-python
	$(call build,test)
	@$(BIN)/python -m pytest tests/npu tests/e2e/test_static.py $(PYTEST_ARGS)

test-newest: all
	@$(INSTALL) llama.cpp gguf pytest
	@TEST_NEWEST_HOST=1 $(BIN)/python -m pytest -m newest $(PYTEST_ARGS)

test-wheel:
	@$(INSTALL) llama.cpp gguf pytest
	@$(BIN)/python -m pytest -m wheel $(PYTEST_ARGS)

wheel:
	@$(INSTALL) venv
	@$(BIN)/python -m tools.wheel

sanitize:
	@$(INSTALL) $(TEST_DEPS)
	$(call build_and_test,asan)
	$(call build_and_test,tsan)

sanitize-quick:
	@$(INSTALL) $(TEST_DEPS)
	$(call build_and_test,asan-quick)

bench: all
	@$(INSTALL) gguf
	@$(BIN)/python -m tools.bench $(BENCH_ARGS)

bench-kernels: PROGRAM = kernels
bench-cores: PROGRAM = simulation
bench-kernels bench-cores:
	@$(INSTALL) $(TEST_DEPS) gguf
	@$(CONFIGURE) --preset test >/dev/null
	@$(BIN)/cmake --build --preset test --target bench-kernels recorder
	@$(BIN)/python -m tools.bench.$(PROGRAM) $(BENCH_ARGS)

bench-npu: all
	@$(INSTALL) llama.cpp gguf
	@$(BIN)/python -m tools.bench.npu $(BENCH_ARGS)

lint:
	@$(INSTALL) $(TEST_DEPS) gguf linters
	@$(CONFIGURE) --preset lint
	@$(BIN)/python -m tools.lint $(FILES)

format:
	@$(INSTALL) linters
	@$(BIN)/python -m tools.lint --format $(FILES)

docs:
	@$(INSTALL) $(TEST_DEPS) gguf
	@$(CONFIGURE) --preset test
	@$(BIN)/cmake --build --preset test --target inventory
	@$(BIN)/python -m tools.manual

clean:
	rm -rf build build-asan build-asan-quick build-tsan build-lint
