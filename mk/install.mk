# Installation and packages. Every path is quoted, so it may hold spaces.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# Hosts look in ~/.lv2, not in ~/.local/lib/lv2.
LV2DIR ?= $(if $(filter ~/.local $(HOME)/.local,$(PREFIX:/=)),$(HOME)/.lv2,$(PREFIX)/lib/lv2)

# Only some shells expand the tilde in PREFIX=~/.local.
at_home = $(if $(filter ~/%,$(firstword $(1))),$(HOME)$(subst ^~,,^$(1)),$(1))
prefix = $(call at_home,$(PREFIX))
libdir = $(call at_home,$(LIBDIR))
root = $(DESTDIR)$(prefix)
libraries = $(DESTDIR)$(libdir)
installed_bundle = $(DESTDIR)$(call at_home,$(LV2DIR))/voxlime.lv2
refresh_libraries = if [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then /sbin/ldconfig; fi

MANUAL := $(BUILD)/voxlime.1
RELEASE := voxlime-$(VERSION)

.PHONY: install uninstall dist deb deb-test

all: $(MANUAL)
$(MANUAL): packaging/manual.sh packaging/voxlime.1.in $(COMMAND)
	@$< $(VERSION) $(EMULATOR) $(COMMAND) > $@

# The program finds its own plugin through the link beside it, wherever LV2DIR is.
install: all
	install -D -m 755 -t "$(installed_bundle)" $(BUILD)/voxlime.lv2/*.so
	install -m 644 -t "$(installed_bundle)" $(BUILD)/voxlime.lv2/*.ttl
	install -D -m 755 -t "$(libraries)/voxlime" $(COMMAND)
	ln -sfrT "$(installed_bundle)" "$(libraries)/voxlime/voxlime.lv2"
	[ -d "$(root)/bin" ] || install -d "$(root)/bin"
	ln -sfrT "$(libraries)/voxlime/voxlime" "$(root)/bin/voxlime"
	install -m 644 $(SHARED_CORE) "$(libraries)/$(SONAME)"
	ln -sf $(SONAME) "$(libraries)/libvoxlime.so"
	install -D -m 644 -t "$(root)/include" core/include/voxlime.h
	install -D -m 644 -t "$(root)/include/voxlime" $(filter-out core/include/voxlime/private%,$(wildcard core/include/voxlime/*.h))
	{ printf 'prefix=%s\nlibdir=%s\nversion=%s\n' "$(prefix)" "$(libdir)" $(VERSION); cat packaging/voxlime.pc.in; } | \
		install -D -m 644 /dev/stdin "$(libraries)/pkgconfig/voxlime.pc"
	install -D -m 644 -t "$(root)/share/man/man1" $(MANUAL)
	install -D -m 644 packaging/completion.bash "$(root)/share/bash-completion/completions/voxlime"
	install -D -m 644 packaging/completion.zsh "$(root)/share/zsh/$(ZSH_FUNCTIONS)/_voxlime"
	@$(refresh_libraries)

ZSH_FUNCTIONS ?= site-functions

uninstall:
	rm -rf "$(installed_bundle)" "$(libraries)/voxlime" "$(root)/include/voxlime"
	rm -f "$(root)/bin/voxlime" "$(root)/include/voxlime.h" "$(root)/share/man/man1/voxlime.1" \
		"$(libraries)/libvoxlime.so" "$(libraries)/$(SONAME)" "$(libraries)/pkgconfig/voxlime.pc" \
		"$(root)/share/bash-completion/completions/voxlime" "$(root)/share/zsh/$(ZSH_FUNCTIONS)/_voxlime"
	@$(refresh_libraries)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(RELEASE)/ --output=$(BUILD)/$(RELEASE).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/voxlime PREFIX=/usr LV2DIR=/usr/lib/lv2 \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH) ZSH_FUNCTIONS=vendor-completions
	packaging/deb.sh $(VERSION) $(BUILD)/deb $(BUILD)

TEST_TARGETS += $(if $(SANITIZE),,deb-test)
deb-test: deb
	lintian --allow-root --fail-on error $(BUILD)/voxlime_$(VERSION)_*.deb

cli-install: all
