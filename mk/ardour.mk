# Installs Ardour's editor action. Ardour reads scripts from its data directory and from the user's configuration,
# both of which are named after its major version.

ARDOUR_ACTION := plugin/ardour/voxlime_mark_regions.lua
ARDOUR_VERSIONS ?= 7 8 9
ardour_parent = $(if $(filter ~/.local $(HOME)/.local,$(PREFIX:/=)),$(DESTDIR)$(or $(XDG_CONFIG_HOME),$(HOME)/.config),$(root)/share)
installed_actions = $(foreach version,$(ARDOUR_VERSIONS),"$(ardour_parent)/ardour$(version)/scripts/$(notdir $(ARDOUR_ACTION))")

.PHONY: install-ardour-action uninstall-ardour-action
install: install-ardour-action
uninstall: uninstall-ardour-action

install-ardour-action:
	for path in $(installed_actions); do install -D -m 644 $(ARDOUR_ACTION) "$$path" || exit; done

uninstall-ardour-action:
	rm -f $(installed_actions)
