# Older x86-64 processors under emulation, and the core compiled for arm64.

EMULATED_CPUS := Nehalem Haswell
# Quick ones that reach code chosen at run time.
EMULATED_TESTS ?= check-network check-audition

.PHONY: emulated-tests cross-arm64
TEST_TARGETS += $(if $(SANITIZE),,emulated-tests cross-arm64)
emulated-tests: $(EMULATED_CPUS:%=emulated-%)

emulated-%: $(filter $(BUILD)/%,$(EMULATED_TESTS:check-%=$(BUILD)/tests/test_%))
	@$(MAKE) --no-print-directory EMULATOR='qemu-x86_64 -cpu $*,check=off' $(EMULATED_TESTS)

# Debian 12's cross GCC lacks C23. The libraries' headers are the same on every architecture, so the host's serve.
cross-arm64:
	@$(MAKE) --no-print-directory CC='clang-22 --target=aarch64-linux-gnu' \
		CPPFLAGS='-isystem /usr/aarch64-linux-gnu/include -idirafter /usr/include' \
		CFLAGS=-Werror BUILD=build/arm64 build/arm64/libvoxlime.a
