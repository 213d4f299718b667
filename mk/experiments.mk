# Explanations scored against separate vocal and backing tracks.

.PHONY: experiments-stems
experiments-stems: python-package $(COMMAND) bundle | $(PYTHON_ENV)
	$(PYTHON) -m train.experiments.stems '$(DATA)/musicdelta' '$(DATA)/jamendo/valid'
