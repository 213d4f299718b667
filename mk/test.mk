# `make test` runs every suite in TEST_TARGETS: on all cores, except the suites that process audio in real time.
# Those run last and one at a time, since other jobs would take their CPU time.

REAL_TIME_TEST_TARGETS += plugin-tests plugin-sanitizers host-tests
PLUGIN_SANITIZERS := $(if $(SANITIZE),,address$(comma)undefined thread)

.PHONY: plugin-test-programs real-time-tests
test:
	@$(MAKE) $(PARALLEL_FLAGS) all plugin-test-programs $(filter-out $(REAL_TIME_TEST_TARGETS),$(TEST_TARGETS))
	@set -e; $(foreach sanitizer,$(PLUGIN_SANITIZERS),$(MAKE) $(PARALLEL_FLAGS) SANITIZE=$(sanitizer) plugin-test-programs;)
	@$(MAKE) --no-print-directory real-time-tests

plugin-test-programs: $(PLUGIN_FILES) $(PLUGIN_TEST_NAMES:%=$(BUILD)/tests/plugin/test_%)

real-time-tests: $(filter $(REAL_TIME_TEST_TARGETS),$(TEST_TARGETS))

ifneq ($(filter real-time-tests,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
