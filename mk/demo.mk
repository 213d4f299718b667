# `make demo` analyses the project's own clip; `make demo FILE=song.flac` analyses yours.

DEMO_FOLDER ?= $(BUILD)/demo

.PHONY: demo
# Through the environment, so that no character of the name means anything to Make or the shell.
demo: export DEMO_FILE := $(if $(filter command line,$(origin FILE)),$(value FILE),demo/clip.opus)
unexport FILE
demo: $(COMMAND) bundle
	@case "$$DEMO_FILE" in "~/"*) DEMO_FILE="$$HOME/$${DEMO_FILE#??}";; esac; \
	echo "Where the voice is, and which part of the sound says so most:"; \
	$(COMMAND) analyze --regions --tags --output "$(DEMO_FOLDER)" -- "$$DEMO_FILE"
	@echo "Open that page in a browser to see and hear the reason for any moment."
