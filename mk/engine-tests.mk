# `make engine-check-NAME` runs tests/engine/test_NAME.c, which needs no LV2 host; `make engine-tests` runs them all.

ENGINE_TEST_NAMES := $(patsubst tests/engine/test_%.c,%,$(wildcard tests/engine/test_*.c))
ENGINE_FIXTURE := $(call objects_of,tests/engine/fixture.c $(call sources_in,plugin/engine)) $(CORE)

.PHONY: engine-tests bench-duck
TEST_TARGETS += engine-tests
BENCH_TARGETS += bench-duck

engine-tests: $(ENGINE_TEST_NAMES:%=engine-check-%)

engine-check-%: $(BUILD)/tests/engine/test_%
	$(EMULATOR) $<

# libsndfile stops early in most of these Opus files, so they are decoded first.
bench-duck: $(BUILD)/bench/duck
	@set -e; songs=$$(mktemp -d); trap 'rm -rf "$$songs"' EXIT; cp '$(JAMENDO)'/valid/*.lab "$$songs"; \
	for song in '$(JAMENDO)'/valid/*.opus; do opusdec --quiet --float "$$song" "$$songs/$$(basename "$$song" .opus).wav"; done; \
	$< "$$songs"/*.wav

$(BUILD)/tests/engine/%: $(BUILD)/obj/tests/engine/%.o $(ENGINE_FIXTURE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(TEST_LIBS) -o $@

$(BUILD)/bench/duck: $(BUILD)/obj/tests/bench/duck.o $(ENGINE_FIXTURE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(TEST_LIBS) -o $@
