// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: analysis of a whole recording on several threads. The recording is split into chunks that
// overlap by as much as a record depends on, so the records are those of a single pass.
#pragma once

enum { VOXLIME_MAX_THREADS = 256 };

/// Mono audio that is read once, in order.
typedef struct {
    uint32_t rate;
    int64_t estimated_frames; ///< Used only to balance the threads. 0 if unknown.
    void *user;
    /// Returns the number of samples written; fewer than `count` ends the audio. One call at a time, on any thread.
    size_t (*read)(void *user, float *mono, size_t count);
    /// Optional. Reports that `count` more samples have been analysed. Threads may call it concurrently.
    void (*progress)(void *user, size_t count);
} VoxlimeAudioSource;

typedef struct {
    const VoxlimeModel *model;
    const VoxlimeSettings *settings;
    unsigned threads; ///< 0 counts as 1.
    bool skip_mel;    ///< Omits the mel records.
    void *user;
    /// Receives each record in order of time, one call at a time, on any thread. False cancels the analysis.
    bool (*record)(void *user, const VoxlimeRecord *record);
    /// Optional. Called before each block of `count` samples, concurrently from all threads. False cancels the
    /// analysis, without waiting for the end of a chunk. Samples where chunks overlap are counted twice.
    bool (*poll)(void *user, size_t count);
} VoxlimeAnalysis;

/// Analyses one pass that starts at position 0. Fails with VOXLIME_CANCELLED if a callback of `analysis` returned
/// false.
VOXLIME_NODISCARD bool voxlime_analyse_source(const VoxlimeAudioSource *source, const VoxlimeAnalysis *analysis,
                                              VoxlimeError *error);
/// The same for `count` samples in memory.
VOXLIME_NODISCARD bool voxlime_analyse_samples(const float *mono, size_t count, uint32_t rate,
                                               const VoxlimeAnalysis *analysis, VoxlimeError *error);
