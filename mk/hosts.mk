# Tests in real hosts. `make host-NAME` runs tests/hosts/test_NAME.sh; add CASE=START to run only some of it.

HOST_NAMES := $(patsubst tests/hosts/test_%.sh,%,$(wildcard tests/hosts/test_*.sh))
# Debian does not package Carla. Its tests run where its library is found, and are skipped elsewhere.
CARLA_LIBDIR ?= $(patsubst %/,%,$(dir $(firstword \
	$(wildcard $(addsuffix /carla/libcarla_standalone2.so,/usr/local/lib /usr/lib /usr/lib64)))))

.PHONY: host-tests
TEST_TARGETS += host-tests
host-tests: $(HOST_NAMES:%=host-%)

host-%: tests/hosts/test_%.sh all
	@VOXLIME=$(BUILD)/voxlime JAMENDO='$(JAMENDO)' CC='$(CC)' CARLA_LIBDIR='$(CARLA_LIBDIR)' tests/cli/run.sh $< $(CASE)

host-carla: $(if $(CARLA_LIBDIR),$(BUILD)/tests/carla_host)

$(BUILD)/tests/carla_host: $(call objects_of,tests/hosts/carla_host.c)
	@mkdir -p $(@D)
	@$(LINK) $^ -L'$(CARLA_LIBDIR)' -Wl,-rpath,'$(CARLA_LIBDIR)' -lcarla_standalone2 -o $@
