# The `voxlime` command. `make cli-NAME` runs tests/cli/test_NAME.sh; `make cli-tests` runs them all.

COMMAND := $(BUILD)/voxlime
HOST_OBJECTS := $(call objects_of,$(call sources_in,host)) $(BUILD)/obj/host/metadata/taglib_shim.o
HOST_PACKAGES := libavformat libavcodec libswresample libavutil sndfile lilv-0 cairo zlib taglib

all: $(COMMAND)

$(HOST_OBJECTS): PACKAGE_FLAGS = $(shell $(PKG_CONFIG) --cflags $(HOST_PACKAGES))

$(COMMAND): $(HOST_OBJECTS) $(PLUGIN_CLIENT_OBJECTS) $(CORE)
	@echo "  LINK  $@"
	@$(LINK) -Wl,--as-needed $^ $(CORE_LIBS) $(shell $(PKG_CONFIG) --libs $(HOST_PACKAGES)) -lstdc++ -o $@

# The only C++ file: TagLib's C binding cannot reach most metadata fields.
$(BUILD)/obj/host/metadata/taglib_shim.o: host/metadata/taglib_shim.cpp
	@mkdir -p $(@D)
	@echo "  CXX   $<"
	@$(CXX) -std=c++23 -I. -Wall -Wextra -fPIC $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS) \
		$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags taglib)) -MMD -MP -c $< -o $@

CLI_NAMES := $(patsubst tests/cli/test_%.sh,%,$(wildcard tests/cli/test_*.sh))

.PHONY: cli-tests
TEST_TARGETS += cli-tests
cli-tests: $(CLI_NAMES:%=cli-%)

cli-%: tests/cli/test_%.sh $(COMMAND) bundle
	@EMULATOR='$(EMULATOR)' VOXLIME='$(COMMAND)' JAMENDO='$(JAMENDO)' tests/cli/run.sh $< $(CASE)

# `make bench-command BENCH_SECONDS="5 240"` leaves out the hour, which takes minutes and 1.4 GB of disk.
BENCH_SECONDS ?= 5 240 3600

.PHONY: bench-command
BENCH_TARGETS += bench-command
$(BUILD)/bench/library: BENCH_LIBS := -lsndfile
bench-command: $(COMMAND) bundle $(BUILD)/bench/library
	@tests/bench/command.sh $(BUILD) $(BENCH_SECONDS)

.PHONY: bench-threads
BENCH_TARGETS += bench-threads
bench-threads: $(COMMAND) bundle
	@tests/bench/threads.sh $(BUILD)
