# The example is built as a user's program is: against the shared library, in an older C.

.PHONY: example-test
TEST_TARGETS += example-test

$(BUILD)/examples/%: examples/%.c $(SHARED_CORE)
	@mkdir -p $(@D)
	$(LINK) -std=c11 $(WARNINGS) -Icore/include $< -L$(BUILD) -lvoxlime -Wl,-rpath,'$$ORIGIN/..' -o $@

example-test: $(BUILD)/examples/explain_callback
	test "$$($< | xargs)" = 'component 2: +0.51 component 7: +0.21 without them the score falls by 0.70'
