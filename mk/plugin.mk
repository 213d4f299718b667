# The LV2 bundle. Other parts add their files to the target `bundle`.

BUNDLE := $(BUILD)/voxlime.lv2
PLUGIN_OBJECTS := $(call objects_of,$(call sources_in,plugin/engine plugin/lv2))
# What a client of the plugins links: the port table and the messages.
PLUGIN_CLIENT_OBJECTS = $(call objects_of,plugin/engine/ports.c plugin/lv2/protocol.c)
GUI_TURTLE := $(filter-out %/manifest.ttl,$(wildcard plugin/gui/*.ttl))

# The engine must compile without LV2: no header that it includes, directly or not, may lie in an lv2 directory.
.PHONY: lint-engine
lint: lint-engine
lint-engine:
	@headers=$$($(CC) $(SOURCE_FLAGS) -M $(call sources_in,plugin/engine)) && ! echo "$$headers" | grep -E 'lv2(/|\.h)'

.PHONY: bundle
all: bundle
bundle: $(addprefix $(BUNDLE)/,voxlime.so manifest.ttl voxlime.ttl presets.ttl $(notdir $(GUI_TURTLE)))

# Binding at load time keeps the dynamic linker off the audio thread.
$(BUNDLE)/voxlime.so: $(PLUGIN_OBJECTS) $(CORE) plugin/lv2/exports.map
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,--no-undefined,-z,now,--version-script=plugin/lv2/exports.map $(PLUGIN_OBJECTS) $(CORE) \
		$(CORE_LIBS) -o $@

$(BUILD)/write-ports: $(call objects_of,ttl/write_ports.c plugin/engine/ports.c core/explain/settings.c core/base/error.c)
	@$(LINK) $^ -lm -o $@

$(BUNDLE)/voxlime.ttl: ttl/plugins.ttl $(BUILD)/write-ports
	@mkdir -p $(@D)
	@{ cat $< && $(EMULATOR) $(BUILD)/write-ports; } > $@

$(BUNDLE)/manifest.ttl: ttl/manifest.ttl presets/manifest.ttl $(wildcard plugin/gui/manifest.ttl)
	@mkdir -p $(@D)
	@cat $^ > $@

$(BUNDLE)/presets.ttl: presets/presets.ttl
	@install -D -m 644 $< $@

$(BUNDLE)/%.ttl: plugin/gui/%.ttl
	@install -D -m 644 $< $@
