// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: detection and explanation over a stream of audio.
#pragma once

/// Decision d describes the window centred at d times this many seconds of the timeline.
#define VOXLIME_DECISION_SECONDS ((double)(VOXLIME_DECISION_FRAMES * VOXLIME_HOP) / VOXLIME_RATE)

/// A record depends on no audio further than this from its time, so passes that overlap by as much give the same
/// records. It comes out once the audio up to VOXLIME_SECONDS_AFTER has been fed.
#define VOXLIME_SECONDS_BEFORE 2.5
#define VOXLIME_SECONDS_AFTER 1.25

typedef struct {
    void *user;
    /// Receives each record, in order of time. It is valid only during the call.
    void (*record)(void *user, const VoxlimeRecord *record);
    /// Optional. Asked before each explanation, and now and then during a long one: true leaves it out, and counts it.
    bool (*skip)(void *user);
    /// Optional, for a live display: receives each mel record a second before `record` does.
    void (*preview)(void *user, const VoxlimeRecord *record);
    /// Optional, for a live trigger: receives the `voice_early` of the decision at `position` as soon as it is known,
    /// before any explanation is computed. It is 0 where the audio is below the silence gate. `speech` is the latest.
    void (*early)(void *user, int64_t position, float voice_early, float speech);
} VoxlimeListener;

/// Its records depend on the samples and their positions alone, never on how they are divided among calls.
typedef struct VoxlimeAnalyser VoxlimeAnalyser;

/// `model` must outlive its use by the analyser.
VOXLIME_NODISCARD VoxlimeAnalyser *voxlime_analyser_new(uint32_t rate, const VoxlimeModel *model,
                                                        const VoxlimeSettings *settings, VoxlimeListener listener,
                                                        VoxlimeError *error);
void voxlime_analyser_free(VoxlimeAnalyser *analyser);

/// Takes effect from the next decision, also in mid-pass. On failure the analyser goes on as it was.
VOXLIME_NODISCARD bool voxlime_analyser_configure(VoxlimeAnalyser *analyser, const VoxlimeModel *model,
                                                  const VoxlimeSettings *settings, VoxlimeError *error);

/// Starts a pass whose first sample lies at `position` on the timeline, which may be negative; before it is silence.
/// Abandons a pass that was not finished. Gives the header.
void voxlime_analyser_begin(VoxlimeAnalyser *analyser, int64_t position);
/// Takes any number of samples; non-finite ones count as silence. If an explanation fails, it is counted as skipped,
/// the analysis goes on, and the call returns false.
bool voxlime_analyser_feed(VoxlimeAnalyser *analyser, const float *mono, size_t count, VoxlimeError *error);
/// Pads with silence, gives the records up to the last sample fed, then the end.
bool voxlime_analyser_finish(VoxlimeAnalyser *analyser, VoxlimeError *error);

/// Explanations left out since the pass began.
uint64_t voxlime_analyser_skipped(const VoxlimeAnalyser *analyser);

/// One decision, with what a picture of it needs.
typedef struct {
    VoxlimeRecord record; ///< Its explanation.
    float log_mel[VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS];
} VoxlimeMoment;

/// Explains decision `decision`, whatever `explain_every` is, from `count` samples that start at `position`.
/// It uses only those that matter (see VOXLIME_SECONDS_BEFORE), abandons any pass, and does not call the listener.
VOXLIME_NODISCARD bool voxlime_analyser_moment(VoxlimeAnalyser *analyser, const float *mono, size_t count,
                                               int64_t position, int64_t decision, VoxlimeMoment *moment,
                                               VoxlimeError *error);

/// The paper's agreement: of the cells with at least half the highest saliency, the share that lie in the moment's
/// supporting components. It is 0 when no cell has a positive saliency.
float voxlime_agreement(const VoxlimeMoment *moment, const float *saliency);
