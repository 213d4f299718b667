// SPDX-License-Identifier: GPL-3.0-or-later
// Removes leading and trailing silence from a stream and shortens long gaps. Silence is relative to the stream's own
// level, and the cuts are sample-accurate, so the output does not depend on gain or on inaudible padding.
#pragma once

#include "samples/resampler.h"

typedef struct SilenceGate SilenceGate;

/// The output goes to `sink`, up to 20 s late. `restart` is called when louder input shows that all output so far was
/// leading noise: the receiver must discard it.
[[nodiscard]] SilenceGate *silence_gate_new(uint32_t rate, SampleSink sink, void (*restart)(void *user), void *user,
                                            VoxlimeError *error);
void silence_gate_free(SilenceGate *gate);
void silence_gate_reset(SilenceGate *gate);

/// `samples` must be finite.
void silence_gate_feed(SilenceGate *gate, const float *samples, size_t count);
/// Ends the input and emits up to about `max_count` buffered samples. Returns false when none remain.
bool silence_gate_drain(SilenceGate *gate, size_t max_count);

/// Fails if an allocation has failed since the last reset.
[[nodiscard]] bool silence_gate_check(const SilenceGate *gate, VoxlimeError *error);
/// Returns the number of samples emitted since the last reset or restart.
uint64_t silence_gate_get_output_count(const SilenceGate *gate);
/// Returns `chords` converted from output time to input time and split at removed gaps, and updates `chord_count`.
/// The caller frees the result.
[[nodiscard]] VoxlimeChord *silence_gate_map_chords(const SilenceGate *gate, const VoxlimeChord *chords,
                                                    size_t *chord_count, VoxlimeError *error);
