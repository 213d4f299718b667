# `make lint` checks everything; `make lint-changed` checks what differs from the main branch.

LINTERS := build/linters
LINTED := $(shell find $(wildcard core host plugin tests examples python train ttl) -name '*.[ch]' -o -name '*.cpp' -o -name '*.py')
TIDY_FLAGS = $(SOURCE_FLAGS) -Icore -I$(BUILD) $(patsubst -I%,-isystem %,$(PYTHON_CFLAGS)) $(shell $(PKG_CONFIG) --cflags lilv-0 cairo | sed 's/-I/-isystem /g')

.PHONY: lint lint-changed lint-python format
lint: lint-python $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c %.cpp %.h,$(LINTED)))

lint-changed:
	@$(MAKE) -k --no-print-directory lint \
		LINTED="$$({ git diff --name-only --diff-filter=d main...; git ls-files -mo --exclude-standard; } | sort -u | xargs)"

lint-python: | $(LINTERS)
	$(LINTERS)/bin/ruff check --quiet .
	$(LINTERS)/bin/ruff format --check --quiet .
	$(if $(filter %.py,$(LINTED)),$(LINTERS)/bin/mypy train)
	$(if $(filter %.py,$(LINTED)),$(LINTERS)/bin/mypy --config-file python/mypy.ini python/voxlime python/hatch_build.py)

$(BUILD)/lint/%.ok: % .clang-format .clang-tidy
	@mkdir -p $(@D)
	@echo "  LINT  $<"
	@clang-format-22 --dry-run --Werror $<
	@$(if $(filter %.c,$<),clang-tidy-22 --quiet $< -- $(TIDY_FLAGS))
	@$(if $(filter %.cpp,$<),clang-tidy-22 --quiet $< -- -std=c++23 -I. $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags taglib)))
	@touch $@

format: | $(LINTERS)
	@clang-format-22 -i $(filter %.c %.cpp %.h,$(LINTED))
	@$(LINTERS)/bin/ruff format --quiet .

$(LINTERS):
	python3 -m venv $@ && $@/bin/pip install --quiet --requirement mk/linters.txt || { rm -rf $@; exit 1; }
