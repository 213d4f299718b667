# `make setup GOAL...` installs the missing Debian packages that the goals need, then builds on all cores.

GOALS_AFTER_SETUP := $(filter-out setup clean dist uninstall,$(MAKECMDGOALS))
BUILD_ONLY_GOALS := all bundle deb demo install
PACKAGE_LISTS := mk/packages.txt $(if $(filter-out $(BUILD_ONLY_GOALS),$(GOALS_AFTER_SETUP)),mk/packages-test.txt)
PACKAGES := $(shell sed '/^\#/d' $(PACKAGE_LISTS))
APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get --quiet=2

# One job per core, unless the command line sets --jobs.
PARALLEL_FLAGS = --no-print-directory --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,--jobs=$(shell nproc))

.PHONY: setup
setup:
	@$(CC) -dumpversion | awk '{ exit $$1 + 0 < 16 }' || { echo 'Voxlime needs GCC 16: set CC to it.' >&2; exit 1; }
	@test "$$(dpkg-query --show --showformat '$${db:Status-Status}\n' $(PACKAGES) 2>&1 | sort -u)" = installed || \
		{ $(APT) update && $(APT) install --yes --no-install-recommends $(PACKAGES); }
	@$(if $(GOALS_AFTER_SETUP),$(MAKE) $(PARALLEL_FLAGS) $(if $(filter-out demo,$(GOALS_AFTER_SETUP)),all,$(COMMAND) bundle))

# The other goals on the command line must wait for `setup`. Recursive makes still run in parallel.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
