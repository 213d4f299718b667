// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: what an analysis gives, and its one written form, a line of JSON.
#pragma once

enum { VOXLIME_RECORD_VERSION = 1 };

typedef enum {
    VOXLIME_RECORD_HEADER,
    VOXLIME_RECORD_MEL,
    VOXLIME_RECORD_DECISION,
    VOXLIME_RECORD_EXPLANATION,
    VOXLIME_RECORD_END,
} VoxlimeRecordType;

/// Where the components lie: in seconds of the input, and in hertz.
typedef struct {
    uint32_t time_blocks, band_blocks;
    double seconds[VOXLIME_WINDOW_FRAMES + 1];
    float hertz[VOXLIME_BANDS + 1];
} VoxlimeEdges;

enum { VOXLIME_MAX_DAMAGED_SPANS = 64 };

/// The parts of an input file that could not be decoded. They were analysed as silence.
typedef struct {
    bool is_truncated; ///< The file ends before its container says that it does.
    uint32_t span_count;
    /// In seconds, ascending. If there are too many, the last extends over the rest.
    struct {
        double start, end;
    } spans[VOXLIME_MAX_DAMAGED_SPANS];
} VoxlimeDamage;

/// A pass is a header; then for each decision its mel frames, itself and perhaps its explanation; then an end.
typedef struct {
    VoxlimeRecordType type;
    double time;      ///< In seconds of the timeline: a window's centre, or the start or end of the pass.
    int64_t position; ///< The same, in samples at the input's rate.
    // Header and explanation:
    VoxlimeDetector detector;
    VoxlimeModelIdentity model;
    VoxlimeSettings settings;
    union {
        struct {
            uint32_t rate;
        } header;
        /// The frames around `time`, which is that of the middle one.
        float mel[VOXLIME_DECISION_FRAMES][VOXLIME_BANDS];
        struct {
            float probability;
            bool voice;
            bool is_silent; ///< Whether its audio lies under the silence gate, so that it is never voice.
            /// Whether `settings.threshold` is set and replaces the header's, which it no longer equals.
            bool has_threshold;
            /// Whether the model has these outputs. Without them `speech` is 0 and `voice_early` is `probability`.
            bool has_speech, has_voice_early;
            float speech;      ///< The probability that the voice speaks rather than sings.
            float voice_early; ///< The probability of voice at `time`, from a short look-ahead.
        } decision;
        struct {
            bool voice;
            VoxlimeEdges edges;
            VoxlimeExplanation fit;
        } explanation;
        struct {
            uint64_t skipped; ///< Explanations that were due but left out.
            VoxlimeDamage damage;
        } end;
    };
} VoxlimeRecord;

enum {
    VOXLIME_MAX_RECORD_BYTES = 16384, ///< Room for any line, with its terminator.
    VOXLIME_SENTENCE_BYTES = 192,
};

/// Writes one line of JSON, null-terminated and without a newline, whatever the locale is. Allocates.
/// Returns its length, or 0 on failure.
size_t voxlime_record_format(const VoxlimeRecord *record, char line[VOXLIME_MAX_RECORD_BYTES], VoxlimeError *error);
/// The same line and a newline, to a stream.
bool voxlime_record_write(const VoxlimeRecord *record, FILE *stream, VoxlimeError *error);

/// Reads such a line, which needs no terminator. A record that it accepts is safe to index and draw: counts,
/// indices and numbers are in range, and edges ascend. It ignores fields that it does not know. Allocates.
VOXLIME_NODISCARD bool voxlime_record_parse(const char *line, size_t length, VoxlimeRecord *record,
                                            VoxlimeError *error);

/// `line` has `length` bytes, and is what `record` was parsed from.
typedef bool VoxlimeLogSink(void *user, const VoxlimeRecord *record, const char *line, size_t length,
                            VoxlimeError *error);

/// Passes each record of a single-pass log to `sink`. A missing end record or an invalid last line, as a crash leaves,
/// only clears `*is_complete`. Any other invalid line is an error that names it.
VOXLIME_NODISCARD bool voxlime_log_read(FILE *stream, VoxlimeLogSink *sink, void *user, bool *is_complete,
                                        VoxlimeError *error);

/// The sign of a weight: for the explained output, or against it.
typedef enum { VOXLIME_SUPPORTING, VOXLIME_OPPOSING } VoxlimeDirection;

/// A rectangle of components. Each range of blocks excludes its end.
typedef struct {
    VoxlimeDirection direction;
    uint32_t first_time_block, end_time_block, first_band_block, end_band_block;
    float share; ///< Of the total weight in `direction`, from 0 to 1.
} VoxlimeArea;

/// True if masking the ranked components of `direction` measurably changed the probability p; otherwise they should not
/// be presented as a reason. The supporting ones must lower it by 0.1, or by 1 - p if that is smaller, but by at least
/// 0.01. The opposing ones must raise it by 0.1, to above 0.5. Real-time safe.
bool voxlime_explanation_has_effect(const VoxlimeExplanation *fit, VoxlimeDirection direction);

/// Returns the rectangle whose share of the weight in `direction` most exceeds its share of the components, on a grid
/// with `band_blocks` bands. It is empty, with a share of 0, if no weight has that direction.
VoxlimeArea voxlime_explanation_find_area(const VoxlimeExplanation *fit, uint32_t band_blocks,
                                          VoxlimeDirection direction);

/// Finds the area that the record's sentence names: the supporting one, or without voice the one with the larger
/// effect. Returns false if the record is not an explanation, or has no such effect.
bool voxlime_record_find_area(const VoxlimeRecord *record, VoxlimeArea *area);

/// Describes a decision or an explanation, as UTF-8:
/// "Voice (probability 94%): 71% of the evidence is at 660–1800 Hz, 0:10.3–0:10.8". Times count from `origin`: 0 for
/// the timeline, or the first edge for the window.
void voxlime_record_sentence(const VoxlimeRecord *record, double origin, char text[VOXLIME_SENTENCE_BYTES]);
