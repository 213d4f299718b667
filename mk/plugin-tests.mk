# `make plugin-check-NAME` runs tests/plugin/test_NAME.c on the bundle; `make plugin-tests` runs them all.

PLUGIN_TEST_NAMES := $(patsubst tests/plugin/test_%.c,%,$(wildcard tests/plugin/test_*.c))
TEST_HOST := $(call objects_of,$(call sources_in,tests/plugin/support)) $(PLUGIN_CLIENT_OBJECTS)
LILV_FLAGS = $(shell $(PKG_CONFIG) --cflags lilv-0)
TEST_HOST_LIBS = -rdynamic $(CORE_LIBS) -lcmocka $(shell $(PKG_CONFIG) --libs lilv-0)
TEST_HOST_ENVIRONMENT = VOXLIME_BUNDLE='$(abspath $(BUNDLE))/' LOCPATH='$(abspath build/locales)'
PLUGIN_FILES = $(addprefix $(BUILD)/voxlime.lv2/,voxlime.so manifest.ttl voxlime.ttl presets.ttl)

.PHONY: plugin-tests plugin-sanitizers plugin-description plugin-bench
TEST_TARGETS += plugin-tests plugin-description $(if $(SANITIZE),,plugin-sanitizers)
BENCH_TARGETS += plugin-bench

plugin-tests: $(PLUGIN_TEST_NAMES:%=plugin-check-%)

# The tests that give each sanitizer the most for their time.
plugin-sanitizers:
	$(MAKE) SANITIZE=address,undefined $(addprefix plugin-check-,audio logs listen state tags robustness)
	$(MAKE) SANITIZE=thread $(addprefix plugin-check-,logs listen state tags) engine-check-overload

plugin-check-%: $(BUILD)/tests/plugin/test_% $(PLUGIN_FILES) | build/locales/de_DE.UTF-8
	$(TEST_HOST_ENVIRONMENT) $(EMULATOR) $<

plugin-description: bundle
	lv2_validate $(BUNDLE)/*.ttl
	test "$$(nm --dynamic --defined-only --just-symbols $(BUNDLE)/voxlime.so)" = lv2_descriptor
	! readelf --dynamic $(BUNDLE)/voxlime.so | grep fftw

plugin-bench: $(BUILD)/bench/plugin $(PLUGIN_FILES)
	$(TEST_HOST_ENVIRONMENT) $< '$(JAMENDO)/valid/05 - Anyway.opus' $(ROW)

$(BUILD)/obj/tests/plugin/%.o $(BUILD)/obj/tests/bench/plugin.o: PACKAGE_FLAGS = -Icore $(LILV_FLAGS)

$(BUILD)/tests/plugin/%: $(BUILD)/obj/tests/plugin/%.o $(TEST_HOST) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(TEST_HOST_LIBS) -o $@

$(BUILD)/bench/plugin: $(BUILD)/obj/tests/bench/plugin.o $(TEST_HOST) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(TEST_HOST_LIBS) -lsndfile -o $@

build/locales/de_DE.UTF-8:
	@mkdir -p $(@D)
	localedef --inputfile=de_DE --charmap=UTF-8 $@
