// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/silence_gate.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"

// Levels are measured after a band-pass filter, which rejects DC and noise-shaped dither.
constexpr double HIGH_PASS_HZ = 200;
constexpr double LOW_PASS_HZ = 3000;

/// The reference level is the one that this duration of filtered samples exceeds, so a single click does not set it.
constexpr double REFERENCE_SECONDS = 0.05;
constexpr float RELATIVE_THRESHOLD = 0x1p-7F; // -42 dB
/// A stream whose peak stays below this is silent: two steps of 16-bit audio.
constexpr float MIN_PEAK = 0x1p-14F;

constexpr int64_t BLOCKS_PER_SECOND = 100;
constexpr int64_t LOOKAHEAD_BLOCKS = 20 * BLOCKS_PER_SECOND;
/// Gaps up to this length are kept. It exceeds the beat period at the minimum tempo.
constexpr int64_t MAX_GAP_BLOCKS = 2 * BLOCKS_PER_SECOND;
constexpr int64_t SHORTENED_GAP_BLOCKS = BLOCKS_PER_SECOND / 2;
/// A shorter remainder of a chord on the other side of a gap is an artefact of the chroma frame length.
constexpr double MIN_CHORD_PART_SECONDS = 0.25;
/// The look-ahead, the previous block and the incomplete block.
constexpr int64_t RING_BLOCKS = LOOKAHEAD_BLOCKS + 2;

typedef struct {
    double baseline, first_stage, second_stage;
} FilterState;

typedef struct {
    FilterState initial_state;
    float minimum, maximum; ///< Of the filtered samples.
} Block;

/// A run of input that is emitted unchanged. All values are in samples.
typedef struct {
    uint64_t input_start, output_start, length;
} Segment;

struct SilenceGate {
    SampleSink sink;
    void (*restart)(void *user);
    void *user;
    uint32_t rate;
    size_t block_size, heap_size;
    double high_pass_step, low_pass_step;
    float *ring, *filtered, *zeros;
    float *heap; ///< A min-heap of the largest filtered magnitudes. Its root is the reference level.
    Segment *segments;
    size_t segment_capacity;
    Block blocks[RING_BLOCKS];
    struct {
        FilterState filter;
        int64_t block_count, next_block; ///< Complete blocks received, and the next one to emit or drop.
        int64_t next_audible_block;      ///< The cursor of the forward search.
        size_t partial_count, segment_count;
        uint64_t input_count, output_count; ///< `input_count` is set when draining begins.
        float input_peak, output_peak;
        bool is_in_segment, is_draining, is_out_of_memory;
    } stream;
};

SilenceGate *silence_gate_new(uint32_t rate, SampleSink sink, void (*restart)(void *user), void *user,
                              VoxlimeError *error)
{
    SilenceGate *gate = nullptr;
    if (!ALLOCATE(gate, 1, error))
        return nullptr;
    gate->sink = sink;
    gate->restart = restart;
    gate->user = user;
    gate->rate = rate;
    gate->block_size = rate / BLOCKS_PER_SECOND;
    gate->heap_size = (size_t)(REFERENCE_SECONDS * rate);
    gate->high_pass_step = 1 - exp(-2 * M_PI * HIGH_PASS_HZ / rate);
    gate->low_pass_step = 1 - exp(-2 * M_PI * LOW_PASS_HZ / rate);
    if (ALLOCATE(gate->ring, RING_BLOCKS * gate->block_size, error) &&
        ALLOCATE(gate->filtered, gate->block_size, error) && ALLOCATE(gate->zeros, gate->block_size, error) &&
        ALLOCATE(gate->heap, gate->heap_size, error))
        return gate;
    silence_gate_free(gate);
    return nullptr;
}

void silence_gate_free(SilenceGate *gate)
{
    if (!gate)
        return;
    free(gate->ring);
    free(gate->filtered);
    free(gate->zeros);
    free(gate->heap);
    free(gate->segments);
    free(gate);
}

void silence_gate_reset(SilenceGate *gate)
{
    memset(&gate->stream, 0, sizeof gate->stream);
    memset(gate->heap, 0, gate->heap_size * sizeof *gate->heap);
}

static size_t get_ring_index(int64_t block_index)
{
    return (size_t)block_index % RING_BLOCKS;
}

static float *get_block_samples(const SilenceGate *gate, int64_t index)
{
    return gate->ring + get_ring_index(index) * gate->block_size;
}

/// Fills `gate->filtered` from block `index`, and returns the filter's state after it.
static FilterState filter_block(SilenceGate *gate, int64_t index)
{
    const Block *block = &gate->blocks[get_ring_index(index)];
    const float *samples = get_block_samples(gate, index);
    const double high_step = gate->high_pass_step;
    const double low_step = gate->low_pass_step;
    FilterState state = block->initial_state;
    for (size_t i = 0; i < gate->block_size; ++i) {
        state.baseline = (1 - high_step) * state.baseline + high_step * samples[i];
        state.first_stage = (1 - low_step) * state.first_stage + low_step * (samples[i] - state.baseline);
        state.second_stage = (1 - low_step) * state.second_stage + low_step * state.first_stage;
        gate->filtered[i] = (float)state.second_stage;
    }
    // Digital silence must not decay into slow subnormal numbers.
    return fabs(state.baseline) + fabs(state.first_stage) + fabs(state.second_stage) < 1e-18 ? (FilterState){} : state;
}

static void replace_heap_root(float *heap, size_t size, float value)
{
    size_t parent = 0;
    for (size_t child = 1; child < size; parent = child, child = 2 * child + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= value)
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = value;
}

static float get_threshold(const SilenceGate *gate)
{
    return gate->stream.input_peak < MIN_PEAK ? INFINITY : RELATIVE_THRESHOLD * gate->heap[0];
}

static float get_block_peak(const Block *block)
{
    return MAX(block->maximum, -block->minimum);
}

static void close_block(SilenceGate *gate)
{
    auto const stream = &gate->stream;
    Block *block = &gate->blocks[get_ring_index(stream->block_count)];
    *block = (Block){.initial_state = stream->filter};
    stream->filter = filter_block(gate, stream->block_count++);
    stream->partial_count = 0;
    float minimum = 0;
    float maximum = 0;
    for (size_t i = 0; i < gate->block_size; ++i) {
        const float value = gate->filtered[i];
        minimum = MIN(minimum, value);
        maximum = MAX(maximum, value);
        if (fabsf(value) > gate->heap[0])
            replace_heap_root(gate->heap, gate->heap_size, fabsf(value));
    }
    block->minimum = minimum;
    block->maximum = maximum;
    stream->input_peak = MAX(stream->input_peak, get_block_peak(block));
}

/// Returns the block's peak, limited by the swing in both directions around it. A step of the DC level excites the
/// filter in one direction only, and so has no level.
static float get_block_level(const SilenceGate *gate, int64_t index)
{
    float minimum = 0;
    float maximum = 0;
    for (int64_t i = MAX(index - 1, 0); i <= index + 1 && i < gate->stream.block_count; ++i) {
        minimum = MIN(minimum, gate->blocks[get_ring_index(i)].minimum);
        maximum = MAX(maximum, gate->blocks[get_ring_index(i)].maximum);
    }
    const float swing = MIN(maximum, -minimum);
    const float peak = get_block_peak(&gate->blocks[get_ring_index(index)]);
    return MIN(peak, 2 * swing);
}

/// Whether an audible block follows block `index` within MAX_GAP_BLOCKS.
static bool is_sound_ahead(SilenceGate *gate, int64_t index, float threshold)
{
    auto const stream = &gate->stream;
    const int64_t end = MIN(index + 1 + MAX_GAP_BLOCKS, stream->block_count);
    stream->next_audible_block = MAX(stream->next_audible_block, index + 1);
    while (stream->next_audible_block < end && get_block_level(gate, stream->next_audible_block) <= threshold)
        ++stream->next_audible_block;
    return stream->next_audible_block < end;
}

static void emit_samples(SilenceGate *gate, const float *samples, size_t count)
{
    gate->stream.output_count += count;
    gate->sink(gate->user, samples, count);
}

static bool reserve_segment(SilenceGate *gate)
{
    if (gate->stream.segment_count < gate->segment_capacity)
        return true;
    const size_t capacity = 2 * gate->segment_capacity + 16;
    Segment *segments = reallocarray(gate->segments, capacity, sizeof *segments);
    if (!segments)
        return false;
    gate->segments = segments;
    gate->segment_capacity = capacity;
    return true;
}

static void begin_segment(SilenceGate *gate, uint64_t input_start)
{
    auto const stream = &gate->stream;
    for (int64_t i = 0; stream->segment_count && i < SHORTENED_GAP_BLOCKS; ++i)
        emit_samples(gate, gate->zeros, gate->block_size);
    if (reserve_segment(gate))
        gate->segments[stream->segment_count++] = (Segment){input_start, stream->output_count, 0};
    else
        stream->is_out_of_memory = true;
}

/// Emits or drops the oldest buffered block.
static void process_next_block(SilenceGate *gate)
{
    auto const stream = &gate->stream;
    const int64_t index = stream->next_block++;
    const float threshold = get_threshold(gate);
    if (stream->output_count && stream->output_peak <= threshold) {
        stream->output_count = stream->segment_count = 0;
        stream->output_peak = 0;
        stream->is_in_segment = false;
        gate->restart(gate->user);
    }
    const float level = get_block_level(gate, index);
    if (level <= threshold && !stream->is_in_segment)
        return;
    const bool is_first = !stream->is_in_segment;
    stream->is_in_segment = is_sound_ahead(gate, index, threshold);
    size_t start = 0;
    size_t end = gate->block_size;
    if (is_first || !stream->is_in_segment)
        filter_block(gate, index);
    while (is_first && start < end && fabsf(gate->filtered[start]) <= threshold)
        ++start;
    while (!stream->is_in_segment && start < end && fabsf(gate->filtered[end - 1]) <= threshold)
        --end;
    if (is_first)
        begin_segment(gate, index * gate->block_size + start);
    stream->output_peak = MAX(stream->output_peak, level);
    if (!stream->is_out_of_memory)
        gate->segments[stream->segment_count - 1].length += end - start;
    emit_samples(gate, get_block_samples(gate, index) + start, end - start);
}

void silence_gate_feed(SilenceGate *gate, const float *samples, size_t count)
{
    auto const stream = &gate->stream;
    for (size_t done = 0; done < count;) {
        const size_t size = MIN(count - done, gate->block_size - stream->partial_count);
        memcpy(get_block_samples(gate, stream->block_count) + stream->partial_count, samples + done,
               size * sizeof *samples);
        done += size;
        stream->partial_count += size;
        if (stream->partial_count == gate->block_size)
            close_block(gate);
        if (stream->block_count - stream->next_block > LOOKAHEAD_BLOCKS)
            process_next_block(gate);
    }
}

bool silence_gate_drain(SilenceGate *gate, size_t max_count)
{
    auto const stream = &gate->stream;
    if (!stream->is_draining) {
        // The filter's response outlasts the input, exactly as it does before trailing silence.
        stream->is_draining = true;
        stream->input_count = stream->block_count * gate->block_size + stream->partial_count;
        silence_gate_feed(gate, gate->zeros, gate->block_size - stream->partial_count);
        silence_gate_feed(gate, gate->zeros, gate->block_size);
    }
    for (size_t done = 0; done < max_count && stream->next_block < stream->block_count; done += gate->block_size)
        process_next_block(gate);
    return stream->next_block < stream->block_count;
}

bool silence_gate_check(const SilenceGate *gate, VoxlimeError *error)
{
    return !gate->stream.is_out_of_memory || voxlime_fail_memory(error);
}

uint64_t silence_gate_get_output_count(const SilenceGate *gate)
{
    return gate->stream.output_count;
}

VoxlimeChord *silence_gate_map_chords(const SilenceGate *gate, const VoxlimeChord *chords, size_t *chord_count,
                                      VoxlimeError *error)
{
    VoxlimeChord *mapped = nullptr;
    if (!ALLOCATE(mapped, *chord_count + gate->stream.segment_count, error))
        return nullptr;
    size_t mapped_count = 0;
    for (size_t chord = 0, index = 0; chord < *chord_count && index < gate->stream.segment_count;) {
        const Segment *segment = &gate->segments[index];
        const double segment_start = (double)segment->output_start / gate->rate;
        const double segment_end = segment_start + (double)segment->length / gate->rate;
        const double offset = (double)segment->input_start / gate->rate - segment_start;
        VoxlimeChord part = chords[chord];
        part.start = fmax(part.start, segment_start) + offset;
        part.end = fmin(fmin(part.end, segment_end) + offset, (double)gate->stream.input_count / gate->rate);
        if (part.end - part.start >= fmin(MIN_CHORD_PART_SECONDS, (chords[chord].end - chords[chord].start) / 2))
            mapped[mapped_count++] = part;
        if (chords[chord].end < segment_end)
            ++chord;
        else
            ++index;
    }
    *chord_count = mapped_count;
    return mapped;
}
