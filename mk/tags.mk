# Training and measuring the tagger. docs/training.md and docs/tagging.md describe these targets.

TAGGING_TABLES ?= ../shared/data/tagging
TAGGING_DIRECTORIES = '$(TAGGING_TABLES)' '$(DATA)' build/tag-features

.PHONY: tagger builtin-taggers mid-level compare-tagger evaluate-tagger evaluate-chords survey-features \
	experiments-tagging

# From the environment, so that the shell never reads a path as code.
tagger: export TAGGER_DIRECTORY = $(value FOLDER)
tagger: export TAGGER_MODEL = $(or $(value MODEL),tagger.safetensors)
tagger: python-package | $(PYTHON_ENV)
	@$(PYTHON) -m train.tags.custom -- "$${TAGGER_DIRECTORY:?give FOLDER=, with a directory for each tag}" "$$TAGGER_MODEL"

# Only musicnn's weights are read. Its dependencies (TensorFlow 1, NumPy 1.16) would conflict with the environment.
builtin-taggers: python-package | $(PYTHON_ENV)
	$(PYTHON) -m pip install --quiet --no-deps musicnn==0.1.0
	$(PYTHON) -m train.tags.train_builtin $(TAGGING_DIRECTORIES) models

mid-level: python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.tags.mid_level $(TAGGING_DIRECTORIES) models/mid-level.safetensors

compare-tagger: python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.tags.compare models/genre.safetensors models/mood.safetensors

evaluate-tagger: python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.tags.evaluate $(TAGGING_DIRECTORIES) models

evaluate-chords: python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.tags.score_chords

survey-features: python-package | $(PYTHON_ENV)
	$(PYTHON) -m train.tags.select_features $(TAGGING_DIRECTORIES)

experiments-tagging: | $(PYTHON_ENV)
	$(PYTHON) -m train.tags.experiments '$(TAGGING_TABLES)' docs/images
