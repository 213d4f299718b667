// SPDX-License-Identifier: GPL-3.0-or-later
// Fuzzes the target that $FUZZ_TARGET names. The first argument is its corpus, which gets the seeds.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const FuzzTarget *target = fuzz_targets;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = getenv("FUZZ_TARGET");
    while (name && target->name && strcmp(target->name, name) != 0)
        ++target;
    if (!name || !target->name || *argc < 2) {
        (void)fputs("usage: FUZZ_TARGET=NAME fuzzer CORPUS|INPUT [-OPTION...]\n", stderr);
        exit(EXIT_FAILURE);
    }
    for (unsigned variant = 0; variant < target->variants; ++variant) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/seed-%u", (*argv)[1], variant);
        FILE *stream = fopen(path, "w");
        if (!stream)
            break; // One input is being replayed.
        target->seed(stream, variant);
        (void)fclose(stream);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->accepts(bytes, size);
    return 0;
}
