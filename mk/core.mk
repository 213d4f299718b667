# The C library: static for the plugin, the command and the tests; shared for other programs and for training.

CORE_OBJECTS := $(call objects_of,$(call sources_in,core))
CORE := $(BUILD)/libvoxlime.a
SHARED_CORE := $(BUILD)/libvoxlime.so

# FFTW is a private copy, because its planner is global state that other plugins would share.
# So is Jansson: core/base/json_locale.c says why.
JANSSON := -l:libjansson.a -Wl,--wrap=localeconv,--undefined=__wrap_localeconv,--wrap=stdin
CORE_LIBS := -l:libfftw3f.a $(JANSSON) -lsamplerate -lm -Wl,--exclude-libs,ALL

all: $(SHARED_CORE)

$(CORE_OBJECTS): PACKAGE_FLAGS = -Icore $(if $(SANITIZE),-O1 -g1,-O3)

$(CORE): $(CORE_OBJECTS)
	@echo "  AR    $@"
	@rm -f $@ && $(AR) qcs $@ $^

$(SHARED_CORE): $(CORE_OBJECTS) core/exports.map
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME),--no-undefined,--version-script=core/exports.map $(CORE_OBJECTS) \
		$(CORE_LIBS) -o $@
	@ln -sf libvoxlime.so $(@D)/$(SONAME)

$(BUILD)/obj/core/backend/builtin_models.o: $(wildcard models/voice-*.safetensors)
