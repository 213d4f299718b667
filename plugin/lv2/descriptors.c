// SPDX-License-Identifier: GPL-3.0-or-later
// The LV2 entry points. Each adapts one call to the engine.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/lv2/atom_output.h"
#include "plugin/lv2/inline_display.h"
#include "plugin/lv2/state.h"

/// While live, a replay of the history is spread over many blocks, so that none of them takes long.
constexpr size_t LIVE_BYTES_PER_FRAME = 32;

typedef struct {
    const PluginInfo *plugin;
    Engine *engine;
    PortBuffers buffers;
    void *control_port, *notify_port, *midi_port;
    bool has_protocol; ///< False if the host maps no URIs. The atom ports are then not accessed.
    Protocol protocol;
    const LV2_Inline_Display *host_display;
    InlineDisplay *display; ///< Only in a host that shows it.
} Instance;

static void cleanup(LV2_Handle handle)
{
    Instance *instance = handle;
    engine_free(instance->engine);
    inline_display_free(instance->display);
    free(instance);
}

static bool push_record(void *display, const VoxlimeRecord *record)
{
    return inline_display_push(display, record);
}

static bool push_gain(void *display, float reduction_db, float depth_db, bool has_voice)
{
    return inline_display_push_gain(display, reduction_db, depth_db, has_voice);
}

static LV2_Handle instantiate(const LV2_Descriptor *descriptor, double rate, const char *,
                              const LV2_Feature *const *features)
{
    Instance *instance = rate >= VOXLIME_MIN_RATE && rate <= VOXLIME_MAX_RATE ? calloc(1, sizeof *instance) : nullptr;
    if (!instance)
        return nullptr;
    instance->plugin = plugin_find(descriptor->URI);
    LV2_URID_Map *map = find_feature(features, LV2_URID__map);
    instance->has_protocol = map != nullptr;
    if (map)
        protocol_init(&instance->protocol, map);

    EngineOptions options = {.plugin = instance->plugin, .rate = (uint32_t)lround(rate), .has_client = map != nullptr};
    if (instance->plugin->ports != &tags_ports)
        instance->host_display = find_feature(features, LV2_INLINE_DISPLAY__queue_draw);
    if (instance->host_display) {
        instance->display =
            instance->plugin->ports == &duck_ports ? inline_display_new_for_gain() : inline_display_new();
        options.display = (DisplayCallbacks){instance->display, push_record, push_gain};
    }
    if ((!instance->host_display || instance->display) && (instance->engine = engine_new(&options)))
        return instance;
    cleanup(instance);
    return nullptr;
}

static void connect_audio_port(Instance *instance, uint32_t number, float *samples)
{
    const uint32_t channel_count = instance->plugin->channel_count;
    const uint32_t input_count = channel_count + instance->plugin->sidechain_channel_count;
    if (number < channel_count)
        instance->buffers.inputs[number] = samples;
    else if (number < input_count)
        instance->buffers.sidechain[number - channel_count] = samples;
    else if (number < input_count + channel_count)
        instance->buffers.outputs[number - input_count] = samples;
}

static void connect_port(LV2_Handle handle, uint32_t index, void *data)
{
    Instance *instance = handle;
    const uint32_t port = plugin_get_port_number(instance->plugin, index);
    if (port == NO_PORT)
        connect_audio_port(instance, index - instance->plugin->ports->audio_index, data);
    else if (port == PORT_CONTROL)
        instance->control_port = data;
    else if (port == PORT_NOTIFY)
        instance->notify_port = data;
    else if (port == PORT_MIDI && instance->plugin->ports == &voice_ports)
        instance->midi_port = data;
    else
        instance->buffers.controls[port] = data;
}

// Ardour calls these two on the audio thread.

static void activate(LV2_Handle handle)
{
    engine_activate(((Instance *)handle)->engine);
}

static void deactivate(LV2_Handle handle)
{
    engine_deactivate(((Instance *)handle)->engine);
}

static void run(LV2_Handle handle, uint32_t frame_count)
{
    Instance *instance = handle;
    Engine *engine = instance->engine;
    const Protocol *protocol = instance->has_protocol ? &instance->protocol : nullptr;
    instance->buffers.has_midi_output = protocol && instance->midi_port;
    engine_begin_block(engine, &instance->buffers, frame_count);
    size_t offset = 0;
    int64_t frame;
    Message message;
    while (protocol && instance->control_port &&
           protocol_read_next(protocol, instance->control_port, &offset, &frame, &message))
        engine_handle_message(engine, frame, &message);
    if (engine_end_block(engine))
        instance->host_display->queue_draw(instance->host_display->handle);

    if (protocol)
        write_notify_port(engine, protocol, instance->notify_port,
                          engine_is_offline(engine) ? SIZE_MAX : LIVE_BYTES_PER_FRAME * ((size_t)frame_count + 1));
    if (instance->buffers.has_midi_output)
        write_midi_port(engine_get_midi(engine), protocol, instance->midi_port);
}

static LV2_State_Status save(LV2_Handle handle, LV2_State_Store_Function store, LV2_State_Handle state, uint32_t,
                             const LV2_Feature *const *features)
{
    Instance *instance = handle;
    return instance->has_protocol ? state_save(instance->engine, &instance->protocol, store, state, features)
                                  : LV2_STATE_ERR_NO_FEATURE;
}

static LV2_State_Status restore(LV2_Handle handle, LV2_State_Retrieve_Function retrieve, LV2_State_Handle state,
                                uint32_t, const LV2_Feature *const *features)
{
    Instance *instance = handle;
    return instance->has_protocol ? state_restore(instance->engine, &instance->protocol, retrieve, state, features)
                                  : LV2_STATE_ERR_NO_FEATURE;
}

static LV2_Inline_Display_Image_Surface *render(LV2_Handle handle, uint32_t width, uint32_t max_height)
{
    Instance *instance = handle;
    return instance->display ? inline_display_render(instance->display, width, max_height) : nullptr;
}

static const void *get_state_extension(const char *uri)
{
    static const LV2_State_Interface state = {save, restore};
    return strcmp(uri, LV2_STATE__interface) == 0 ? &state : nullptr;
}

static const void *get_any_extension(const char *uri)
{
    static const LV2_Inline_Display_Interface display = {render};
    return strcmp(uri, LV2_INLINE_DISPLAY__interface) == 0 ? &display : get_state_extension(uri);
}

LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index)
{
    static const LV2_Descriptor descriptors[PLUGIN_COUNT] = {
        {VOXLIME_MONO_URI, instantiate, connect_port, activate, run, deactivate, cleanup, get_any_extension},
        {VOXLIME_STEREO_URI, instantiate, connect_port, activate, run, deactivate, cleanup, get_any_extension},
        {VOXLIME_TAGS_URI, instantiate, connect_port, activate, run, deactivate, cleanup, get_state_extension},
        {VOXLIME_DUCK_URI, instantiate, connect_port, activate, run, deactivate, cleanup, get_any_extension},
    };
    return index < PLUGIN_COUNT ? &descriptors[index] : nullptr;
}
