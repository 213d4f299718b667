# The pinned environment that trains, evaluates and compares. Building and testing never need it.

CONDA ?= micromamba
PYTHON_ENV := build/python
PYTHON := $(PYTHON_ENV)/bin/python

$(PYTHON_ENV):
	$(CONDA) env create --yes --prefix $(abspath $@) --file train/environment.yml

.PHONY: train-test
train-test: $(COMMAND) python-package | $(PYTHON_ENV)
	$(PYTHON) -m pytest -q -p no:cacheprovider train/tests
