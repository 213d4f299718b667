// SPDX-License-Identifier: GPL-3.0-or-later
// Splits a source into overlapping chunks. The source is read once, in order, so it needs no seeking: with several
// threads, each copies its chunk in turn and then analyses the copy.
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"

// The overlap costs too much in a shorter chunk. The results or the copy of a longer one take too much memory.
constexpr double MIN_CHUNK_SECONDS = 10;
constexpr double MAX_CHUNK_SECONDS = 300;
constexpr double MAX_COPIED_FRAMES = 1 << 22;
// Keeps a slightly low estimate of the length from adding a chunk.
constexpr int64_t EXTRA_DECISIONS = 2;

typedef struct VoxlimeChunkPlan {
    const VoxlimeAudioSource *source;
    const VoxlimeChunkWork *work;
    unsigned threads;
    int64_t decisions_per_chunk;

    // Owned by the thread that holds chunk `reader_index`.
    int64_t source_position;
    bool is_source_ended, is_last_chunk_read;
    float *overlap; ///< The samples from the next chunk's start up to `source_position`.

    pthread_mutex_t lock;
    pthread_cond_t reader_changed;
    size_t reader_index;
    float *spare_copies[VOXLIME_MAX_THREADS];
    size_t spare_count;
    VoxlimeError error; ///< The first failure.
} ChunkPlan;

static int64_t get_chunk_start(const ChunkPlan *plan, int64_t first_decision)
{
    const double seconds = (double)first_decision * VOXLIME_DECISION_SECONDS - VOXLIME_SECONDS_BEFORE;
    return (int64_t)fmax(0, seconds * plan->source->rate);
}

/// An upper bound, whatever the rounding, on the samples of a chunk that owns `decision_count` decisions.
static size_t get_max_frames(const ChunkPlan *plan, int64_t decision_count)
{
    const double seconds =
        VOXLIME_SECONDS_BEFORE + (double)decision_count * VOXLIME_DECISION_SECONDS + VOXLIME_SECONDS_AFTER;
    return (size_t)(seconds * plan->source->rate) + 2;
}

static VoxlimeChunk make_chunk(ChunkPlan *plan, size_t index)
{
    const int64_t first = (int64_t)index * plan->decisions_per_chunk;
    const int64_t end = first + plan->decisions_per_chunk;
    return (VoxlimeChunk){
        .rate = plan->source->rate,
        .start = get_chunk_start(plan, first),
        .first_decision = first,
        .end_decision = end,
        .plan = plan,
        .position = get_chunk_start(plan, first),
        .stop = (int64_t)(((double)end * VOXLIME_DECISION_SECONDS + VOXLIME_SECONDS_AFTER) * plan->source->rate),
    };
}

/// Reads the samples from `chunk->position` on: first the overlap that the previous chunk left, then the source.
static size_t read_source(VoxlimeChunk *chunk, float *mono, size_t count)
{
    ChunkPlan *plan = chunk->plan;
    const size_t reused = MIN(count, (size_t)(plan->source_position - chunk->position));
    if (reused > 0)
        memcpy(mono, plan->overlap + (chunk->position - chunk->start), reused * sizeof *mono);
    if (reused < count && !plan->is_source_ended) {
        const size_t read_count = plan->source->read(plan->source->user, mono + reused, count - reused);
        plan->is_source_ended = read_count < count - reused;
        const int64_t next_start = get_chunk_start(plan, chunk->end_decision);
        const int64_t first_kept = MAX(next_start, plan->source_position);
        plan->source_position += (int64_t)read_count;
        if (first_kept < plan->source_position)
            memcpy(plan->overlap + (first_kept - next_start), mono + (first_kept - chunk->position),
                   (size_t)(plan->source_position - first_kept) * sizeof *mono);
    }
    const double seconds = (double)plan->source_position / plan->source->rate;
    plan->is_last_chunk_read = chunk->is_last =
        plan->is_source_ended && seconds < (double)chunk->end_decision * VOXLIME_DECISION_SECONDS;
    return MIN(count, (size_t)(plan->source_position - chunk->position));
}

size_t voxlime_chunk_read(VoxlimeChunk *chunk, float *mono, size_t count)
{
    count = MIN(count, (size_t)(chunk->stop - chunk->position));
    if (chunk->samples)
        memcpy(mono, chunk->samples + (chunk->position - chunk->start), count * sizeof *mono);
    else
        count = read_source(chunk, mono, count);
    chunk->position += (int64_t)count;
    const VoxlimeAudioSource *source = chunk->plan->source;
    const bool is_overlap =
        chunk->start > 0 && (size_t)(chunk->position - chunk->start) < get_max_frames(chunk->plan, 0);
    if (source->progress && !is_overlap)
        source->progress(source->user, count);
    return count;
}

bool voxlime_chunk_owns_record(const VoxlimeChunk *chunk, const VoxlimeRecord *record)
{
    if (record->type == VOXLIME_RECORD_HEADER)
        return chunk->first_decision == 0;
    if (record->type == VOXLIME_RECORD_END)
        return chunk->is_last;
    const int64_t decision = llround(record->time / VOXLIME_DECISION_SECONDS);
    return decision >= chunk->first_decision && decision < chunk->end_decision;
}

/// Waits until the previous chunk has been read, then copies this one. Returns the copy, which may be null on failure.
static float *copy_chunk(VoxlimeChunk *chunk, size_t index, VoxlimeError *error)
{
    ChunkPlan *plan = chunk->plan;
    pthread_mutex_lock(&plan->lock);
    while (plan->reader_index != index)
        pthread_cond_wait(&plan->reader_changed, &plan->lock);
    float *copy = plan->spare_count ? plan->spare_copies[--plan->spare_count] : nullptr;
    pthread_mutex_unlock(&plan->lock);

    // Not zeroed: a short chunk leaves the rest untouched.
    if (!copy && !plan->is_last_chunk_read)
        copy = malloc(get_max_frames(plan, plan->decisions_per_chunk) * sizeof *copy);
    if (copy && !plan->is_last_chunk_read) {
        chunk->stop = chunk->start + (int64_t)read_source(chunk, copy, (size_t)(chunk->stop - chunk->start));
        chunk->samples = copy;
    } else {
        // No result after the last chunk's is consumed, so only a failed allocation is ever reported.
        if (!plan->is_last_chunk_read)
            voxlime_fail_memory(error);
        plan->is_last_chunk_read = true;
    }

    pthread_mutex_lock(&plan->lock);
    ++plan->reader_index;
    pthread_cond_broadcast(&plan->reader_changed);
    pthread_mutex_unlock(&plan->lock);
    return copy;
}

static void release_chunk(ChunkPlan *plan, float *copy, const VoxlimeError *error)
{
    pthread_mutex_lock(&plan->lock);
    if (copy)
        plan->spare_copies[plan->spare_count++] = copy;
    if (plan->error.status == VOXLIME_OK)
        plan->error = *error;
    pthread_mutex_unlock(&plan->lock);
}

static bool analyse_chunk(void *user, size_t index, FILE *out)
{
    ChunkPlan *plan = user;
    VoxlimeChunk chunk = make_chunk(plan, index);
    VoxlimeError error = {};
    float *copy = plan->threads > 1 ? copy_chunk(&chunk, index, &error) : nullptr;
    const bool analysed =
        (plan->threads == 1 || chunk.samples) && plan->work->analyse(plan->work->user, &chunk, out, &error);
    release_chunk(plan, copy, &error);
    // The number of chunks is not known in advance, so a final byte marks the last.
    (void)fputc(chunk.is_last, out);
    return analysed;
}

static bool consume_chunk(void *user, size_t index, const char *bytes, size_t size)
{
    ChunkPlan *plan = user;
    VoxlimeChunk chunk = make_chunk(plan, index);
    chunk.is_last = bytes[size - 1];
    VoxlimeError error = {};
    const bool consumed = plan->work->consume_result(plan->work->user, &chunk, bytes, size - 1, &error);
    release_chunk(plan, nullptr, &error);
    return consumed && !chunk.is_last;
}

/// Chooses chunks of equal length whose number is a multiple of the thread count.
static void choose_chunk_length(ChunkPlan *plan, unsigned max_threads)
{
    const double rate = plan->source->rate;
    const double seconds = plan->source->estimated_frames > 0 ? (double)plan->source->estimated_frames / rate : 86400;
    plan->threads = (unsigned)fmax(1, fmin(MIN(max_threads, VOXLIME_MAX_THREADS), seconds / MIN_CHUNK_SECONDS));
    const double max_seconds = fmin(MAX_CHUNK_SECONDS, MAX_COPIED_FRAMES / rate);
    const double chunk_seconds =
        plan->threads == 1 ? MAX_CHUNK_SECONDS : seconds / plan->threads / ceil(seconds / plan->threads / max_seconds);
    plan->decisions_per_chunk =
        (int64_t)(fmax(MIN_CHUNK_SECONDS, chunk_seconds) / VOXLIME_DECISION_SECONDS) + EXTRA_DECISIONS;
}

bool voxlime_run_chunks(const VoxlimeAudioSource *source, unsigned threads, const VoxlimeChunkWork *work,
                        VoxlimeError *error)
{
    if (source->rate < VOXLIME_MIN_RATE || source->rate > VOXLIME_MAX_RATE)
        return voxlime_fail(error, "sample rate %u Hz is outside %d to %d Hz", source->rate, VOXLIME_MIN_RATE,
                            VOXLIME_MAX_RATE);
    ChunkPlan plan = {
        .source = source,
        .work = work,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .reader_changed = PTHREAD_COND_INITIALIZER,
    };
    choose_chunk_length(&plan, threads);
    const VoxlimeJobs jobs = {
        .count = SIZE_MAX,
        .threads = plan.threads,
        .user = &plan,
        .work = analyse_chunk,
        .consume_result = consume_chunk,
        .stop_at_failure = true,
        .max_pending_per_thread = 2,
    };
    const bool finished = ALLOCATE(plan.overlap, get_max_frames(&plan, 0), error) && voxlime_run_jobs(&jobs, error);
    free(plan.overlap);
    while (plan.spare_count > 0)
        free(plan.spare_copies[--plan.spare_count]);
    return plan.error.status == VOXLIME_OK ? finished
                                           : voxlime_fail_with(error, plan.error.status, "%s", plan.error.message);
}
