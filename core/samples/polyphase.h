// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// Rate conversion by `up` / `down`, with its own taps for each of the `up` phases. It has the response of
/// libsamplerate's medium converter, at many times the speed.
typedef struct Polyphase Polyphase;

constexpr size_t POLYPHASE_BLOCK = 4096;
/// Outputs are written in groups of up to this many.
constexpr int POLYPHASE_GROUP = 16;

/// Whether the table of taps is small enough to stay in cache, as it is for all the common rates.
bool polyphase_supports(uint32_t up, uint32_t down);

[[nodiscard]] Polyphase *polyphase_new(uint32_t up, uint32_t down, VoxlimeError *error);
void polyphase_free(Polyphase *filter);
void polyphase_reset(Polyphase *filter);

/// Takes at most POLYPHASE_BLOCK samples and returns how many it wrote: at most count * up / down + POLYPHASE_GROUP
/// + 1.
size_t polyphase_run(Polyphase *filter, const float *samples, size_t count, float *out);
