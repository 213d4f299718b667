// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/lv2/instance.h"

#include <stdlib.h>
#include <string.h>

#include "host/lv2/controls.h"
#include "plugin/lv2/protocol.h"

constexpr size_t MAX_URIS = 256;
constexpr size_t CONTROL_CAPACITY = (PARAMETER_COUNT + 1) * PARAMETER_CAPACITY;

struct Instance {
    LilvInstance *lilv;
    const Options *options;
    bool is_configured;

    char *uris[MAX_URIS];
    LV2_URID_Map map;
    Protocol protocol;

    float controls[VOICE_PORT_COUNT];
    float audio[AUDIO_BLOCK];
    alignas(LV2_Atom_Event) uint8_t control[CONTROL_CAPACITY], notify[NOTIFY_CAPACITY];
    LV2_Atom_Forge forge;
    LV2_Atom_Forge_Frame sequence;

    int64_t next_message;
    bool is_finished;
    VoxlimeError failure; ///< Its message is empty until an operation fails.
};

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char *uri)
{
    char **uris = handle;
    for (LV2_URID i = 0; i < MAX_URIS; ++i) {
        if (!uris[i] && !(uris[i] = strdup(uri)))
            break;
        if (strcmp(uris[i], uri) == 0)
            return i + 1;
    }
    return 0;
}

static void clear_control(Instance *instance)
{
    lv2_atom_forge_set_buffer(&instance->forge, instance->control, sizeof instance->control);
    lv2_atom_forge_sequence_head(&instance->forge, &instance->sequence, 0);
}

static void send_message(Instance *instance, const Message *message)
{
    lv2_atom_forge_frame_time(&instance->forge, 0);
    if (!protocol_write(&instance->protocol, &instance->forge, message))
        voxlime_fail(&instance->failure, "a message to the plugin is too long");
}

static void receive_message(Instance *instance, const Message *message, FILE *out)
{
    if (message->type == MESSAGE_SET || message->type == MESSAGE_UNKNOWN)
        return;
    if (message->sequence != instance->next_message++)
        voxlime_fail(&instance->failure, "a message from the plugin was lost");
    if (message->type == MESSAGE_RECORD)
        (void)fprintf(out, "%s\n", message->text);
    if (message->type == MESSAGE_STATUS && *message->status[STATUS_ERROR])
        voxlime_fail(&instance->failure, "%s", message->status[STATUS_ERROR]);
    instance->is_finished |= message->type == MESSAGE_FINISHED;
}

static bool run_block(Instance *instance, size_t frames, FILE *out)
{
    const LV2_Atom empty_buffer = {sizeof instance->notify - sizeof empty_buffer, instance->forge.Chunk};
    memcpy(instance->notify, &empty_buffer, sizeof empty_buffer);
    lilv_instance_run(instance->lilv, (uint32_t)frames);
    clear_control(instance);
    Message message;
    for (size_t offset = 0; protocol_read_next(&instance->protocol, instance->notify, &offset, nullptr, &message);)
        receive_message(instance, &message, out);
    return !*instance->failure.message;
}

static bool finish_pass(Instance *instance, FILE *out)
{
    instance->is_finished = false;
    send_message(instance, &(Message){.type = MESSAGE_FINISH});
    while (!instance->is_finished)
        if (!run_block(instance, 0, out))
            return false;
    return true;
}

static bool send_parameters(Instance *instance, FILE *out)
{
    const Options *options = instance->options;
    if (options->model_path)
        send_message(instance,
                     &(Message){.type = MESSAGE_SET, .parameter = PARAMETER_MODEL, .text = options->model_path});
    if (options->grid)
        send_message(instance, &(Message){.type = MESSAGE_SET, .parameter = PARAMETER_GRID, .text = options->grid});
    return instance->is_configured = finish_pass(instance, out);
}

static bool run_pass(Instance *instance, VoxlimeChunk *chunk, FILE *out)
{
    send_message(instance, &(Message){.type = MESSAGE_POSITION, .position = chunk->start, .speed = 1});
    for (size_t count; (count = voxlime_chunk_read(chunk, instance->audio, AUDIO_BLOCK)) > 0;)
        if (!run_block(instance, count, out))
            return false;
    return finish_pass(instance, out);
}

bool instance_analyse(Instance *instance, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error)
{
    const bool analysed = (instance->is_configured || send_parameters(instance, out)) && run_pass(instance, chunk, out);
    return analysed || voxlime_fail(error, "%s", instance->failure.message);
}

static void connect_ports(Instance *instance)
{
    controls_from_options(instance->options, instance->controls);
    instance->controls[PORT_FREEWHEEL] = 1;
    for (uint32_t port = 0; port < VOICE_AUDIO_INDEX; ++port)
        lilv_instance_connect_port(instance->lilv, port, &instance->controls[port]);
    lilv_instance_connect_port(instance->lilv, PORT_CONTROL, instance->control);
    lilv_instance_connect_port(instance->lilv, PORT_NOTIFY, instance->notify);
    lilv_instance_connect_port(instance->lilv, VOICE_AUDIO_INDEX, instance->audio);
    lilv_instance_connect_port(instance->lilv, VOICE_AUDIO_INDEX + 1, instance->audio);
}

Instance *instance_new(const LilvPlugin *plugin, uint32_t rate, const Options *options, VoxlimeError *error)
{
    Instance *instance = calloc(1, sizeof *instance);
    if (!instance) {
        voxlime_fail_memory(error);
        return nullptr;
    }
    instance->options = options;
    instance->map = (LV2_URID_Map){instance->uris, map_uri};
    protocol_init(&instance->protocol, &instance->map);
    instance->forge = instance->protocol.forge;
    clear_control(instance);
    const LV2_Feature *const features[] = {&(LV2_Feature){LV2_URID__map, &instance->map}, nullptr};
    instance->lilv = lilv_plugin_instantiate(plugin, rate, features);
    if (!instance->lilv) {
        instance_free(instance);
        voxlime_fail(error, "the plugin could not start");
        return nullptr;
    }
    connect_ports(instance);
    lilv_instance_activate(instance->lilv);
    return instance;
}

void instance_free(Instance *instance)
{
    if (!instance)
        return;
    if (instance->lilv) {
        lilv_instance_deactivate(instance->lilv);
        lilv_instance_free(instance->lilv);
    }
    for (size_t i = 0; i < MAX_URIS; ++i)
        free(instance->uris[i]);
    free(instance);
}
