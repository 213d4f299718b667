// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h> for the programs of this source tree: the thread pool and the chunks behind chunks.h.
#pragma once

/// Jobs that run concurrently, and whose results are consumed in order.
typedef struct {
    size_t count;
    unsigned threads;
    void *user;
    /// Runs one job and writes its result to `out`. Jobs start in order of `index`.
    bool (*work)(void *user, size_t index, FILE *out);
    /// Receives the result of each successful job, one call at a time. False cancels the remaining jobs.
    bool (*consume_result)(void *user, size_t index, const char *bytes, size_t size);
    bool stop_at_failure;
    /// Limits the results that wait for an earlier job, and so their memory. 0 selects a large default.
    unsigned max_pending_per_thread;
} VoxlimeJobs;

/// Returns false if a job failed or memory ran out. It fills `error` only in the second case.
bool voxlime_run_jobs(const VoxlimeJobs *jobs, VoxlimeError *error);

typedef struct {
    uint32_t rate;
    int64_t start;                        ///< The position of its first sample.
    int64_t first_decision, end_decision; ///< The decisions whose records it owns.
    bool is_last; ///< The audio ends within its decisions. Valid once voxlime_chunk_read() has returned 0.
    // Private:
    struct VoxlimeChunkPlan *plan;
    int64_t position, stop;
    const float *samples;
} VoxlimeChunk;

/// Reads up to `count` samples. Returns 0 at the end of the chunk.
size_t voxlime_chunk_read(VoxlimeChunk *chunk, float *mono, size_t count);
/// Whether `record` belongs to this chunk rather than to a neighbour that overlaps it.
bool voxlime_chunk_owns_record(const VoxlimeChunk *chunk, const VoxlimeRecord *record);

typedef struct {
    void *user;
    /// Analyses one whole chunk, concurrently with others, and writes the result to `out`.
    bool (*analyse)(void *user, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error);
    /// Receives each chunk's result, in order and one call at a time.
    bool (*consume_result)(void *user, const VoxlimeChunk *chunk, const char *bytes, size_t size, VoxlimeError *error);
} VoxlimeChunkWork;

bool voxlime_run_chunks(const VoxlimeAudioSource *source, unsigned threads, const VoxlimeChunkWork *work,
                        VoxlimeError *error);
