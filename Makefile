# SPDX-License-Identifier: GPL-3.0-or-later
# What every part shares. Each part's own rules are in mk/.

VERSION := 0.1.0
SONAME := libvoxlime.so.$(shell sed -n "s/^.define VOXLIME_API_VERSION //p" core/include/voxlime/error.h)

ifeq ($(origin CC),default)
CC := gcc
endif
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# `make SANITIZE=thread ...` builds into a directory of its own.
comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# The data sets, for tests on real songs, training and experiments.
JAMENDO ?= ../shared/data/jamendo
DATA ?= ../data

# Recursive, so that pkg-config is asked only after `make setup` has installed it.
SOURCE_FLAGS = -std=c23 -D_GNU_SOURCE -DVOXLIME_PRIVATE_API -DVOXLIME_VERSION='"$(VERSION)"' -Icore/include -I. --embed-dir=.
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -fPIC -fvisibility=hidden -ffp-contract=fast -fno-math-errno -pthread \
	$(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS)

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all test bench clean
.DELETE_ON_ERROR:
.SECONDARY:
all:

# A part adds the flags of its libraries to PACKAGE_FLAGS for its own objects.
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) $(PACKAGE_FLAGS) -MMD -MP -c $< -o $@

# Other parts name these parts' variables in prerequisites, which Make expands as it reads them.
FIRST_PARTS := mk/core.mk mk/python.mk mk/unit-tests.mk mk/plugin.mk mk/host.mk
include $(FIRST_PARTS) $(filter-out $(FIRST_PARTS) mk/test.mk,$(sort $(wildcard mk/*.mk))) mk/test.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

bench: $(BENCH_TARGETS)

clean:
	rm -rf build
