# The SoundLIME paper's tree and forest, and its experiments.

.PHONY: shallow-models bench-shallow experiments-soundlime
BENCH_TARGETS += bench-shallow

shallow-models: python-package $(COMMAND) | $(PYTHON_ENV)
	$(PYTHON) -m train.shallow.train '$(DATA)/jamendo/train' models \
		--unlabelled '$(DATA)/4q-emotion' '$(DATA)/gtzan' '$(DATA)/soundtracks'

bench-shallow: python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.shallow.bench '$(JAMENDO)/valid'

experiments-soundlime: python-package $(COMMAND) | $(PYTHON_ENV)
	$(PYTHON) -m train.experiments.soundlime '$(DATA)/jamendo/valid' '$(DATA)/acapella-gtsinger-demo' docs/images
