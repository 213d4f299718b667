# The headline, and the kernel against a BLAS. Run them on an idle machine.

.PHONY: bench-headline bench-baseline-live bench-blas
BENCH_TARGETS += bench-headline bench-baseline-live bench-blas

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(TEST_SUPPORT) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(TEST_LIBS) $(BENCH_LIBS) -o $@

# The first release, built beside this one. Its own `make setup` installs the packages that it needs.
BASELINE_COMMIT ?= 836d7a9
BASELINE ?= build/baseline-$(BASELINE_COMMIT)

$(BASELINE)/build/voxlime:
	mkdir -p $(BASELINE)
	git archive $(BASELINE_COMMIT) | tar --extract --directory $(BASELINE)
	$(MAKE) -C $(BASELINE) setup all

# FIREREDVAD is the directory of FireRedVAD's ONNX models; if it lacks them, that row is left out.
bench-headline: all $(BASELINE)/build/voxlime | $(PYTHON_ENV)
	$(PYTHON) -m train.baselines.benchmark_explanation '$(JAMENDO)/valid' $(BASELINE)/build \
		$(addprefix --firered-model=,$(wildcard $(FIREREDVAD)/fireredvad_aed.onnx))

bench-baseline-live: $(BASELINE)/build/voxlime
	$(MAKE) -C $(BASELINE) plugin-bench ROW=defaults JAMENDO='$(abspath $(JAMENDO))'

$(BUILD)/bench/blas: BENCH_LIBS := -lopenblas
bench-blas: $(BUILD)/bench/blas
	$<
