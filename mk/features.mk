# The signal features against Essentia's speed, and against the paper's table; the tempo and key models.

.PHONY: bench-features features-accuracy fit-estimators tempo-key-accuracy
BENCH_TARGETS += bench-features

bench-features: $(COMMAND) python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.features.speed $(COMMAND) '$(JAMENDO)/valid'

features-accuracy: $(COMMAND) | $(PYTHON_ENV)
	$(PYTHON) -m train.features.accuracy $(COMMAND) '$(DATA)/gtzan' '$(TAGGING_TABLES)'

# Rewrites models/tempo-weights.inc and models/key-weights.inc.
fit-estimators: $(BUILD)/bench/estimator_inputs | $(PYTHON_ENV)
	$(PYTHON) -m train.features.fit_estimators $< '$(DATA)/gtzan' '$(TAGGING_TABLES)' models

tempo-key-accuracy: $(COMMAND) | $(PYTHON_ENV)
	$(PYTHON) -m train.features.tempo_key_accuracy $(COMMAND) '$(DATA)/gtzan' '$(TAGGING_TABLES)'
