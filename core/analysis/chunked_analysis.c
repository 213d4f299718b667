// SPDX-License-Identifier: GPL-3.0-or-later
// Runs an analyser on each chunk, and joins their records into one pass.
#include <string.h>

#include "analysis/analyser.h"
#include "analysis/window_stream.h"
#include "base/cancel.h"
#include "base/integers.h"
#include "base/memory.h"

constexpr size_t BLOCK_FRAMES = 4096;

typedef struct {
    const VoxlimeAnalysis *analysis;
    uint32_t rate;
} Job;

typedef struct {
    const VoxlimeChunk *chunk;
    bool skip_mel;
    FILE *out;
} RecordWriter;

/// The bytes of `record` that its type uses. A decision takes a small part of the union.
static size_t get_record_size(const VoxlimeRecord *record)
{
    if (record->type == VOXLIME_RECORD_DECISION)
        return offsetof(VoxlimeRecord, decision) + sizeof record->decision;
    return sizeof *record;
}

static void store_record(void *user, const VoxlimeRecord *record)
{
    const RecordWriter *writer = user;
    if (voxlime_chunk_owns_record(writer->chunk, record) && !(writer->skip_mel && record->type == VOXLIME_RECORD_MEL))
        (void)fwrite(record, get_record_size(record), 1, writer->out);
}

static bool feed_chunk(VoxlimeAnalyser *analyser, VoxlimeChunk *chunk, const VoxlimeAnalysis *analysis,
                       VoxlimeError *error)
{
    voxlime_analyser_begin(analyser, chunk->start);
    float mono[BLOCK_FRAMES];
    for (size_t count; (count = voxlime_chunk_read(chunk, mono, BLOCK_FRAMES)) > 0;) {
        if (analysis->poll && !analysis->poll(analysis->user, count))
            return fail_cancelled(error);
        if (!voxlime_analyser_feed(analyser, mono, count, error))
            return false;
    }
    return voxlime_analyser_finish(analyser, error);
}

static bool analyse_chunk(void *user, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error)
{
    const Job *job = user;
    const VoxlimeAnalysis *analysis = job->analysis;
    const VoxlimeListener listener = {.user = &(RecordWriter){chunk, analysis->skip_mel, out}, .record = store_record};
    VoxlimeAnalyser *analyser =
        analyser_new_batched(job->rate, analysis->model, analysis->settings, listener, MAX_BATCH_SIZE, error);
    const bool analysed = analyser && feed_chunk(analyser, chunk, analysis, error);
    voxlime_analyser_free(analyser);
    return analysed;
}

static bool emit_records(void *user, const VoxlimeChunk *, const char *bytes, size_t size, VoxlimeError *error)
{
    const VoxlimeAnalysis *analysis = ((const Job *)user)->analysis;
    VoxlimeRecord record = {};
    for (size_t offset = 0; offset < size; offset += get_record_size(&record)) {
        memcpy(&record.type, bytes + offset + offsetof(VoxlimeRecord, type), sizeof record.type);
        memcpy(&record, bytes + offset, get_record_size(&record));
        if (!analysis->record(analysis->user, &record))
            return voxlime_fail_with(error, VOXLIME_CANCELLED, "the record callback cancelled the analysis");
    }
    return true;
}

bool voxlime_analyse_source(const VoxlimeAudioSource *source, const VoxlimeAnalysis *analysis, VoxlimeError *error)
{
    return VOXLIME_REQUIRE(source, error) && VOXLIME_REQUIRE(source->read, error) && VOXLIME_REQUIRE(analysis, error) &&
           VOXLIME_REQUIRE(analysis->model, error) && VOXLIME_REQUIRE(analysis->settings, error) &&
           VOXLIME_REQUIRE(analysis->record, error) &&
           voxlime_run_chunks(source, analysis->threads,
                              &(VoxlimeChunkWork){&(Job){analysis, source->rate}, analyse_chunk, emit_records}, error);
}

typedef struct {
    const float *samples;
    size_t count, position;
} ArrayReader;

static size_t read_array(void *user, float *mono, size_t count)
{
    ArrayReader *reader = user;
    count = MIN(count, reader->count - reader->position);
    if (count > 0)
        memcpy(mono, reader->samples + reader->position, count * sizeof *mono);
    reader->position += count;
    return count;
}

bool voxlime_analyse_samples(const float *mono, size_t count, uint32_t rate, const VoxlimeAnalysis *analysis,
                             VoxlimeError *error)
{
    const VoxlimeAudioSource source = {
        .rate = rate,
        .estimated_frames = (int64_t)MAX(count, 1),
        .user = &(ArrayReader){mono, count, 0},
        .read = read_array,
    };
    return (count == 0 || VOXLIME_REQUIRE(mono, error)) && voxlime_analyse_source(&source, analysis, error);
}
