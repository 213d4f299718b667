// SPDX-License-Identifier: GPL-3.0-or-later
#include <math.h>
#include <voxlime.h>

#include "base/integers.h"
#include "base/vector.h"

// Far above any real level, yet low enough that a frame's power cannot overflow.
constexpr float MAX_AMPLITUDE = 1e10F;

constexpr uint32_t BLOCKS_PER_SECOND = 16;
// The correlation is estimated from about this many frames of each block.
constexpr uint32_t SAMPLED_FRAMES = 128;
// The channels have opposite polarity if their correlation coefficient is below -SIGNIFICANCE / sqrt(n), where n is
// the effective number of blocks in the history. Uncorrelated channels stay above that, however short the history is.
constexpr double SIGNIFICANCE = 0.5;
// Input below this power (-90 dBFS) never inverts a channel.
constexpr double MIN_POWER = 1e-9;

static float sanitize_sample(float sample)
{
    const float limited = fabsf(sample) < MAX_AMPLITUDE ? sample : copysignf(MAX_AMPLITUDE, sample);
    return isfinite(sample) ? limited : 0;
}

VECTORISED static void add_channel(const float *samples, size_t stride, size_t frames, float gain, float *restrict mono)
{
    for (size_t i = 0; i < frames; ++i)
        mono[i] += sanitize_sample(samples[i * stride]) * gain;
}

void voxlime_downmix(const float *const *channels, size_t channel_count, size_t stride, size_t frames, float *mono)
{
    for (size_t i = 0; i < frames; ++i)
        mono[i] = 0;
    for (size_t channel = 0; channel < channel_count; ++channel)
        add_channel(channels[channel], stride, frames, 1.0F / (float)channel_count, mono);
}

/// Adds to zero as voxlime_downmix() does, so that the sign of a zero is the same too.
static float mix_pair(float left, float right, float right_gain)
{
    return 0 + sanitize_sample(left) * 0.5F + sanitize_sample(right) * right_gain;
}

VECTORISED static void mix_stereo(const float *left, const float *right, size_t stride, size_t frames, float right_gain,
                                  float *restrict mono)
{
    // Constant strides vectorise without gathers.
    if (stride == 2 && right == left + 1)
        for (size_t i = 0; i < frames; ++i)
            mono[i] = mix_pair(left[2 * i], left[2 * i + 1], right_gain);
    else
        for (size_t i = 0; i < frames; ++i)
            mono[i] = mix_pair(left[i * stride], right[i * stride], right_gain);
}

void voxlime_downmixer_begin(VoxlimeDownmixer *downmixer, uint32_t rate, int64_t position)
{
    const int64_t block_frames = MAX(1, rate / BLOCKS_PER_SECOND);
    *downmixer = (VoxlimeDownmixer){
        .block_frames = (uint32_t)block_frames,
        .offset = (uint32_t)((position % block_frames + block_frames) % block_frames),
    };
}

static uint32_t get_sampling_step(const VoxlimeDownmixer *self)
{
    return self->block_frames / SAMPLED_FRAMES | 1;
}

static void accumulate_block(VoxlimeDownmixer *self, const float *left, const float *right, size_t stride,
                             size_t frames)
{
    double correlation = self->correlation[self->block_index];
    double energy = self->energy[self->block_index];
    const uint32_t step = get_sampling_step(self);
    for (size_t i = (step - self->offset % step) % step; i < frames; i += step) {
        const double a = sanitize_sample(left[i * stride]);
        const double b = sanitize_sample(right[i * stride]);
        correlation += 2 * a * b;
        energy += a * a + b * b;
    }
    self->correlation[self->block_index] = correlation;
    self->energy[self->block_index] = energy;
}

/// Chooses the next block's polarity. Sums from the oldest block on, so that rounding does not depend on `block_index`.
static void start_next_block(VoxlimeDownmixer *self)
{
    constexpr uint32_t block_count = VOXLIME_DOWNMIX_HISTORY_BLOCKS;
    self->offset = 0;
    self->block_index = (self->block_index + 1) % block_count;
    double correlation = 0;
    double squared_energy = 0;
    for (uint32_t age = 0; age < block_count; ++age) {
        const uint32_t index = (self->block_index + age) % block_count;
        correlation += self->correlation[index];
        squared_energy += self->energy[index] * self->energy[index];
    }
    const double min_energy = MIN_POWER * block_count * self->block_frames / get_sampling_step(self);
    self->is_inverted = -correlation > SIGNIFICANCE * sqrt(squared_energy) + min_energy;
    self->correlation[self->block_index] = self->energy[self->block_index] = 0;
}

void voxlime_downmixer_process(VoxlimeDownmixer *downmixer, const float *const *channels, size_t channel_count,
                               size_t stride, size_t frames, float *mono)
{
    if (channel_count != 2 || downmixer->block_frames == 0) {
        voxlime_downmix(channels, channel_count, stride, frames, mono);
        return;
    }
    for (size_t done = 0, count; done < frames; done += count) {
        count = MIN(frames - done, downmixer->block_frames - downmixer->offset);
        const float *left = channels[0] + done * stride;
        const float *right = channels[1] + done * stride;
        mix_stereo(left, right, stride, count, downmixer->is_inverted ? -0.5F : 0.5F, mono + done);
        accumulate_block(downmixer, left, right, stride, count);
        downmixer->offset += (uint32_t)count;
        if (downmixer->offset == downmixer->block_frames)
            start_next_block(downmixer);
    }
}
