// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/lv2/preset.h"

#include <lv2/presets/presets.h>
#include <lv2/state/state.h>
#include <string.h>

#include "host/lv2/controls.h"
#include "host/system/terminal.h"
#include "plugin/lv2/protocol.h"

typedef struct {
    const char *label;
    Options *options;
    PresetTexts *texts;
    char labels_seen[2048];
} Search;

static LilvNode *get_property(LilvWorld *world, const LilvNode *subject, const char *property)
{
    LilvNode *predicate = lilv_new_uri(world, property);
    LilvNode *value = subject ? lilv_world_get(world, subject, predicate, nullptr) : nullptr;
    lilv_node_free(predicate);
    return value;
}

static void apply_ports(LilvWorld *world, const LilvNode *preset, Options *options)
{
    LilvNode *predicate = lilv_new_uri(world, LV2_CORE__port);
    LilvNodes *ports = lilv_world_find_nodes(world, preset, predicate, nullptr);
    LILV_FOREACH(nodes, i, ports)
    {
        LilvNode *symbol = get_property(world, lilv_nodes_get(ports, i), LV2_CORE__symbol);
        LilvNode *value = get_property(world, lilv_nodes_get(ports, i), LV2_PRESETS__value);
        if (symbol && value)
            set_option_from_port(options, lilv_node_as_string(symbol), lilv_node_as_float(value));
        lilv_node_free(symbol);
        lilv_node_free(value);
    }
    lilv_nodes_free(ports);
    lilv_node_free(predicate);
}

/// Null if the state leaves it out or empty.
static const char *read_text(LilvWorld *world, const LilvNode *state, const char *key, char text[static PATH_MAX])
{
    LilvNode *value = get_property(world, state, key);
    char *path = lilv_node_is_uri(value) ? lilv_node_get_path(value, nullptr) : nullptr;
    (void)snprintf(text, PATH_MAX, "%s", path ? path : value ? lilv_node_as_string(value) : "");
    lilv_free(path);
    lilv_node_free(value);
    return *text ? text : nullptr;
}

static bool apply_if_label_matches(LilvWorld *world, const LilvNode *preset, Search *search)
{
    lilv_world_load_resource(world, preset);
    LilvNode *label = get_property(world, preset, LILV_NS_RDFS "label");
    const bool matches = label && strcasecmp(lilv_node_as_string(label), search->label) == 0;
    char quoted[256];
    (void)snprintf(quoted, sizeof quoted, " '%s'", label ? lilv_node_as_string(label) : "");
    if (label && !strstr(search->labels_seen, quoted))
        strncat(search->labels_seen, quoted, sizeof search->labels_seen - strlen(search->labels_seen) - 1);
    lilv_node_free(label);
    if (!matches)
        return false;
    apply_ports(world, preset, search->options);
    LilvNode *state = get_property(world, preset, LV2_STATE__state);
    search->options->model_path = read_text(world, state, VOXLIME_PREFIX "model", search->texts->model_path);
    search->options->grid = read_text(world, state, VOXLIME_PREFIX "grid", search->texts->grid);
    lilv_node_free(state);
    return true;
}

static bool search_world(LilvWorld *world, Search *search)
{
    bool found = false;
    LilvNode *applies_to = lilv_new_uri(world, LV2_CORE__appliesTo);
    for (const char *const *uri = (const char *const[]){VOXLIME_MONO_URI, VOXLIME_STEREO_URI, nullptr}; *uri; ++uri) {
        LilvNode *plugin = lilv_new_uri(world, *uri);
        LilvNodes *presets = lilv_world_find_nodes(world, nullptr, applies_to, plugin);
        LILV_FOREACH(nodes, i, presets)
        found = found || apply_if_label_matches(world, lilv_nodes_get(presets, i), search);
        lilv_nodes_free(presets);
        lilv_node_free(plugin);
    }
    lilv_node_free(applies_to);
    return found;
}

static bool search_user_presets(Search *search)
{
    LilvWorld *world = lilv_world_new();
    if (!world)
        return false;
    lilv_world_load_all(world);
    const bool found = search_world(world, search);
    lilv_world_free(world);
    return found;
}

bool preset_apply(LilvWorld *bundle, const char *label, Options *options, PresetTexts *texts)
{
    Search search = {.label = label, .options = options, .texts = texts};
    if (!search_world(bundle, &search) && !search_user_presets(&search))
        return report_error(nullptr, "no preset is labelled '%s'; there are%s", label, search.labels_seen);
    VoxlimeError error;
    return !options->grid || voxlime_grid_parse(options->grid, &options->settings.grid, &error) ||
           report_library_error(label, &error);
}
