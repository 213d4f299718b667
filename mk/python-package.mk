# The Python package. `make wheel` builds a wheel into build/dist; `make python-tests` installs and tests it.
# Scripts in the source tree import the package from build/package, which `make` builds if Python's headers exist.

PACKAGE_DIRECTORY := $(BUILD)/package/voxlime
EXTENSION := $(PACKAGE_DIRECTORY)/_core.abi3.so
EXTENSION_OBJECTS := $(call objects_of,$(call sources_in,python/extension))
BUNDLED_LIBRARY := $(PACKAGE_DIRECTORY)/bundled/libsamplerate.so.0
BUNDLED_LICENCES := $(wildcard $(foreach package,libfftw3-dev libjansson-dev libsamplerate0,/usr/share/doc/$(package)/copyright))
PACKAGE_FILES := $(EXTENSION) $(BUNDLED_LIBRARY) \
	$(patsubst python/voxlime/%,$(PACKAGE_DIRECTORY)/%,$(wildcard python/voxlime/*.py))
PYTHON_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags python3)

# The environment that builds the wheel and runs its tests. It comes from PyPI.
PYTEST_ENV := build/pytest
WHEEL_DIRECTORY := $(BUILD)/dist

.PHONY: python-package wheel python-tests bench-python
python-package: $(PACKAGE_FILES)

ifeq ($(SANITIZE)$(EMULATOR),)
all: $(if $(shell $(PKG_CONFIG) --atleast-version=3.11 python3 2>/dev/null && echo found),python-package)
TEST_TARGETS += python-tests
endif

$(EXTENSION_OBJECTS): PACKAGE_FLAGS = $(patsubst -I%,-isystem %,$(PYTHON_CFLAGS))

$(EXTENSION): $(EXTENSION_OBJECTS) $(CORE) python/extension/exports.map
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,--strip-debug,--version-script=python/extension/exports.map,-rpath,'$$ORIGIN/bundled' \
		$(EXTENSION_OBJECTS) $(CORE) $(CORE_LIBS) -o $@

# The other libraries are linked statically, and Debian has no static libsamplerate.
$(BUNDLED_LIBRARY):
	@install -D --mode=644 "$$($(CC) -print-file-name=$(@F))" $@
	@$(foreach file,$(BUNDLED_LICENCES),install --mode=644 $(file) $(@D)/$(notdir $(file:/copyright=)).copyright &&) true

$(PACKAGE_DIRECTORY)/%.py: | python/voxlime/%.py
	@mkdir -p $(@D) && ln --symbolic --force --relative $| $@

$(PYTEST_ENV)/installed: python/tests/requirements.txt
	python3 -m venv $(@D) && $(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

wheel: python-package $(PYTEST_ENV)/installed
	@rm -rf $(WHEEL_DIRECTORY)
	@VOXLIME_BUILD='$(BUILD)' $(PYTEST_ENV)/bin/hatchling build --target wheel --directory $(WHEEL_DIRECTORY)

# `make python-tests CASE=onnx` selects by name. `PYTEST_PYTHON=build/python/bin/python` adds the tests that need PyTorch.
PYTEST_PYTHON ?= $(PYTEST_ENV)/bin/python
python-tests: wheel $(COMMAND) bundle
	@rm -rf $(BUILD)/wheel-site
	@$(PYTEST_ENV)/bin/pip --quiet --disable-pip-version-check install --no-deps --no-compile --root-user-action=ignore \
		--target $(BUILD)/wheel-site $(WHEEL_DIRECTORY)/*.whl
	PYTHONPATH='$(abspath $(BUILD)/wheel-site)' VOXLIME='$(abspath $(COMMAND))' \
		$(PYTEST_PYTHON) -m pytest --quiet -p no:cacheprovider python/tests $(if $(CASE),-k '$(CASE)')

# FIREREDVAD is the directory pretrained_models/onnx_models of FireRedVAD. If it does not exist, that model is left out.
BENCH_TARGETS += bench-python
bench-python: all | $(PYTHON_ENV)
	TQDM_DISABLE=1 $(PYTHON) -m train.baselines.benchmark_package '$(JAMENDO)/valid' $(if $(wildcard $(FIREREDVAD)),--firered '$(FIREREDVAD)')
