# The plugins' windows: a binary of their own, so that only a host that opens one loads cairo and Xlib.

GUI := $(BUILD)/voxlime.lv2/voxlime_gui.so
GUI_OBJECTS := $(call objects_of,$(call sources_in,plugin/gui) plugin/lv2/spectrogram_buffer.c) $(PLUGIN_CLIENT_OBJECTS)
GUI_LIBS = $(shell $(PKG_CONFIG) --libs cairo x11)

all bundle: $(GUI)

$(BUILD)/obj/plugin/gui/%.o $(BUILD)/obj/tests/gui/%.o $(BUILD)/obj/tests/bench/gui.o: \
	PACKAGE_FLAGS = $(shell $(PKG_CONFIG) --cflags cairo x11)

# Of the core it takes only the records, and so no model. It stays loaded, since cairo cannot safely be unloaded.
$(GUI): $(GUI_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,--no-undefined,--as-needed,-z,nodelete $^ $(GUI_LIBS) $(CORE_LIBS) -o $@

# `make gui-tests` draws and clicks without a display.
GUI_TESTS := $(patsubst tests/gui/test_%.c,$(BUILD)/tests/gui/%,$(wildcard tests/gui/test_*.c))
GUI_TEST_OBJECTS := $(call objects_of,tests/gui/fixture.c tests/gui/synthetic_records.c plugin/lv2/inline_display.c)

.PHONY: gui-tests
TEST_TARGETS += gui-tests
gui-tests: $(GUI_TESTS)
	set -e; $(foreach test,$^,$(EMULATOR) $(test);)

$(BUILD)/tests/gui/%: $(BUILD)/obj/tests/gui/test_%.o $(GUI_TEST_OBJECTS) $(GUI_OBJECTS) $(TEST_SUPPORT) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(GUI_LIBS) $(TEST_LIBS) -o $@

.PHONY: bench-gui
BENCH_TARGETS += bench-gui
bench-gui: all $(BUILD)/bench/gui
	tests/bench/gui.sh $(BUILD)

$(BUILD)/bench/gui: $(call objects_of,tests/bench/gui.c tests/gui/fixture.c) $(GUI_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(GUI_LIBS) $(TEST_LIBS) -o $@
