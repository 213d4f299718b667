// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/trigger_source.h"

#include <math.h>
#include <sys/param.h>

/// With live timing the analyser is fed in steps of this length, which tells when each early result became known.
constexpr double STEP_SECONDS = 0.004;
/// A live event applies this long after that, so that a render matches playback, where the analysis takes time.
constexpr double LIVE_BUDGET_SECONDS = 0.015;
/// A live region lasts until the probability falls below this fraction of the threshold.
constexpr float LIVE_RELEASE_RATIO = 0.8F;
constexpr float SPEECH_SMOOTHING = 0.3F;
constexpr float SPEECH_HYSTERESIS = 0.1F;
/// After this many decisions without voice, the next voice is classified afresh.
constexpr uint32_t CLASS_MEMORY_DECISIONS = 8;

static int64_t count_frames(const TriggerSource *source, double seconds)
{
    return llround(seconds * source->queues->rate);
}

int64_t trigger_source_get_clock(const TriggerSource *source, int64_t position)
{
    return source->pass.clock + llround((double)(position - source->pass.position) / source->pass.speed);
}

static void enqueue_state(TriggerSource *source, int64_t clock, int64_t valid_until)
{
    if (!source->pass.has_trigger)
        return;
    source->state.clock = clock;
    ring_push(&source->queues->triggers, &source->state, sizeof source->state);
    source->queues->trigger_valid_until = valid_until;
}

static bool is_render(const Pass *pass)
{
    return pass->is_freewheeling || pass->is_bounce;
}

void trigger_source_begin(TriggerSource *source, VoxlimeAnalyser *analyser, const Pass *pass)
{
    const bool continues_render =
        pass->after_jump && is_render(&source->pass) && source->pass.transport == TRANSPORT_ROLLING;
    source->pass = *pass;
    source->position = source->step_end = pass->position;
    source->decisions_without_voice = CLASS_MEMORY_DECISIONS;
    source->state = (TriggerEvent){.starts_render = is_render(pass) && !continues_render};
    if (source->state.starts_render)
        enqueue_state(source, pass->clock, pass->clock);
    source->state.starts_render = source->is_finishing = false;
    voxlime_analyser_begin(analyser, pass->position);
}

bool trigger_source_feed(TriggerSource *source, VoxlimeAnalyser *analyser, const float *mono, size_t count,
                         VoxlimeError *error)
{
    const bool needs_steps = source->pass.has_trigger && source->pass.timing == TIMING_LIVE;
    bool succeeded = true;
    while (count > 0) {
        if (source->position == source->step_end)
            source->step_end += needs_steps ? count_frames(source, STEP_SECONDS) : (int64_t)count;
        const size_t step_count = MIN(count, (size_t)(source->step_end - source->position));
        succeeded &= voxlime_analyser_feed(analyser, mono, step_count, error);
        source->position += (int64_t)step_count;
        mono += step_count;
        count -= step_count;
    }
    return succeeded;
}

bool trigger_source_finish(TriggerSource *source, VoxlimeAnalyser *analyser, VoxlimeError *error)
{
    source->is_finishing = true;
    const bool succeeded = voxlime_analyser_finish(analyser, error);
    const int64_t end_clock = trigger_source_get_clock(source, source->position);
    source->state = (TriggerEvent){};
    enqueue_state(source, end_clock, end_clock);
    return succeeded;
}

static void classify_voice(TriggerSource *source, float speech)
{
    TriggerEvent *state = &source->state;
    const bool is_new_voice = source->decisions_without_voice >= CLASS_MEMORY_DECISIONS;
    state->speech = is_new_voice ? speech : state->speech + SPEECH_SMOOTHING * (speech - state->speech);
    if (is_new_voice || fabsf(state->speech - 0.5F) > SPEECH_HYSTERESIS)
        state->voice_class = state->speech > 0.5F ? VOICE_SPEECH : VOICE_SINGING;
}

void trigger_source_observe_decision(TriggerSource *source, const VoxlimeRecord *decision)
{
    if (decision->decision.voice)
        classify_voice(source, decision->decision.speech);
    source->decisions_without_voice = decision->decision.voice ? 0 : source->decisions_without_voice + 1;
    if (source->pass.timing != TIMING_ALIGNED)
        return;
    // A decision stands for the audio up to halfway to its neighbours, as in a region, or up to the start of the pass.
    const int64_t period = count_frames(source, VOXLIME_DECISION_SECONDS);
    const bool is_first = decision->position - source->pass.position < period;
    const int64_t start = is_first ? source->pass.position : decision->position - period / 2;
    source->state.has_voice = decision->decision.voice;
    source->state.probability = decision->decision.probability;
    enqueue_state(source, trigger_source_get_clock(source, start),
                  trigger_source_get_clock(source, decision->position + period / 2 - 1));
}

void trigger_source_observe_early(TriggerSource *source, float voice_early)
{
    if (source->pass.timing != TIMING_LIVE || source->is_finishing)
        return;
    TriggerEvent *state = &source->state;
    const bool is_above = voice_early > source->threshold * (state->has_voice ? LIVE_RELEASE_RATIO : 1);
    source->decisions_without_early_voice = is_above ? 0 : source->decisions_without_early_voice + 1;
    state->has_voice =
        is_above || (state->has_voice && source->decisions_without_early_voice <= source->hold_decisions);
    state->probability = voice_early;
    const int64_t earliest_next = source->step_end + count_frames(source, VOXLIME_DECISION_SECONDS - STEP_SECONDS);
    enqueue_state(source,
                  trigger_source_get_clock(source, source->step_end) + count_frames(source, LIVE_BUDGET_SECONDS),
                  trigger_source_get_clock(source, earliest_next));
}
