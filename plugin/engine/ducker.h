// SPDX-License-Identifier: GPL-3.0-or-later
// The ducker's audio path: key selection, delay line and gain envelope. Only ducker_new() and ducker_free() are not
// real-time safe.
#pragma once

#include "plugin/engine/thread_queues.h"

typedef struct Ducker Ducker;

Ducker *ducker_new(ThreadQueues *queues);
void ducker_free(Ducker *ducker);
/// Clears the delay line and the envelope.
void ducker_reset(Ducker *ducker);

/// Applies the controls for a block that starts at `clock`, and returns the latency in frames.
/// `is_sidechain_delayed`: the host aligns the side chain with the plugin's output instead of its input.
uint32_t ducker_begin_block(Ducker *ducker, const Controls *controls, int64_t clock, bool is_sidechain_delayed);
/// Returns the timing of the triggers that this block needs.
Timing ducker_get_trigger_timing(const Ducker *ducker);
/// Replaces `key`, which holds the side chain, with the audio to analyse.
void ducker_select_key(Ducker *ducker, const Slice *main, Slice *key, bool is_sidechain_connected);
/// Returns the clock of the trigger that sets the gain when the input is at `clock`.
int64_t ducker_get_trigger_clock(const Ducker *ducker, int64_t clock);
/// Processes the slice at `clock` in place.
void ducker_process(Ducker *ducker, int64_t clock, Slice *slice);
void ducker_write_meters(const Ducker *ducker, Meters *meters);

// These may be called from any thread.

typedef struct {
    float reduction_db;
    bool has_voice;
} DuckerLevel;

DuckerLevel ducker_get_level(const Ducker *ducker);
/// Whether the side chain has had a signal. It is part of the saved state.
bool ducker_has_sidechain(const Ducker *ducker);
void ducker_set_has_sidechain(Ducker *ducker, bool has_sidechain);
