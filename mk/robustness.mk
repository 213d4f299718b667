# Damaged input and failing allocations.

WRAPPED_ALLOCATORS := malloc calloc realloc reallocarray posix_memalign memalign strdup free
$(BUILD)/tests/test_allocation_failure: private TEST_LIBS += $(WRAPPED_ALLOCATORS:%=-Wl,--wrap=%)

# `make fuzz` runs libFuzzer on each parser for FUZZ_SECONDS; `make fuzz-NAME` on one. It needs clang-22 and
# libclang-rt-22-dev. The unit test `mutations` drives the same targets without either.

FUZZ_TARGETS := model tagger log tags labels grid
FUZZ_SECONDS ?= 60
FUZZ_BUILD := build/fuzz
FUZZ_OBJECTS := $(call objects_of,tests/fuzz/targets.c tests/fuzz/seeds.c \
	host/system/terminal.c host/system/text.c)

# The libraries come again after the extra objects that need them.
$(BUILD)/tests/test_mutations: $(FUZZ_OBJECTS)
$(BUILD)/tests/test_mutations: private TEST_LIBS := $(TEST_SUPPORT) $(CORE) $(TEST_LIBS)

.PHONY: sanitized-mutations
TEST_TARGETS += $(if $(SANITIZE),,sanitized-mutations)
sanitized-mutations:
	@$(MAKE) --no-print-directory SANITIZE=address,undefined check-mutations

# Clang's sanitizers are static libraries whose symbols must stay visible.
$(BUILD)/fuzzer: $(call objects_of,tests/fuzz/libfuzzer.c) $(FUZZ_OBJECTS) $(TEST_SUPPORT) $(CORE)
	@echo "  LINK  $@"
	@$(LINK) -fsanitize=fuzzer $^ $(filter-out %--exclude-libs$(comma)ALL,$(TEST_LIBS)) -o $@

.PHONY: fuzz fuzzer
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzer:
	@$(MAKE) --no-print-directory CC=clang-22 SANITIZE=address,undefined,fuzzer-no-link CFLAGS='-O1 -g' \
		BUILD=$(FUZZ_BUILD) $(FUZZ_BUILD)/fuzzer

fuzz-%: fuzzer
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	FUZZ_TARGET=$* $(FUZZ_BUILD)/fuzzer $(FUZZ_BUILD)/corpus/$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-artifact_prefix=$(FUZZ_BUILD)/$*- -verbosity=0 -print_final_stats=1
