// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/monitor.h"

#include <math.h>
#include <stdlib.h>

#include "plugin/engine/ramp.h"
#include "plugin/engine/system.h"

constexpr float FADE_SECONDS = 0.03F;
constexpr size_t QUEUED_EXPLANATIONS = 128;

struct Monitor {
    VoxlimeAudition *audition;
    Ring explanations, clips;
    uint32_t channels;
    float fade_step;
    VoxlimePart part;
    bool is_reset, is_active;
    float onset; ///< Fades in what enters the delay, which would otherwise start with a discontinuity.
    float blend; ///< From the input, at 0, to the part, at 1.
    Slice wet;
    VoxlimeRecord explanation;
};

Monitor *monitor_new(uint32_t rate, uint32_t channels)
{
    Monitor *monitor = calloc(1, sizeof *monitor);
    if (!monitor)
        return nullptr;
    monitor->channels = channels;
    monitor->fade_step = 1 / (FADE_SECONDS * (float)rate);
    monitor->is_reset = true;
    monitor->audition =
        voxlime_audition_new(rate, channels, VOXLIME_AUDITION_WAIT + ANALYSIS_LATENCY_BUDGET_SECONDS, nullptr);
    if (monitor->audition && ring_init(&monitor->explanations, QUEUED_EXPLANATIONS * sizeof(VoxlimeRecord)) &&
        ring_init(&monitor->clips, 2 * (size_t)(CLIP_SECONDS * rate) * sizeof(float)))
        return monitor;
    monitor_free(monitor);
    return nullptr;
}

void monitor_free(Monitor *monitor)
{
    if (!monitor)
        return;
    voxlime_audition_free(monitor->audition);
    ring_release(&monitor->explanations);
    ring_release(&monitor->clips);
    free(monitor);
}

VoxlimePart get_listen_part(Listen listen)
{
    static const VoxlimePart parts[LISTEN_COUNT] = {
        [LISTEN_OFF] = VOXLIME_PART_ALL,
        [LISTEN_SUPPORTING] = VOXLIME_PART_SUPPORTING,
        [LISTEN_OPPOSING] = VOXLIME_PART_OPPOSING,
        [LISTEN_REST] = VOXLIME_PART_REST,
    };
    return parts[listen];
}

void monitor_enqueue_explanation(Monitor *monitor, const VoxlimeRecord *explanation, PassSpan pass)
{
    VoxlimeRecord moved = *explanation;
    double *seconds = moved.explanation.edges.seconds;
    for (uint32_t i = 0; i <= moved.explanation.edges.time_blocks; ++i)
        seconds[i] = pass.start_clock + (fmin(fmax(seconds[i], pass.start), pass.end) - pass.start) / pass.speed;
    ring_push(&monitor->explanations, &moved, sizeof moved);
}

void monitor_enqueue_clip(Monitor *monitor, float *mono, size_t count)
{
    for (size_t i = 0; i < count; ++i)
        mono[i] *= smoothstep(fminf((float)MIN(i, count - 1 - i) * monitor->fade_step, 1));
    ring_push(&monitor->clips, mono, count * sizeof *mono);
}

void monitor_play_clip(Monitor *monitor, bool may_play, Slice *slice)
{
    const size_t queued_bytes = ring_get_read_space(&monitor->clips);
    if (queued_bytes == 0)
        return;
    if (!may_play) {
        ring_skip(&monitor->clips, queued_bytes);
        return;
    }
    float clip[SLICE_FRAMES];
    const size_t count = MIN(queued_bytes / sizeof *clip, slice->frames);
    ring_pop(&monitor->clips, clip, count * sizeof *clip);
    for (uint32_t c = 0; c < monitor->channels; ++c)
        for (size_t i = 0; i < count; ++i)
            slice->samples[c][i] += clip[i];
}

uint32_t monitor_get_latency(const Monitor *monitor, Listen listen)
{
    return listen == LISTEN_OFF ? 0 : voxlime_audition_latency(monitor->audition);
}

void monitor_reset(Monitor *monitor)
{
    monitor->is_reset = true;
    monitor->is_active = false;
    monitor->blend = 0;
}

static void render_part(Monitor *monitor, const Slice *slice)
{
    while (ring_pop(&monitor->explanations, &monitor->explanation, sizeof monitor->explanation))
        voxlime_audition_add(monitor->audition, &monitor->explanation);
    for (uint32_t i = 0; i < slice->frames; ++i) {
        monitor->onset = fminf(monitor->onset + monitor->fade_step, 1);
        for (uint32_t c = 0; c < monitor->channels; ++c)
            monitor->wet.samples[c][i] = slice->samples[c][i] * smoothstep(monitor->onset);
    }
    float *const wet[] = {monitor->wet.samples[0], monitor->wet.samples[1]};
    voxlime_audition_process(monitor->audition, monitor->part, (const float *const *)wet, wet, slice->frames);
}

static void apply_crossfade(Monitor *monitor, bool listening, Slice *slice)
{
    const float step = listening ? monitor->fade_step : -monitor->fade_step;
    for (uint32_t i = 0; i < slice->frames; ++i) {
        monitor->blend = fmaxf(fminf(monitor->blend + step, 1), 0);
        if (monitor->blend == 0)
            return;
        const float share = smoothstep(monitor->blend);
        for (uint32_t c = 0; c < monitor->channels; ++c) {
            const float dry = isfinite(slice->samples[c][i]) ? slice->samples[c][i] : 0;
            slice->samples[c][i] = share * monitor->wet.samples[c][i] + (1 - share) * dry;
        }
    }
}

void monitor_process(Monitor *monitor, Listen listen, int64_t clock, Slice *slice)
{
    const bool listening = listen != LISTEN_OFF;
    if (listening)
        monitor->part = get_listen_part(listen);
    if (listening && !monitor->is_active) {
        voxlime_audition_begin(monitor->audition, clock);
        monitor->onset = monitor->blend = monitor->is_reset ? 1 : 0;
    }
    monitor->is_reset = false;
    monitor->is_active = listening || monitor->blend > 0;
    if (!monitor->is_active)
        return;

    const uint64_t host_mode = get_float_mode();
    set_float_mode(host_mode | FLUSH_TO_ZERO);
    render_part(monitor, slice);
    apply_crossfade(monitor, listening, slice);
    set_float_mode(host_mode);
}
