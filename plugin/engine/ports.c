// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/ports.h"

#include <math.h>
#include <string.h>

static const char *const error_labels[ERROR_COUNT] = {
    "None",
    "Model refused",
    "Setting refused",
    "Cannot write the log",
    "Analysis failed",
    "Audio not analysed",
    "Analysis late",
};
static const char *const detector_labels[VOXLIME_DETECTOR_COUNT] = {"CNN", "Forest", "Tree"};
static const char *const listen_labels[LISTEN_COUNT] = {"Off", "Supporting", "Opposing", "The rest"};
static const char *const timing_labels[TIMING_COUNT] = {"Aligned", "Live"};
static const char *const mode_labels[DUCK_MODE_COUNT] = {"Duck", "Gate"};
static const char *const trigger_labels[TRIGGER_COUNT] = {"Any voice", "Singing", "Speech"};
static const char *const key_labels[KEY_COUNT] = {"Automatic", "Side chain", "Main input", "Advanced side chain"};
static const char *const reason_labels[REASON_COUNT] = {
    "No voice", "Singing", "Speech", "Holding", "Voice ignored", "Analysis late", "Bypassed",
};

static const char *const musical_key_labels[PORT_KEY_COUNT] = {
    "None",     "C major",  "Db major", "D major",  "Eb major", "E major",  "F major", "F# major", "G major",
    "Ab major", "A major",  "Bb major", "B major",  "C minor",  "C# minor", "D minor", "Eb minor", "E minor",
    "F minor",  "F# minor", "G minor",  "G# minor", "A minor",  "Bb minor", "B minor",
};

static void name_component(uint32_t item, PortNames *suffixes)
{
    constexpr uint32_t bands = 4;
    snprintf(suffixes->symbol, sizeof suffixes->symbol, "%u", item);
    snprintf(suffixes->name, sizeof suffixes->name, "%u (time %u, band %u)", item, item / bands + 1, item % bands + 1);
}

const char *const port_tag_names[PORT_GENRE_COUNT + VOXLIME_MOODS] = {
    "blues",     "classical", "country",    "disco",       "hiphop",      "jazz",         "metal",   "pop",
    "reggae",    "rock",      "action",     "adventure",   "advertising", "background",   "ballad",  "calm",
    "children",  "christmas", "commercial", "cool",        "corporate",   "dark",         "deep",    "documentary",
    "drama",     "dramatic",  "dream",      "emotional",   "energetic",   "epic",         "fast",    "film",
    "fun",       "funny",     "game",       "groovy",      "happy",       "heavy",        "holiday", "hopeful",
    "inspiring", "love",      "meditative", "melancholic", "melodic",     "motivational", "movie",   "nature",
    "party",     "positive",  "powerful",   "relaxing",    "retro",       "romantic",     "sad",     "sexy",
    "slow",      "soft",      "soundscape", "space",       "sport",       "summer",       "trailer", "travel",
    "upbeat",    "uplifting",
};

static void name_genre(uint32_t item, PortNames *suffixes)
{
    snprintf(suffixes->symbol, sizeof suffixes->symbol, "%s", port_tag_names[item]);
    snprintf(suffixes->name, sizeof suffixes->name, "%s", port_tag_names[item]);
}

static void name_mood(uint32_t item, PortNames *suffixes)
{
    name_genre(PORT_GENRE_COUNT + item, suffixes);
}

#define PORT_ROW(constant, port_count, port_symbol, port_name, ...) \
    {.first = (constant), .count = (port_count), .symbol = (port_symbol), .name = (port_name), __VA_ARGS__},

static const PortInfo voice_rows[] = {COMMON_PORTS(PORT_ROW) VOICE_PORTS(PORT_ROW) VOICE_APPENDED_PORTS(PORT_ROW)};
const PortTable voice_ports = {voice_rows, sizeof voice_rows / sizeof *voice_rows, VOICE_PORT_COUNT, VOICE_AUDIO_INDEX};

static const PortInfo tags_rows[] = {COMMON_PORTS(PORT_ROW) TAGS_PORTS(PORT_ROW) TAGS_APPENDED_PORTS(PORT_ROW)};
const PortTable tags_ports = {tags_rows, sizeof tags_rows / sizeof *tags_rows, TAGS_PORT_COUNT, TAGS_AUDIO_INDEX};

static const PortInfo duck_rows[] = {COMMON_PORTS(PORT_ROW) DUCK_PORTS(PORT_ROW)};
const PortTable duck_ports = {duck_rows, sizeof duck_rows / sizeof *duck_rows, DUCK_PORT_COUNT, DUCK_PORT_COUNT};

const PluginInfo plugin_table[PLUGIN_COUNT] = {
    [PLUGIN_MONO] = {VOXLIME_MONO_URI, &voice_ports, 1, 0},
    [PLUGIN_STEREO] = {VOXLIME_STEREO_URI, &voice_ports, 2, 0},
    [PLUGIN_TAGS] = {VOXLIME_TAGS_URI, &tags_ports, 2, 0},
    [PLUGIN_DUCK] = {VOXLIME_DUCK_URI, &duck_ports, 2, 2},
};

const PluginInfo *plugin_find(const char *uri)
{
    for (size_t i = 0; i < PLUGIN_COUNT; ++i)
        if (strcmp(plugin_table[i].uri, uri) == 0)
            return &plugin_table[i];
    return nullptr;
}

uint32_t plugin_count_audio_ports(const PluginInfo *plugin)
{
    return 2 * plugin->channel_count + plugin->sidechain_channel_count;
}

uint32_t plugin_get_port_index(const PluginInfo *plugin, uint32_t port)
{
    return port < plugin->ports->audio_index ? port : port + plugin_count_audio_ports(plugin);
}

uint32_t plugin_get_port_number(const PluginInfo *plugin, uint32_t index)
{
    const PortTable *table = plugin->ports;
    if (index < table->audio_index)
        return index;
    const uint32_t port = index - plugin_count_audio_ports(plugin);
    return port >= table->audio_index && port < table->port_count ? port : NO_PORT;
}

const PortInfo *port_get_info(const PortTable *table, uint32_t port)
{
    for (const PortInfo *row = table->rows; row < table->rows + table->row_count; ++row)
        if (port < row->first + row->count)
            return row;
    return nullptr;
}

PortNames port_get_names(const PortTable *table, uint32_t port)
{
    const PortInfo *info = port_get_info(table, port);
    PortNames suffixes = {};
    if (info->item)
        info->item(port - info->first, &suffixes);
    PortNames names;
    snprintf(names.symbol, sizeof names.symbol, "%s%s%.40s", info->symbol, info->item ? "_" : "", suffixes.symbol);
    snprintf(names.name, sizeof names.name, "%s%s%.64s", info->name, info->item ? " " : "", suffixes.name);
    return names;
}

void port_table_clear_results(const PortTable *table, float values[static MAX_PORTS])
{
    for (const PortInfo *row = table->rows; row < table->rows + table->row_count; ++row)
        if (row->role == ROLE_METER && row->group && strcmp(row->group, "status") != 0 &&
            strcmp(row->group, "totals") != 0)
            memset(values + row->first, 0, row->count * sizeof *values);
}

float port_clamp(const PortInfo *info, float value)
{
    if (isnan(value))
        return info->initial;
    if (info->flags & PORT_IS_TOGGLE)
        return value > 0 ? 1 : 0;
    const float bounded = value < info->minimum ? info->minimum : value > info->maximum ? info->maximum : value;
    return info->flags & PORT_IS_INTEGER ? rintf(bounded) : bounded;
}
