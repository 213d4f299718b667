// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/lv2/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int32_t STATE_VERSION = 1;
constexpr uint32_t PORTABLE_FLAGS = LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE;

void *find_feature(const LV2_Feature *const *features, const char *uri)
{
    for (; features && *features; ++features)
        if ((*features)->URI && strcmp((*features)->URI, uri) == 0)
            return (*features)->data;
    return nullptr;
}

/// Passes a path through the host's mapping, so that it stays valid when the project has moved.
static bool map_path(char path[PARAMETER_CAPACITY], bool to_absolute, const LV2_Feature *const *features)
{
    const LV2_State_Map_Path *map = find_feature(features, LV2_STATE__mapPath);
    const LV2_State_Free_Path *host_free = find_feature(features, LV2_STATE__freePath);
    if (!map || !*path)
        return true;
    char *mapped = (to_absolute ? map->absolute_path : map->abstract_path)(map->handle, path);
    if (!mapped)
        return false;
    const bool fits = snprintf(path, PARAMETER_CAPACITY, "%s", mapped) < (int)PARAMETER_CAPACITY;
    if (host_free)
        host_free->free_path(host_free->handle, mapped);
    else
        free(mapped);
    return fits;
}

LV2_State_Status state_save(Engine *engine, const Protocol *protocol, LV2_State_Store_Function store,
                            LV2_State_Handle handle, const LV2_Feature *const *features)
{
    EngineState state;
    engine_get_state(engine, &state);
    if (!map_path(state.parameters.texts[PARAMETER_MODEL], false, features))
        return LV2_STATE_ERR_UNKNOWN;

    const int32_t version = STATE_VERSION, has_sidechain = state.has_sidechain;
    LV2_State_Status status =
        store(handle, protocol->state_version, &version, sizeof version, protocol->forge.Int, PORTABLE_FLAGS);
    if (status == LV2_STATE_SUCCESS && has_sidechain)
        status = store(handle, protocol->has_sidechain, &has_sidechain, sizeof has_sidechain, protocol->forge.Bool,
                       PORTABLE_FLAGS);
    // Empty values are stored too, since Carla never removes a key.
    for (Parameter i = 0; i < engine_count_parameters(engine) && status == LV2_STATE_SUCCESS; ++i) {
        const char *text = state.parameters.texts[i];
        // The log directory is a string: as a path, hosts would link or copy it into the project.
        const LV2_URID type = i == PARAMETER_MODEL && *text ? protocol->forge.Path : protocol->forge.String;
        const bool is_path = *text && (i == PARAMETER_MODEL || i == PARAMETER_LOG_DIRECTORY);
        status = store(handle, protocol->parameters[i], text, strlen(text) + 1, type,
                       is_path ? LV2_STATE_IS_POD : PORTABLE_FLAGS);
    }
    return status;
}

typedef struct {
    const char *data; ///< Null if the state lacks the key.
    size_t size;
    uint32_t type;
} StateValue;

static StateValue retrieve_value(LV2_State_Retrieve_Function retrieve, LV2_State_Handle handle, LV2_URID key)
{
    StateValue value = {};
    value.data = retrieve(handle, key, &value.size, &value.type, &(uint32_t){});
    return value;
}

/// Leaves `text` unchanged if there is no value. Returns false for a value that is not a text of a valid length.
static bool copy_text(const Protocol *protocol, StateValue value, char text[static PARAMETER_CAPACITY])
{
    if (!value.data)
        return true;
    const size_t length = strnlen(value.data, value.size);
    if ((value.type != protocol->forge.String && value.type != protocol->forge.Path) || length >= PARAMETER_CAPACITY)
        return false;
    memset(text, 0, PARAMETER_CAPACITY);
    memcpy(text, value.data, length);
    return true;
}

static bool are_parameters_equal(const ParameterTexts *a, const ParameterTexts *b)
{
    for (Parameter i = 0; i < PARAMETER_COUNT; ++i)
        if (strcmp(a->texts[i], b->texts[i]) != 0)
            return false;
    return true;
}

LV2_State_Status state_restore(Engine *engine, const Protocol *protocol, LV2_State_Retrieve_Function retrieve,
                               LV2_State_Handle handle, const LV2_Feature *const *features)
{
    const bool is_complete = retrieve_value(retrieve, handle, protocol->state_version).data != nullptr;
    EngineState previous = {};
    if (!is_complete)
        engine_get_state(engine, &previous);
    EngineState state = previous;
    state.has_sidechain |= retrieve_value(retrieve, handle, protocol->has_sidechain).data != nullptr;

    char replaced_grid[PARAMETER_CAPACITY] = "";
    if (!copy_text(protocol, retrieve_value(retrieve, handle, protocol->replaced_grid), replaced_grid))
        return LV2_STATE_ERR_BAD_TYPE;
    if (strcmp(state.parameters.texts[PARAMETER_GRID], replaced_grid) == 0)
        *state.parameters.texts[PARAMETER_GRID] = '\0';

    for (Parameter i = 0; i < PARAMETER_COUNT; ++i) {
        const StateValue value = retrieve_value(retrieve, handle, protocol->parameters[i]);
        if (!copy_text(protocol, value, state.parameters.texts[i]))
            return LV2_STATE_ERR_BAD_TYPE;
        // Carla keeps the type that a key had first, so a model's path may come as a string.
        const bool is_path = value.data && (value.type == protocol->forge.Path || i == PARAMETER_MODEL);
        if (is_path && !map_path(state.parameters.texts[i], true, features))
            return LV2_STATE_ERR_UNKNOWN;
    }
    if (is_complete || !are_parameters_equal(&state.parameters, &previous.parameters))
        engine_set_state(engine, &state);
    return LV2_STATE_SUCCESS;
}
