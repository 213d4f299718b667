// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/ducker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/engine/ramp.h"
#include "plugin/engine/trigger_reader.h"
#include "plugin/engine/trigger_source.h"

/// Fixed, so that a change of `attack` does not change the reported latency.
constexpr double LATENCY_SECONDS = ALIGNED_TRIGGER_DELAY_SECONDS + MAX_ATTACK_MILLISECONDS / 1000.0;
constexpr float TIMING_FADE_SECONDS = 0.03F;
constexpr float DEPTH_SLEW_DB_PER_SECOND = 600;
/// -120 dBFS: above the offset that hosts add against denormals.
constexpr float MIN_SIDECHAIN_LEVEL = 1e-6F;
/// The analysis is late if its next result is overdue and it has this backlog, or if it is overdue for this long.
constexpr double LATE_BACKLOG_SECONDS = 0.2;
constexpr double LATE_TIMEOUT_SECONDS = 2;
constexpr double LATE_HOLD_SECONDS = 0.5;
constexpr double LATE_ERROR_SECONDS = 10;

struct Ducker {
    ThreadQueues *queues;
    float (*delay_line)[MAX_PLUGIN_CHANNELS];
    uint32_t delay_frames, delay_index, filled_frames;
    atomic_bool has_sidechain, shown_has_voice;
    _Atomic float shown_reduction_db;

    // The controls:
    bool is_enabled, is_gate, is_aligned, has_look_ahead;
    TriggerType trigger_type;
    KeyInput key_input;
    float target_depth_db;
    uint32_t attack_frames, hold_frames, release_frames;

    bool is_reset, uses_sidechain, has_backlog;
    int64_t enabled_clock; ///< Audio before it was not analysed.
    int64_t late_frames, late_error_frames;
    TriggerEvent trigger;
    uint32_t remaining_hold_frames;
    double amount; ///< Of the gain reduction: 0 for none, 1 for `depth_db`.
    float depth_db, reduction_db, gain;
    float delayed_share; ///< Crossfades between the two timings.
    DuckReason reason;
};

Ducker *ducker_new(ThreadQueues *queues)
{
    Ducker *ducker = calloc(1, sizeof *ducker);
    if (!ducker)
        return nullptr;
    ducker->queues = queues;
    ducker->delay_frames = (uint32_t)lround(LATENCY_SECONDS * queues->rate);
    const size_t size = ducker->delay_frames * sizeof *ducker->delay_line;
    if (!(ducker->delay_line = malloc(size))) {
        free(ducker);
        return nullptr;
    }
    explicit_bzero(ducker->delay_line, size); // Takes the page faults here, not on the audio thread.
    ducker_reset(ducker);
    return ducker;
}

void ducker_free(Ducker *ducker)
{
    if (ducker)
        free(ducker->delay_line);
    free(ducker);
}

void ducker_reset(Ducker *ducker)
{
    ducker->filled_frames = 0;
    ducker->is_reset = true;
}

static void reset_envelope(Ducker *ducker)
{
    ducker->remaining_hold_frames = 0;
    ducker->late_frames = ducker->late_error_frames = 0;
    ducker->amount = ducker->is_enabled && ducker->is_gate;
}

static uint32_t convert_milliseconds(const Ducker *ducker, float milliseconds)
{
    return (uint32_t)lround(milliseconds / 1000.0 * ducker->queues->rate);
}

uint32_t ducker_begin_block(Ducker *ducker, const Controls *controls, int64_t clock, bool is_sidechain_delayed)
{
    const float *values = controls->values;
    if (!ducker->is_enabled || ducker->is_reset)
        ducker->enabled_clock = clock;
    ducker->is_enabled = values[PORT_ENABLE] > 0;
    ducker->is_gate = values[PORT_DUCK_MODE] == DUCK_MODE_GATE;
    ducker->is_aligned = values[PORT_DUCK_TIMING] == TIMING_ALIGNED;
    ducker->trigger_type = (TriggerType)values[PORT_DUCK_TRIGGER];
    ducker->key_input = (KeyInput)values[PORT_DUCK_KEY];
    // A delayed side chain leaves no time for the smoothed decision, whatever the latency is.
    const bool has_default_sidechain =
        ducker->key_input == KEY_SIDECHAIN || (ducker->key_input == KEY_AUTOMATIC && ducker->has_sidechain);
    ducker->has_look_ahead = ducker->is_aligned && !(is_sidechain_delayed && has_default_sidechain);
    ducker->target_depth_db = values[PORT_DUCK_DEPTH];
    ducker->attack_frames = convert_milliseconds(ducker, values[PORT_DUCK_ATTACK]);
    ducker->release_frames = convert_milliseconds(ducker, values[PORT_DUCK_RELEASE]);
    // With look-ahead the end of a voice is also seen one attack early.
    ducker->hold_frames =
        convert_milliseconds(ducker, values[PORT_DUCK_HOLD]) + (ducker->has_look_ahead ? ducker->attack_frames : 0);
    ducker->has_backlog = queues_get_backlog_seconds(ducker->queues) > LATE_BACKLOG_SECONDS;
    if (ducker->is_reset) {
        ducker->is_reset = false;
        ducker->trigger = (TriggerEvent){};
        ducker->depth_db = ducker->target_depth_db;
        ducker->delayed_share = ducker->is_aligned;
        reset_envelope(ducker);
    }
    return ducker->is_aligned ? ducker->delay_frames : 0;
}

Timing ducker_get_trigger_timing(const Ducker *ducker)
{
    return ducker->has_look_ahead ? TIMING_ALIGNED : TIMING_LIVE;
}

static uint32_t count_silent_frames(const Slice *slice)
{
    uint32_t count = 0;
    while (count < slice->frames && !(fabsf(slice->samples[0][count]) > MIN_SIDECHAIN_LEVEL) &&
           !(fabsf(slice->samples[1][count]) > MIN_SIDECHAIN_LEVEL))
        ++count;
    return count;
}

// Most hosts pass a silent buffer for a side chain that nothing feeds, so only a signal shows that it is in use.
void ducker_select_key(Ducker *ducker, const Slice *main, Slice *key, bool is_sidechain_connected)
{
    const uint32_t silent_frames = ducker->has_sidechain ? 0 : count_silent_frames(key);
    if (silent_frames < key->frames && !ducker->has_sidechain)
        ducker->has_sidechain = true;
    uint32_t main_frames = ducker->key_input == KEY_AUTOMATIC || ducker->key_input == KEY_MAIN ? key->frames : 0;
    if (ducker->key_input == KEY_AUTOMATIC && is_sidechain_connected)
        main_frames = silent_frames;
    for (uint32_t c = 0; c < MAX_PLUGIN_CHANNELS; ++c)
        memcpy(key->samples[c], main->samples[c], main_frames * sizeof(float));
    ducker->uses_sidechain = main_frames < key->frames;
}

int64_t ducker_get_trigger_clock(const Ducker *ducker, int64_t clock)
{
    return ducker->has_look_ahead ? clock - ducker->delay_frames + ducker->attack_frames : clock;
}

static void apply_delay(Ducker *ducker, Slice *slice)
{
    const float fade_step = 1 / (TIMING_FADE_SECONDS * (float)ducker->queues->rate), target_share = ducker->is_aligned;
    const uint32_t unfilled_frames = ducker->delay_frames - ducker->filled_frames;
    uint32_t index = ducker->delay_index;
    float share = ducker->delayed_share;
    for (uint32_t i = 0; i < slice->frames; ++i) {
        if (share != target_share)
            share = move_towards(share, target_share, fade_step);
        for (uint32_t c = 0; c < MAX_PLUGIN_CHANNELS; ++c) {
            const float input = slice->samples[c][i], delayed = i < unfilled_frames ? 0 : ducker->delay_line[index][c];
            ducker->delay_line[index][c] = input;
            if (share > 0)
                slice->samples[c][i] = share == 1 ? delayed : input + smoothstep(share) * (delayed - input);
        }
        index = index + 1 < ducker->delay_frames ? index + 1 : 0;
    }
    ducker->delay_index = index;
    ducker->delayed_share = share;
    ducker->filled_frames += MIN(unfilled_frames, slice->frames);
}

static void update_lateness(Ducker *ducker, int64_t trigger_clock, uint32_t frame_count)
{
    const double rate = ducker->queues->rate;
    const int64_t valid_until = ducker->queues->trigger_valid_until;
    const double overdue_seconds = (double)(trigger_clock - MAX(valid_until, ducker->enabled_clock)) / rate;
    const bool is_late = ducker->is_enabled && overdue_seconds > 0 &&
                         (overdue_seconds > LATE_TIMEOUT_SECONDS ||
                          (ducker->has_backlog && queues_get_backlog_seconds(ducker->queues) > LATE_BACKLOG_SECONDS));
    ducker->late_frames = is_late ? ducker->late_frames + frame_count : 0;
    ducker->late_error_frames =
        is_late ? llround(LATE_ERROR_SECONDS * rate) : MAX(ducker->late_error_frames - frame_count, 0);
}

static DuckReason get_reason(const Ducker *ducker, int64_t trigger_clock)
{
    // The audio that entered the delay line during a bypass stays unchanged. The zeros after a reset need no such care.
    if (!ducker->is_enabled || (trigger_clock < ducker->enabled_clock && ducker->reason == REASON_BYPASSED))
        return REASON_BYPASSED;
    if (ducker->late_frames > 0)
        return REASON_ANALYSIS_LATE;
    const TriggerEvent *trigger = &ducker->trigger;
    const bool is_speech = trigger->voice_class == VOICE_UNCLASSIFIED ? ducker->trigger_type == TRIGGER_SPEECH
                                                                      : trigger->voice_class == VOICE_SPEECH;
    if (trigger->has_voice && ducker->trigger_type != (is_speech ? TRIGGER_SINGING : TRIGGER_SPEECH))
        return is_speech ? REASON_SPEECH : REASON_SINGING;
    if (ducker->remaining_hold_frames > 0)
        return REASON_HOLDING;
    return trigger->has_voice ? REASON_IGNORED_VOICE : REASON_NO_VOICE;
}

static bool is_voice_reason(DuckReason reason)
{
    return reason == REASON_SINGING || reason == REASON_SPEECH;
}

/// Moves `amount` towards `target` by `step` for each frame.
static void apply_gain(Ducker *ducker, double target, double step, Slice *slice, uint32_t start, uint32_t end)
{
    const float depth_step = DEPTH_SLEW_DB_PER_SECOND / (float)ducker->queues->rate;
    uint32_t i = start;
    for (bool is_steady = false; i < end && !is_steady; ++i) {
        is_steady = ducker->amount == target && ducker->depth_db == ducker->target_depth_db;
        ducker->amount = MIN(MAX(target, ducker->amount - step), ducker->amount + step);
        ducker->depth_db = move_towards(ducker->depth_db, ducker->target_depth_db, depth_step);
        const float reduction_db = ducker->depth_db * smoothstep((float)ducker->amount);
        if (reduction_db != ducker->reduction_db)
            ducker->gain = expf(-(float)M_LN10 / 20 * reduction_db);
        ducker->reduction_db = reduction_db;
        for (uint32_t c = 0; reduction_db > 0 && c < MAX_PLUGIN_CHANNELS; ++c)
            slice->samples[c][i] *= ducker->gain;
    }
    const float gain = ducker->gain;
    for (uint32_t c = 0; ducker->reduction_db > 0 && c < MAX_PLUGIN_CHANNELS; ++c)
        for (uint32_t j = i; j < end; ++j)
            slice->samples[c][j] *= gain;
}

/// Processes frames from `start` for which the reason is constant, at most `frame_count`, and returns their number.
static uint32_t process_run(Ducker *ducker, Slice *slice, uint32_t start, uint32_t frame_count)
{
    const DuckReason reason = ducker->reason;
    const bool is_triggered = is_voice_reason(reason) || reason == REASON_HOLDING;
    double target = is_triggered != ducker->is_gate;
    double step = 1.0 / (is_triggered ? ducker->attack_frames : ducker->release_frames);
    if (reason == REASON_HOLDING) {
        frame_count = MIN(frame_count, ducker->remaining_hold_frames);
        ducker->remaining_hold_frames -= frame_count;
    } else {
        ducker->remaining_hold_frames = is_triggered ? ducker->hold_frames : 0;
    }
    if (reason == REASON_BYPASSED) {
        target = 0;
        step = 1.0 / (TIMING_FADE_SECONDS * (float)ducker->queues->rate);
    } else if (reason == REASON_ANALYSIS_LATE) {
        target = (double)ducker->late_frames > LATE_HOLD_SECONDS * ducker->queues->rate ? 0 : ducker->amount;
    }
    apply_gain(ducker, target, step, slice, start, start + frame_count);
    return frame_count;
}

void ducker_process(Ducker *ducker, int64_t clock, Slice *slice)
{
    const int64_t trigger_clock = ducker_get_trigger_clock(ducker, clock);
    apply_delay(ducker, slice);
    update_lateness(ducker, trigger_clock, slice->frames);
    for (uint32_t done = 0; done < slice->frames;) {
        uint32_t run_length = slice->frames - done;
        while (pop_due_trigger(ducker->queues, trigger_clock + done, &ducker->trigger, &run_length))
            if (ducker->trigger.starts_render)
                reset_envelope(ducker);
        ducker->reason = get_reason(ducker, trigger_clock + done);
        done += process_run(ducker, slice, done, run_length);
    }
    atomic_store_explicit(&ducker->shown_reduction_db, ducker->reduction_db, memory_order_relaxed);
    atomic_store_explicit(&ducker->shown_has_voice, is_voice_reason(ducker->reason), memory_order_relaxed);
}

void ducker_write_meters(const Ducker *ducker, Meters *meters)
{
    meters->values[PORT_DUCK_REDUCTION] = ducker->reduction_db;
    meters->values[PORT_DUCK_REASON] = (float)ducker->reason;
    meters->values[PORT_DUCK_PROBABILITY] = ducker->is_enabled ? ducker->trigger.probability : 0;
    meters->values[PORT_DUCK_SPEECH] = ducker->is_enabled ? ducker->trigger.speech : 0;
    meters->values[PORT_DUCK_USES_SIDECHAIN] = ducker->uses_sidechain;
    meters->values[PORT_DUCK_USES_LIVE_TRIGGER] = !ducker->has_look_ahead;
    meters->values[PORT_DUCK_LATENCY] = ducker->is_aligned ? (float)ducker->delay_frames : 0;
    if (ducker->late_error_frames > 0)
        meters->values[PORT_ERROR] = ERROR_LATE;
}

DuckerLevel ducker_get_level(const Ducker *ducker)
{
    return (DuckerLevel){ducker->shown_reduction_db, ducker->shown_has_voice};
}

bool ducker_has_sidechain(const Ducker *ducker)
{
    return ducker->has_sidechain;
}

void ducker_set_has_sidechain(Ducker *ducker, bool has_sidechain)
{
    ducker->has_sidechain = has_sidechain;
}
