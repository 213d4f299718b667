# `make check-NAME` runs tests/unit/test_NAME.c; `make unit-tests` runs them all.

UNIT_NAMES := $(patsubst tests/unit/test_%.c,%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(BUILD)/libsupport.a
TEST_LIBS := $(CORE_LIBS) -lcmocka -lsndfile

.PHONY: unit-tests
TEST_TARGETS += unit-tests
unit-tests: $(UNIT_NAMES:%=check-%)

check-%: $(BUILD)/tests/test_% | build/locales/de_DE.UTF-8
	LOCPATH='$(abspath build/locales)' JAMENDO='$(JAMENDO)' $(EMULATOR) $<

$(BUILD)/obj/tests/%.o: PACKAGE_FLAGS = -Icore

$(TEST_SUPPORT): $(call objects_of,$(call sources_in,tests/support))
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(TEST_SUPPORT) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(TEST_LIBS) -o $@

# Its wide vectors never cross a call.
$(BUILD)/obj/tests/support/kernels.o: WARNINGS += -Wno-psabi
