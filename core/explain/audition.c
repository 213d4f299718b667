// SPDX-License-Identifier: GPL-3.0-or-later
// Overlap-add under Hann windows. Frames end at multiples of the hop on the timeline, so the output depends on
// neither the block size nor where the stream began.
#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"
#include "explain/overlap_add.h"

constexpr double MAX_WAIT_SECONDS = 10;
constexpr float MAX_SAMPLE_MAGNITUDE = 1e9F; // A larger sample would overflow the transform.
constexpr size_t MAX_EXPLANATIONS = 128;

const char *const voxlime_part_names[] = {"supporting", "opposing", "rest", "all", nullptr};

/// A ranked component: positions and bins, each up to but not including its end.
typedef struct {
    int64_t start, end;
    uint32_t first_bin, end_bin;
    float weight;
} Patch;

typedef struct {
    size_t count;
    Patch patches[2 * VOXLIME_MAX_TOP];
} Patches;

struct VoxlimeAudition {
    uint32_t rate, channels;
    int64_t size, hop, bins, wait;
    Spectrum *spectrum;
    int64_t capacity; ///< Of each channel's history; a multiple of the hop.
    int64_t start, position;
    float *history; ///< A ring of input for each channel, indexed by position.
    float *sums;    ///< `size` samples of output for each channel; the first hop is complete.
    float *frame, *gains;
    size_t explanation_count;
    Patches explanations[MAX_EXPLANATIONS];
};

VoxlimeAudition *voxlime_audition_new(uint32_t rate, uint32_t channels, double wait_seconds, VoxlimeError *error)
{
    if (rate < VOXLIME_MIN_RATE || rate > VOXLIME_MAX_RATE || channels < 1 || channels > VOXLIME_MAX_CHANNELS ||
        !(wait_seconds >= 0 && wait_seconds <= MAX_WAIT_SECONDS)) {
        voxlime_fail(error, "audition takes %d to %d Hz, 1 to %d channels and a wait of 0 to %d s", VOXLIME_MIN_RATE,
                     VOXLIME_MAX_RATE, VOXLIME_MAX_CHANNELS, (int)MAX_WAIT_SECONDS);
        return nullptr;
    }
    VoxlimeAudition *self = nullptr;
    if (!ALLOCATE(self, 1, error))
        return nullptr;
    self->rate = rate;
    self->channels = channels;
    self->size = get_overlap_frame_size(rate);
    self->hop = self->size / OVERLAP;
    self->bins = self->size / 2 + 1;
    self->wait = round_up(llround(wait_seconds * rate), self->hop);
    self->capacity = self->wait + self->size;
    if (!ALLOCATE(self->history, channels * self->capacity, error) ||
        !ALLOCATE(self->sums, channels * self->size, error) || !ALLOCATE(self->frame, self->size, error) ||
        !ALLOCATE(self->gains, self->bins, error) || !(self->spectrum = overlap_spectrum_new(self->size, error))) {
        voxlime_audition_free(self);
        return nullptr;
    }
    return self;
}

void voxlime_audition_free(VoxlimeAudition *self)
{
    if (!self)
        return;
    spectrum_free(self->spectrum);
    free(self->history);
    free(self->sums);
    free(self->frame);
    free(self->gains);
    free(self);
}

uint32_t voxlime_audition_latency(const VoxlimeAudition *self)
{
    return self->wait + self->size;
}

void voxlime_audition_begin(VoxlimeAudition *self, int64_t position)
{
    // The history is too long to clear on the audio thread; what lies before `start` is never read.
    self->start = self->position = position;
    self->explanation_count = 0;
    memset(self->sums, 0, self->channels * self->size * sizeof(float));
}

static uint32_t get_bin_index(const VoxlimeAudition *self, float hertz)
{
    return MIN((int64_t)ceil((double)hertz * (double)self->size / self->rate), self->bins);
}

static void add_patches(const VoxlimeAudition *self, const VoxlimeRecord *record, const VoxlimeRanking *ranking,
                        Patches *patches)
{
    const VoxlimeEdges *edges = &record->explanation.edges;
    const bool temporal = edges->band_blocks == 1; // Then it is the whole sound, not just what the detector hears.
    for (size_t i = 0; i < ranking->count; ++i) {
        const uint32_t time = ranking->components[i] / edges->band_blocks;
        const uint32_t band = ranking->components[i] % edges->band_blocks;
        patches->patches[patches->count++] = (Patch){
            .start = llround(edges->seconds[time] * self->rate),
            .end = llround(edges->seconds[time + 1] * self->rate),
            .first_bin = temporal ? 0 : get_bin_index(self, edges->hertz[band]),
            .end_bin = temporal ? self->bins : get_bin_index(self, edges->hertz[band + 1]),
            .weight = record->explanation.fit.weights[ranking->components[i]],
        };
    }
}

void voxlime_audition_add(VoxlimeAudition *self, const VoxlimeRecord *record)
{
    if (record->type != VOXLIME_RECORD_EXPLANATION)
        return;
    Patches *patches = &self->explanations[self->explanation_count++ % MAX_EXPLANATIONS];
    patches->count = 0;
    const VoxlimeExplanation *fit = &record->explanation.fit;
    if (record->explanation.voice && voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING))
        add_patches(self, record, &fit->supporting, patches);
    if (voxlime_explanation_has_effect(fit, VOXLIME_OPPOSING))
        add_patches(self, record, &fit->opposing, patches);
}

/// Sets the gains of the frame centred on `centre`; false if they are all zero.
VECTORISED static bool compute_gains(VoxlimeAudition *self, VoxlimePart part, int64_t centre)
{
    float *votes = memset(self->gains, 0, self->bins * sizeof(float));
    for (size_t i = 0; i < self->explanation_count && i < MAX_EXPLANATIONS; ++i)
        for (size_t j = 0; j < self->explanations[i].count; ++j) {
            const Patch patch = self->explanations[i].patches[j];
            if (patch.start <= centre && centre < patch.end)
                for (size_t bin = patch.first_bin; bin < patch.end_bin; ++bin)
                    votes[bin] += patch.weight;
        }
    const float unity = 1 / (OVERLAP_GAIN * (float)self->size);
    const float supporting = part == VOXLIME_PART_SUPPORTING || part == VOXLIME_PART_ALL ? unity : 0;
    const float opposing = part == VOXLIME_PART_OPPOSING || part == VOXLIME_PART_ALL ? unity : 0;
    const float rest = part == VOXLIME_PART_REST || part == VOXLIME_PART_ALL ? unity : 0;
    int kept = 0;
    for (int64_t bin = 0; bin < self->bins; ++bin) {
        self->gains[bin] = votes[bin] > 0 ? supporting : votes[bin] < 0 ? opposing : rest;
        kept += self->gains[bin] != 0;
    }
    return kept > 0;
}

static float *get_history_pointer(const VoxlimeAudition *self, size_t channel, int64_t position)
{
    return self->history + channel * self->capacity + (position - floor_div(position, self->capacity) * self->capacity);
}

VECTORISED static void add_masked_frame(VoxlimeAudition *self, size_t channel, int64_t first, float *restrict sums)
{
    for (int64_t offset = 0; offset < self->size; offset += self->hop)
        memcpy(self->frame + offset, get_history_pointer(self, channel, first + offset), self->hop * sizeof(float));
    memset(self->frame, 0, MIN(MAX(self->start - first, 0), self->size) * sizeof(float));
    float *restrict pairs = spectrum_transform(self->spectrum, self->frame);
    for (int64_t bin = 0; bin < self->bins; ++bin) {
        pairs[2 * bin] *= self->gains[bin];
        pairs[2 * bin + 1] *= self->gains[bin];
    }
    const float *masked = spectrum_invert(self->spectrum);
    const float *window = spectrum_window(self->spectrum);
    for (int64_t i = 0; i < self->size; ++i)
        sums[i] += masked[i] * window[i];
}

static void synthesize_frame(VoxlimeAudition *self, VoxlimePart part)
{
    const int64_t first = self->position - self->wait - self->size;
    const bool audible = compute_gains(self, part, first + self->size / 2);
    for (size_t channel = 0; channel < self->channels; ++channel) {
        float *sums = self->sums + channel * self->size;
        memmove(sums, sums + self->hop, (self->size - self->hop) * sizeof(float));
        memset(sums + self->size - self->hop, 0, self->hop * sizeof(float));
        if (audible)
            add_masked_frame(self, channel, first, sums);
    }
}

/// Samples lie `stride` apart. Null inputs stand for silence, and null outputs are dropped.
static void process_frames(VoxlimeAudition *self, VoxlimePart part, const float *const *inputs, float *const *outputs,
                           size_t stride, int64_t frames)
{
    for (int64_t done = 0; done < frames;) {
        const int64_t phase = self->position - floor_div(self->position, self->hop) * self->hop;
        const int64_t count = MIN(frames - done, self->hop - phase);
        for (size_t channel = 0; channel < self->channels; ++channel) {
            float *history = get_history_pointer(self, channel, self->position);
            for (int64_t i = 0; i < count; ++i) {
                const float sample = inputs ? inputs[channel][(done + i) * stride] : 0;
                history[i] = fabsf(sample) <= MAX_SAMPLE_MAGNITUDE ? sample : 0;
            }
        }
        for (size_t channel = 0; outputs && channel < self->channels; ++channel)
            for (int64_t i = 0; i < count; ++i)
                outputs[channel][(done + i) * stride] = self->sums[channel * self->size + phase + i];
        done += count;
        self->position += count;
        if (phase + count == self->hop)
            synthesize_frame(self, part);
    }
}

void voxlime_audition_process(VoxlimeAudition *self, VoxlimePart part, const float *const *inputs,
                              float *const *outputs, size_t frames)
{
    process_frames(self, part, inputs, outputs, 1, (int64_t)frames);
}

bool voxlime_audition_render(const VoxlimeRecord *record, VoxlimePart part, uint32_t rate, uint32_t channels,
                             int64_t position, float *samples, size_t frames, VoxlimeError *error)
{
    VoxlimeAudition *self = voxlime_audition_new(rate, channels, 0, error);
    if (!self)
        return false;
    voxlime_audition_begin(self, position);
    voxlime_audition_add(self, record);

    // Writing trails reading by the latency: first only read, then do both, then only write.
    const int64_t latency = voxlime_audition_latency(self);
    const int64_t lead = MIN(latency, (int64_t)frames);
    float *head[VOXLIME_MAX_CHANNELS] = {};
    float *tail[VOXLIME_MAX_CHANNELS] = {};
    const float *ahead[VOXLIME_MAX_CHANNELS] = {};
    for (size_t channel = 0; channel < channels; ++channel) {
        head[channel] = samples + channel;
        ahead[channel] = samples + channel + lead * channels;
        tail[channel] = samples + channel + (frames - lead) * channels;
    }
    process_frames(self, part, (const float *const *)head, nullptr, channels, lead);
    process_frames(self, part, nullptr, nullptr, channels, latency - lead);
    process_frames(self, part, ahead, head, channels, (int64_t)frames - lead);
    process_frames(self, part, nullptr, tail, channels, lead);
    voxlime_audition_free(self);
    return true;
}
