// SPDX-License-Identifier: GPL-3.0-or-later
// The parsers under test, for libFuzzer and for the seeded mutation test alike.
#pragma once

#include <voxlime.h>

typedef struct {
    const char *name;
    /// Writes a valid input, which differs with `variant`.
    void (*seed)(FILE *stream, unsigned variant);
    unsigned variants;
    /// Parses, and uses what was accepted as the product would. Aborts if that violates an invariant.
    bool (*accepts)(const uint8_t *bytes, size_t size);
} FuzzTarget;

/// Ends with a target that has no name.
extern const FuzzTarget fuzz_targets[];

void seed_model(FILE *stream, unsigned variant);
void seed_tagger(FILE *stream, unsigned variant);
void seed_log(FILE *stream, unsigned variant);
void seed_tags(FILE *stream, unsigned variant);
void seed_labels(FILE *stream, unsigned variant);
void seed_grid(FILE *stream, unsigned variant);
