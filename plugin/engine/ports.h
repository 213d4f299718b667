// SPDX-License-Identifier: GPL-3.0-or-later
// The plugins and their ports. Indices, value checks and the Turtle are generated from these lists.
#pragma once

#include <voxlime.h>

#define VOXLIME_MONO_URI "urn:voxlime:mono"
#define VOXLIME_STEREO_URI "urn:voxlime:stereo"
#define VOXLIME_TAGS_URI "urn:voxlime:tags"
#define VOXLIME_DUCK_URI "urn:voxlime:duck"

typedef enum { TIMING_ALIGNED, TIMING_LIVE, TIMING_COUNT } Timing;
typedef enum { DUCK_MODE_DUCK, DUCK_MODE_GATE, DUCK_MODE_COUNT } DuckMode;
typedef enum { TRIGGER_ANY_VOICE, TRIGGER_SINGING, TRIGGER_SPEECH, TRIGGER_COUNT } TriggerType;
/// KEY_ADVANCED_SIDECHAIN states that the side chain is aligned with the main input even in Ardour.
typedef enum { KEY_AUTOMATIC, KEY_SIDECHAIN, KEY_MAIN, KEY_ADVANCED_SIDECHAIN, KEY_COUNT } KeyInput;

/// The values of the ducker's `reason` port.
typedef enum {
    REASON_NO_VOICE,
    REASON_SINGING,
    REASON_SPEECH,
    REASON_HOLDING,
    REASON_IGNORED_VOICE, ///< A voice of the type that `trigger` excludes.
    REASON_ANALYSIS_LATE,
    REASON_BYPASSED,
    REASON_COUNT,
} DuckReason;

typedef enum { LISTEN_OFF, LISTEN_SUPPORTING, LISTEN_OPPOSING, LISTEN_REST, LISTEN_COUNT } Listen;

/// The values of the `error` port. With several errors, it shows the latest.
typedef enum {
    ERROR_NONE,
    ERROR_MODEL,
    ERROR_SETTINGS,
    ERROR_LOG,
    ERROR_ANALYSIS,
    ERROR_OVERRUN,
    ERROR_LATE,
    ERROR_COUNT,
} ErrorCode;

/// The components that have a weight port and a mask port.
constexpr uint32_t PORT_COMPONENTS = 24;
/// The genres in the run of ports from PORT_GENRES. Later genres have appended ports.
constexpr uint32_t PORT_GENRE_COUNT = 10;
/// The values of the `key` port: none, then the major keys from C, then the minor keys.
constexpr uint32_t PORT_KEY_COUNT = 25;
/// The minimum size in bytes that the plugins request for `notify`.
constexpr uint32_t NOTIFY_CAPACITY = 131072;

constexpr uint32_t MAX_ATTACK_MILLISECONDS = 250;
constexpr float MAX_DEPTH_DB = 80;

// clang-format off
// Each row is X(constant, port count, symbol, name, the other fields of PortInfo).
#define PORT_RANGE(low, usual, high) .minimum = (low), .initial = (usual), .maximum = (high)
#define PORT_CHOICE(names, count) .flags = PORT_IS_INTEGER, .labels = (names), .maximum = (count) - 1
#define PORT_SWITCH(usual) .flags = PORT_IS_INTEGER | PORT_IS_TOGGLE, PORT_RANGE(0, usual, 1)

#define LATENCY_METER .role = ROLE_METER, .flags = PORT_IS_INTEGER, PORT_RANGE(0, 0, 3 * VOXLIME_MAX_RATE), \
    .unit = "frame", .designation = "lv2:latency"

/// Every plugin starts with these.
#define COMMON_PORTS(X) \
    X(PORT_CONTROL, 1, "control", "Control", .role = ROLE_ATOM_INPUT) \
    X(PORT_NOTIFY, 1, "notify", "Notify", .role = ROLE_ATOM_OUTPUT) \
    X(PORT_FREEWHEEL, 1, "freewheel", "Freewheel", PORT_SWITCH(0), .designation = "lv2:freeWheeling", \
      .comment = "Set by the host while it renders offline: the plugin then waits for the analysis.") \
    X(PORT_ENABLE, 1, "enable", "Enable", PORT_SWITCH(1), .designation = "lv2:enabled", \
      .comment = "When off, audio passes and nothing is analysed.") \
    X(PORT_ERROR, 1, "error", "Error", .role = ROLE_METER, .group = "status", PORT_CHOICE(error_labels, ERROR_COUNT), \
      .comment = "What went wrong. The plugin's own window gives the cause.") \
    X(PORT_LAG, 1, "lag", "Lag", .role = ROLE_METER, .group = "status", PORT_RANGE(0, 0, 15), .unit = "s", \
      .comment = "How far the latest result lies behind the input.")

/// The port of one row of VOXLIME_SETTING_ROWS.
#define SETTING_PORT(X, constant, field, type, label, group_name, low, usual, high, limit, names, choices, text) \
    X(PORT_##constant, 1, #field, label, .group = (group_name), PORT_RANGE(low, usual, high), .labels = (choices), \
      .flags = (VOXLIME_SETTING_TYPE_##type != VOXLIME_SETTING_TYPE_REAL ? PORT_IS_INTEGER : 0) | \
               (VOXLIME_SETTING_##constant == VOXLIME_SETTING_SAMPLES ? PORT_IS_LOGARITHMIC : 0), .comment = (text))

#define VOICE_PORTS(X) \
    X(PORT_DETECTOR, 1, "detector", "Detector", .group = "detection", \
      PORT_CHOICE(detector_labels, VOXLIME_DETECTOR_COUNT), .comment = "The built-in model, unless a file is loaded.") \
    VOXLIME_SETTING_ROWS(SETTING_PORT, X) \
    X(PORT_LISTEN, 1, "listen", "Listen", .group = "monitor", PORT_CHOICE(listen_labels, LISTEN_COUNT), \
      .comment = "Plays only part of the sound, 2.5 seconds late. Off leaves the audio untouched.") \
    X(PORT_WRITE_LOG, 1, "write_log", "Write log", .group = "monitor", PORT_SWITCH(0), \
      .comment = "Writes a log, labels and markers for each playback, export or bounce.") \
    X(PORT_PROBABILITY, 1, "probability", "Probability", .role = ROLE_METER, .group = "result", PORT_RANGE(0, 0, 1), \
      .comment = "The detector's raw probability of singing.") \
    X(PORT_VOICE, 1, "voice", "Voice", .role = ROLE_METER, .group = "result", PORT_SWITCH(0), \
      .comment = "The steady decision.") \
    X(PORT_R2, 1, "r2", "Fit (R²)", .role = ROLE_METER, .group = "result", PORT_RANGE(0, 0, 1), \
      .comment = "How well the weights describe the detector here.") \
    X(PORT_SKIPPED, 1, "skipped", "Explanations skipped", .role = ROLE_METER, .group = "status", \
      .flags = PORT_IS_INTEGER, PORT_RANGE(0, 0, 100000), .comment = "Left out of this pass to keep up.") \
    X(PORT_LATENCY, 1, "latency", "Latency", LATENCY_METER) \
    X(PORT_WEIGHTS, PORT_COMPONENTS, "weight", "Weight", .role = ROLE_METER, .group = "weights", PORT_RANGE(-1, 0, 1), \
      .item = name_component, .comment = "How much this component adds to the probability.") \
    X(PORT_MASK, PORT_COMPONENTS, "mask", "Mask", .role = ROLE_METER, .group = "masks", PORT_SWITCH(0), \
      .item = name_component, .comment = "On when this component is among the top supporting ones.")

#define RESULT_METER .role = ROLE_METER, .group = "result"
#define TOTAL_METER .role = ROLE_METER, .group = "totals"

/// These follow the audio ports. Add new ones at the end.
#define VOICE_APPENDED_PORTS(X) \
    X(PORT_MIDI, 1, "midi_out", "MIDI out", .role = ROLE_MIDI_OUTPUT) \
    X(PORT_VOICE_EARLY, 1, "voice_early", "Voice (early)", RESULT_METER, PORT_RANGE(0, 0, 1), \
      .comment = "The probability of voice from a short look-ahead, about 0.1 s behind the input.") \
    X(PORT_SPEECH, 1, "speech", "Speech", RESULT_METER, PORT_RANGE(0, 0, 1), \
      .comment = "The probability that the voice speaks rather than sings.") \
    X(PORT_VOICE_SHARE, 1, "voice_share", "Voice share", TOTAL_METER, PORT_RANGE(0, 0, 1), \
      .comment = "The fraction of decisions with voice since the totals were reset.") \
    X(PORT_REGION_COUNT, 1, "region_count", "Voice regions", TOTAL_METER, .flags = PORT_IS_INTEGER, \
      PORT_RANGE(0, 0, 100000), .comment = "The number of voice regions since the totals were reset.") \
    X(PORT_FIRST_VOICE, 1, "first_voice", "First voice", TOTAL_METER, PORT_RANGE(-1, -1, 86400), .unit = "s", \
      .comment = "The timeline time of the first voice since the totals were reset; -1 for none.") \
    X(PORT_MIDI_TIMING, 1, "midi_timing", "MIDI timing", .group = "monitor", PORT_CHOICE(timing_labels, TIMING_COUNT), \
      .initial = TIMING_LIVE, \
      .comment = "Live notes follow the early output. Aligned notes are the log's regions, 1.5 s late.")

#define DUCK_SETTING .group = "ducking"

#define DUCK_PORTS(X) \
    X(PORT_DUCK_MODE, 1, "mode", "Mode", DUCK_SETTING, PORT_CHOICE(mode_labels, DUCK_MODE_COUNT), \
      .comment = "Duck lowers the signal while there is voice; Gate lowers it while there is none.") \
    X(PORT_DUCK_TIMING, 1, "timing", "Timing", DUCK_SETTING, PORT_CHOICE(timing_labels, TIMING_COUNT), \
      .comment = "Aligned delays the audio and acts before the first syllable. Live has no latency.") \
    X(PORT_DUCK_TRIGGER, 1, "trigger", "Trigger", DUCK_SETTING, PORT_CHOICE(trigger_labels, TRIGGER_COUNT), \
      .comment = "The type of voice that changes the gain.") \
    X(PORT_DUCK_KEY, 1, "key", "Key input", DUCK_SETTING, PORT_CHOICE(key_labels, KEY_COUNT), \
      .comment = "The input that is analysed. Automatic uses the main input until the side chain has had a signal.") \
    X(PORT_DUCK_DEPTH, 1, "depth", "Depth", DUCK_SETTING, PORT_RANGE(0, 12, MAX_DEPTH_DB), .unit = "db", \
      .comment = "The full gain reduction. At 0 the samples are unchanged.") \
    X(PORT_DUCK_ATTACK, 1, "attack", "Attack", DUCK_SETTING, .flags = PORT_IS_LOGARITHMIC, \
      PORT_RANGE(5, 40, MAX_ATTACK_MILLISECONDS), .unit = "ms", .comment = "The ramp when a voice begins.") \
    X(PORT_DUCK_HOLD, 1, "hold", "Hold", DUCK_SETTING, PORT_RANGE(0, 50, 5000), .unit = "ms", \
      .comment = "The time from the end of a voice to the start of the release.") \
    X(PORT_DUCK_RELEASE, 1, "release", "Release", DUCK_SETTING, .flags = PORT_IS_LOGARITHMIC, \
      PORT_RANGE(5, 200, 5000), .unit = "ms", .comment = "The ramp after the hold.") \
    X(PORT_DUCK_THRESHOLD, 1, "threshold", "Threshold", DUCK_SETTING, PORT_RANGE(0, 0.5F, 1), \
      .comment = "The probability above which there is voice.") \
    X(PORT_DUCK_REDUCTION, 1, "gain_reduction", "Gain reduction", RESULT_METER, PORT_RANGE(0, 0, MAX_DEPTH_DB), \
      .unit = "db") \
    X(PORT_DUCK_REASON, 1, "reason", "Reason", RESULT_METER, PORT_CHOICE(reason_labels, REASON_COUNT), \
      .comment = "The cause of the present gain.") \
    X(PORT_DUCK_PROBABILITY, 1, "probability", "Probability", RESULT_METER, PORT_RANGE(0, 0, 1), \
      .comment = "The probability of voice in the key input, in step with the gain.") \
    X(PORT_DUCK_SPEECH, 1, "speech", "Speech", RESULT_METER, PORT_RANGE(0, 0, 1), \
      .comment = "The probability that the voice speaks rather than sings.") \
    X(PORT_DUCK_USES_SIDECHAIN, 1, "uses_sidechain", "Side chain in use", .role = ROLE_METER, .group = "status", \
      PORT_SWITCH(0), .comment = "On while the side chain is analysed; off for the main input.") \
    X(PORT_DUCK_USES_LIVE_TRIGGER, 1, "uses_live_trigger", "Live trigger in use", .role = ROLE_METER, \
      .group = "status", PORT_SWITCH(0), \
      .comment = "On with Live timing, and with Ardour's side chain, which allows no look-ahead unless it is advanced.") \
    X(PORT_DUCK_LATENCY, 1, "latency", "Latency", LATENCY_METER)

#define FEATURE_METER(high) .role = ROLE_METER, .group = "features", PORT_RANGE(0, 0, high)

#define TAGS_PORTS(X) \
    X(PORT_HEARD, 1, "heard", "Music judged", .role = ROLE_METER, .group = "status", PORT_RANGE(0, 0, 30), \
      .unit = "s", .comment = "The length of audio behind the tags; 0 when it is silent or too short to judge.") \
    X(PORT_TEMPO, 1, "tempo", "Tempo", FEATURE_METER(240), .unit = "bpm") \
    X(PORT_DANCEABILITY, 1, "danceability", "Danceability", FEATURE_METER(3)) \
    X(PORT_ONSET_RATE, 1, "onset_rate", "Onset rate", FEATURE_METER(12), .unit = "hz") \
    X(PORT_BEATS_LOUDNESS, 1, "beats_loudness", "Loudness of beats", FEATURE_METER(0.5F)) \
    X(PORT_DYNAMICS, 1, "dynamic_complexity", "Dynamic complexity", FEATURE_METER(20), .unit = "db") \
    X(PORT_CENTROID, 1, "spectral_centroid", "Spectral centroid", FEATURE_METER(8000), .unit = "hz") \
    X(PORT_COMPLEXITY, 1, "spectral_complexity", "Spectral complexity", FEATURE_METER(60)) \
    X(PORT_CHORD_CHANGES, 1, "chord_changes", "Chord change rate", FEATURE_METER(0.25F)) \
    X(PORT_GENRES, PORT_GENRE_COUNT, "genre", "Genre:", .role = ROLE_METER, .group = "genres", PORT_RANGE(0, 0, 1), \
      .item = name_genre) \
    X(PORT_MOODS, VOXLIME_MOODS, "mood", "Mood:", .role = ROLE_METER, .group = "moods", PORT_RANGE(0, 0, 1), \
      .item = name_mood)

/// These follow the audio ports. Add new ones at the end.
#define TAGS_APPENDED_PORTS(X) \
    X(PORT_GENRE_ELECTRONIC, 1, "genre_electronic", "Genre: electronic", .role = ROLE_METER, .group = "genres", \
      PORT_RANGE(0, 0, 1)) \
    X(PORT_TEMPO_CONFIDENCE, 1, "tempo_confidence", "Tempo confidence", FEATURE_METER(1)) \
    X(PORT_KEY, 1, "key", "Key", .role = ROLE_METER, .group = "features", PORT_CHOICE(musical_key_labels, PORT_KEY_COUNT)) \
    X(PORT_KEY_CONFIDENCE, 1, "key_confidence", "Key confidence", FEATURE_METER(1))

#define PORT_CONSTANT(constant, count, ...) constant, constant##_LAST = (constant) + (count) - 1,

// A port's number is its LV2 index, not counting audio ports, so it is the same in mono and stereo. The audio ports
// start at the index *_AUDIO_INDEX: main inputs, side chain, outputs. plugin_get_port_index() converts.
enum { COMMON_PORTS(PORT_CONSTANT) COMMON_PORT_COUNT };
enum { VOICE_PORTS_AFTER = COMMON_PORT_COUNT - 1, VOICE_PORTS(PORT_CONSTANT) VOICE_AUDIO_INDEX };
enum { VOICE_APPENDED_AFTER = VOICE_AUDIO_INDEX - 1, VOICE_APPENDED_PORTS(PORT_CONSTANT) VOICE_PORT_COUNT };
enum { TAGS_PORTS_AFTER = COMMON_PORT_COUNT - 1, TAGS_PORTS(PORT_CONSTANT) TAGS_AUDIO_INDEX };
enum { TAGS_APPENDED_AFTER = TAGS_AUDIO_INDEX - 1, TAGS_APPENDED_PORTS(PORT_CONSTANT) TAGS_PORT_COUNT };
enum { DUCK_PORTS_AFTER = COMMON_PORT_COUNT - 1, DUCK_PORTS(PORT_CONSTANT) DUCK_PORT_COUNT };
// clang-format on

/// Setting `i` of VoxlimeSetting has the port PORT_FIRST_SETTING + i.
constexpr uint32_t PORT_FIRST_SETTING = PORT_THRESHOLD;

/// Upper bounds over all plugins.
constexpr uint32_t MAX_PORTS = 96;
constexpr uint32_t MAX_PLUGIN_CHANNELS = 2;
static_assert(VOICE_PORT_COUNT <= MAX_PORTS && TAGS_PORT_COUNT <= MAX_PORTS && DUCK_PORT_COUNT <= MAX_PORTS);
/// The number of an audio port, or of an index that does not exist.
constexpr uint32_t NO_PORT = UINT32_MAX;

typedef enum { ROLE_SETTING, ROLE_METER, ROLE_ATOM_INPUT, ROLE_ATOM_OUTPUT, ROLE_MIDI_OUTPUT } PortRole;
enum { PORT_IS_INTEGER = 1, PORT_IS_TOGGLE = 2, PORT_IS_LOGARITHMIC = 4 };

typedef struct {
    char symbol[64];
    char name[96];
} PortNames;

/// One port, or a run of ports that differ only in their names.
typedef struct {
    uint32_t first, count;
    const char *symbol, *name, *comment;
    PortRole role;
    unsigned flags;
    float minimum, initial, maximum;
    const char *const *labels; ///< For a choice: one for each value from 0.
    const char *group, *unit, *designation;
    void (*item)(uint32_t item, PortNames *suffixes); ///< For a run: writes each port's name suffixes.
} PortInfo;

/// A plugin's ports other than audio.
typedef struct {
    const PortInfo *rows;
    uint32_t row_count, port_count;
    uint32_t audio_index; ///< The LV2 index of the first audio port.
} PortTable;

extern const PortTable voice_ports, tags_ports, duck_ports;

typedef struct {
    const char *uri;
    const PortTable *ports;
    uint32_t channel_count, sidechain_channel_count;
} PluginInfo;

enum { PLUGIN_MONO, PLUGIN_STEREO, PLUGIN_TAGS, PLUGIN_DUCK, PLUGIN_COUNT };
extern const PluginInfo plugin_table[PLUGIN_COUNT];

/// Returns null for an unknown `uri`.
const PluginInfo *plugin_find(const char *uri);
uint32_t plugin_count_audio_ports(const PluginInfo *plugin);
/// Convert between port numbers and LV2 indices. The second returns NO_PORT for an audio port or an invalid index.
uint32_t plugin_get_port_index(const PluginInfo *plugin, uint32_t port);
uint32_t plugin_get_port_number(const PluginInfo *plugin, uint32_t index);

/// The tags that have a port, from PORT_GENRES on.
extern const char *const port_tag_names[PORT_GENRE_COUNT + VOXLIME_MOODS];

/// Returns null if `port` is out of range.
const PortInfo *port_get_info(const PortTable *table, uint32_t port);
PortNames port_get_names(const PortTable *table, uint32_t port);

/// Zeroes the meters that describe the current audio, which are all but status, totals and latency. Real-time safe.
void port_table_clear_results(const PortTable *table, float values[static MAX_PORTS]);

/// The nearest value that the port allows; its default for NaN. Real-time safe.
float port_clamp(const PortInfo *info, float value);
