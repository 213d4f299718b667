// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: the perceptual features of a track, and its chords, key and tempo.
#pragma once

/// The features in the order of the paper's tables: 7 mid-level, 32 harmonic, 23 signal. The extended features follow.
typedef enum {
    VOXLIME_FIRST_MID_LEVEL = 0,
    VOXLIME_FIRST_HARMONIC = 7,
    VOXLIME_FIRST_SIGNAL = 39,
    VOXLIME_DANCEABILITY = VOXLIME_FIRST_SIGNAL,
    VOXLIME_LOUDNESS,
    VOXLIME_CHORDS_CHANGES_RATE,
    VOXLIME_DYNAMIC_COMPLEXITY,
    VOXLIME_ZERO_CROSSING_RATE,
    VOXLIME_CHORDS_NUMBER_RATE,
    VOXLIME_PITCH_SALIENCE,
    VOXLIME_SPECTRAL_CENTROID,
    VOXLIME_SPECTRAL_COMPLEXITY,
    VOXLIME_SPECTRAL_DECREASE,
    VOXLIME_ENERGY_HIGH,
    VOXLIME_ENERGY_LOW,
    VOXLIME_ENERGY_MIDDLE_HIGH,
    VOXLIME_ENERGY_MIDDLE_LOW,
    VOXLIME_SPECTRAL_ENTROPY,
    VOXLIME_SPECTRAL_FLUX,
    VOXLIME_SPECTRAL_ROLLOFF,
    VOXLIME_SPECTRAL_SPREAD,
    VOXLIME_ONSET_RATE,
    VOXLIME_LENGTH,
    VOXLIME_BPM,
    VOXLIME_BEATS_LOUDNESS,
    VOXLIME_VOCAL_INSTRUMENTAL,
    VOXLIME_FEATURE_COUNT, ///< Of the paper's features.
    VOXLIME_BEAT_REGULARITY_LOW = VOXLIME_FEATURE_COUNT,
    VOXLIME_BEAT_REGULARITY_MIDDLE,
    VOXLIME_BEAT_REGULARITY_HIGH,
    VOXLIME_BAR_REPETITION_LOW,
    VOXLIME_BAR_REPETITION_MIDDLE,
    VOXLIME_BAR_REPETITION_HIGH,
    VOXLIME_ATTACK_STRENGTH_LOW,
    VOXLIME_ATTACK_STRENGTH_MIDDLE,
    VOXLIME_ATTACK_STRENGTH_HIGH,
    VOXLIME_PERCUSSIVE_SHARE_LOW,
    VOXLIME_PERCUSSIVE_SHARE_MIDDLE,
    VOXLIME_PERCUSSIVE_SHARE_HIGH,
    VOXLIME_SPECTRAL_CONTRAST_BASS,
    VOXLIME_SPECTRAL_CONTRAST_LOW,
    VOXLIME_SPECTRAL_CONTRAST_MIDDLE,
    VOXLIME_SPECTRAL_CONTRAST_UPPER,
    VOXLIME_SPECTRAL_CONTRAST_HIGH,
    VOXLIME_SUB_BASS_SHARE,
    VOXLIME_BASS_SHARE,
    VOXLIME_KEY_STRENGTH,
    VOXLIME_MAJORNESS,
    VOXLIME_TUNING_STRENGTH,
    VOXLIME_TOTAL_FEATURE_COUNT,
} VoxlimeFeature;

/// The column names of all features: "Melody", "sub-dom", "BPM" and so on.
extern const char *const voxlime_feature_names[];

/// A bit for each of the paper's features, one for the chords, and one for all extended features.
typedef uint64_t VoxlimeFeatureSet;

/// `feature` is less than VOXLIME_FEATURE_COUNT.
#define VOXLIME_FEATURE(feature) ((VoxlimeFeatureSet)1 << (feature))
/// From `first` up to, but without, `end`.
#define VOXLIME_FEATURE_RANGE(first, end) (VOXLIME_FEATURE(end) - VOXLIME_FEATURE(first))
#define VOXLIME_MID_LEVEL_FEATURES VOXLIME_FEATURE_RANGE(VOXLIME_FIRST_MID_LEVEL, VOXLIME_FIRST_HARMONIC)
#define VOXLIME_HARMONIC_FEATURES VOXLIME_FEATURE_RANGE(VOXLIME_FIRST_HARMONIC, VOXLIME_FIRST_SIGNAL)
#define VOXLIME_SIGNAL_FEATURES VOXLIME_FEATURE_RANGE(VOXLIME_FIRST_SIGNAL, VOXLIME_FEATURE_COUNT)
#define VOXLIME_ALL_FEATURES VOXLIME_FEATURE_RANGE(0, VOXLIME_FEATURE_COUNT)
#define VOXLIME_CHORDS VOXLIME_FEATURE(VOXLIME_FEATURE_COUNT)
/// The extended features, the key and the tempo. They require 2 s of sound instead of 0.5 s.
#define VOXLIME_EXTENDED_FEATURES VOXLIME_FEATURE(VOXLIME_FEATURE_COUNT + 1)
/// The former name of that bit. Silence is ignored with or without it.
#define VOXLIME_WITHOUT_SILENCE VOXLIME_EXTENDED_FEATURES
/// The bit that selects any feature below VOXLIME_TOTAL_FEATURE_COUNT.
#define VOXLIME_FEATURE_BIT(feature) \
    VOXLIME_FEATURE((feature) < VOXLIME_FEATURE_COUNT ? (feature) : VOXLIME_FEATURE_COUNT + 1)

/// The range of input durations that the extractor accepts.
enum { VOXLIME_MIN_FEATURE_SECONDS = 3, VOXLIME_MAX_FEATURE_HOURS = 24 };

/// A run of one triad. Where no chord is detected, there is a gap between runs.
typedef struct {
    double start, end; ///< In seconds.
    uint8_t root;      ///< Semitones above C.
    bool minor;
} VoxlimeChord;

typedef struct {
    float bpm;        ///< 0 if the music has no pulse.
    float confidence; ///< From 0 to 1.
} VoxlimeTempo;

/// Doubles or halves the BPM as few times as will put it in the range, or else as near to the range as possible.
VoxlimeTempo voxlime_tempo_fold(VoxlimeTempo tempo, float min_bpm, float max_bpm);

typedef struct {
    uint8_t tonic; ///< Semitones above C.
    bool minor;
    float confidence; ///< From 0 to 1. It is 0 if the music has no key.
} VoxlimeKey;

/// Returns a static string such as "C# minor", which is empty if there is no key.
const char *voxlime_key_get_name(VoxlimeKey key);

typedef struct {
    double values[VOXLIME_TOTAL_FEATURE_COUNT]; ///< Always finite. Those that were not asked for are 0.
    const VoxlimeChord *chords;                 ///< The extractor's own, valid until it is reset or freed.
    size_t chord_count;
    VoxlimeTempo tempo;
    VoxlimeKey key;
} VoxlimeFeatures;

/// Reads a track once and buffers at most 20 s of it. The results depend on the samples alone, never on how they are
/// divided among calls. Silence around the track, 42 dB or more below its own level, is ignored, and gaps of over 2 s
/// count as 0.5 s. Length and the chords' times refer to the whole input.
typedef struct VoxlimeExtractor VoxlimeExtractor;

/// Stages that no member of `requested` needs are not run.
VOXLIME_NODISCARD VoxlimeExtractor *voxlime_extractor_new(uint32_t rate, VoxlimeFeatureSet requested,
                                                          VoxlimeError *error);
void voxlime_extractor_free(VoxlimeExtractor *extractor);

/// Discards the current track and retains the allocations for the next one.
void voxlime_extractor_reset(VoxlimeExtractor *extractor);
/// Takes any number of samples; non-finite ones count as silence. Fails when the track is too long or memory runs out.
bool voxlime_extractor_feed(VoxlimeExtractor *extractor, const float *mono, size_t count, VoxlimeError *error);
/// Writes up to `count` samples, and returns how many: fewer only at the end. Calls come one at a time, on any thread.
typedef size_t VoxlimeSource(void *user, float *mono, size_t count);
/// Feeds all that `source` gives, on up to `threads` threads. Their number does not change the results.
bool voxlime_extractor_read(VoxlimeExtractor *extractor, VoxlimeSource *source, void *user, unsigned threads,
                            VoxlimeError *error);
/// Fails if the track is silent or shorter than VOXLIME_MIN_FEATURE_SECONDS. Reset before feeding more.
bool voxlime_extractor_finish(VoxlimeExtractor *extractor, VoxlimeFeatures *features, VoxlimeError *error);
