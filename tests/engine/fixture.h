// SPDX-License-Identifier: GPL-3.0-or-later
// Drives an engine without a plugin host.
#pragma once

#include "plugin/engine/engine.h"

typedef struct {
    Engine *engine;
    PortBuffers buffers;
    float ports[MAX_PORTS];
    const Message *message; ///< Sent at the start of the next block.
} EngineFixture;

typedef struct {
    float *samples;
    size_t count;
    uint32_t rate;
} MonoAudio;

/// Returns an active engine with every port at its default. Aborts on failure.
EngineFixture *fixture_new(EngineOptions options);
void fixture_free(EngineFixture *fixture);
/// Gives `input` to both main channels and `sidechain` to both of the side chain. `output` takes the left channel.
/// Each may be null.
void fixture_run(EngineFixture *fixture, const float *input, const float *sidechain, float *output, size_t frame_count,
                 uint32_t block_size);
/// Sends `message` in an empty block.
void fixture_send(EngineFixture *fixture, Message message);

/// Reads the first channel. The caller frees the samples. Aborts on failure.
MonoAudio read_mono_audio(const char *path);
