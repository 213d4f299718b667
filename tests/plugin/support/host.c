// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/plugin/support/host.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugin/engine/system.h"

/// Only a hang takes so long.
constexpr double TIMEOUT_SECONDS = 300;

static char uris[512][128];
static uint32_t uri_count;
static LilvWorld *world;

static LV2_URID map_uri([[maybe_unused]] LV2_URID_Map_Handle handle, const char *uri)
{
    for (uint32_t i = 0; i < uri_count; ++i)
        if (strcmp(uris[i], uri) == 0)
            return i + 1;
    snprintf(uris[uri_count], sizeof *uris, "%s", uri);
    return ++uri_count;
}

static const char *unmap_uri([[maybe_unused]] LV2_URID_Unmap_Handle handle, LV2_URID urid)
{
    return uris[urid - 1];
}

LV2_URID_Map *get_urid_map(void)
{
    static LV2_URID_Map map = {.map = map_uri};
    return &map;
}

LV2_URID_Unmap *get_urid_unmap(void)
{
    static LV2_URID_Unmap unmap = {.unmap = unmap_uri};
    return &unmap;
}

LilvWorld *get_lilv_world(void)
{
    if (world)
        return world;
    world = lilv_world_new();
    LilvNode *bundle = lilv_new_file_uri(world, nullptr, getenv("VOXLIME_BUNDLE"));
    lilv_world_load_bundle(world, bundle);
    lilv_node_free(bundle);
    return world;
}

const LilvPlugin *find_plugin(const char *uri)
{
    LilvNode *node = lilv_new_uri(get_lilv_world(), uri);
    const LilvPlugin *plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(world), node);
    lilv_node_free(node);
    assert_non_null(plugin);
    return plugin;
}

static void clear_control_port(Host *host)
{
    host->forge = host->protocol.forge;
    lv2_atom_forge_set_buffer(&host->forge, host->control, sizeof host->control);
    lv2_atom_forge_sequence_head(&host->forge, &host->sequence, 0);
}

Host *host_new_with_features(const char *uri, uint32_t rate, const LV2_Feature *const *features)
{
    Host *host = calloc(1, sizeof *host);
    if (!host)
        abort();
    host->plugin = find_plugin(uri);
    host->table = (host->info = plugin_find(uri))->ports;
    host->rate = rate;
    host->channels = host->info->channel_count;
    host->notify_capacity = NOTIFY_CAPACITY;
    protocol_init(&host->protocol, get_urid_map());
    clear_control_port(host);
    host->instance = lilv_plugin_instantiate(host->plugin, rate, features);
    assert_non_null(host->instance);
    for (uint32_t port = PORT_FREEWHEEL; port < host->table->port_count; ++port) {
        host->ports[port] = port_get_info(host->table, port)->initial;
        if (port_get_info(host->table, port)->role != ROLE_MIDI_OUTPUT)
            lilv_instance_connect_port(host->instance, plugin_get_port_index(host->info, port), &host->ports[port]);
    }
    lilv_instance_connect_port(host->instance, PORT_CONTROL, host->control);
    lilv_instance_connect_port(host->instance, PORT_NOTIFY, host->notify + 4); // As badly aligned as Ardour's.
    lilv_instance_activate(host->instance);
    return host;
}

Host *host_new(const char *uri, uint32_t rate)
{
    return host_new_with_features(uri, rate,
                                  (const LV2_Feature *[]){&(LV2_Feature){LV2_URID__map, get_urid_map()}, nullptr});
}

Host *host_new_offline(const char *uri, uint32_t rate)
{
    Host *host = host_new(uri, rate);
    host->ports[PORT_FREEWHEEL] = 1;
    host->ports[PORT_DETECTOR] = VOXLIME_TREE;
    host->ports[PORT_SAMPLES] = VOXLIME_MIN_SAMPLES;
    return host;
}

void host_clear_lines(Host *host)
{
    for (size_t type = 0; type < MESSAGE_TYPE_COUNT; ++type) {
        free(host->lines[type]);
        host->lines[type] = nullptr;
        host->sizes[type] = 0;
    }
}

void host_free(Host *host)
{
    lilv_instance_deactivate(host->instance);
    lilv_instance_free(host->instance);
    host_clear_lines(host);
    free(host);
}

void host_send(Host *host, Message message)
{
    assert_true(lv2_atom_forge_frame_time(&host->forge, 0) && protocol_write(&host->protocol, &host->forge, &message));
}

void host_locate(Host *host, int64_t position, float speed)
{
    host_send(host, (Message){.type = MESSAGE_POSITION, .position = position, .speed = speed});
}

void host_set(Host *host, Parameter parameter, const char *text)
{
    host_send(host, (Message){.type = MESSAGE_SET, .parameter = parameter, .text = text});
}

static void receive_message(Host *host, const Message *message)
{
    assert_int_not_equal(message->type, MESSAGE_UNKNOWN);
    ++host->received[message->type];
    if (message->type == MESSAGE_SET) {
        snprintf(host->parameters[message->parameter], PARAMETER_CAPACITY, "%s", message->text);
        return;
    }
    host->gaps += message->sequence != host->next_sequence;
    host->next_sequence = message->sequence + 1;
    for (size_t i = 0; message->type == MESSAGE_STATUS && i < STATUS_FIELD_COUNT; ++i)
        snprintf(host->status[i], PARAMETER_CAPACITY, "%s", message->status[i]);

    size_t *size = &host->sizes[message->type];
    const size_t added = strlen(message->text) + 2;
    char *lines = realloc(host->lines[message->type], *size + added);
    if (!lines)
        abort();
    *size += (size_t)snprintf(lines + *size, added, "%s\n", message->text);
    host->lines[message->type] = lines;
}

void host_connect_midi(Host *host)
{
    lilv_instance_connect_port(host->instance, plugin_get_port_index(host->info, PORT_MIDI), host->midi_port);
}

static void receive_midi(Host *host, uint32_t frames)
{
    LV2_Atom header;
    LV2_Atom_Event event;
    memcpy(&header, host->midi_port, sizeof header);
    const size_t end = header.type == host->protocol.forge.Sequence ? sizeof header + header.size : 0;
    for (size_t offset = sizeof(LV2_Atom_Sequence); offset < end; offset += sizeof event + lv2_atom_pad_size(3)) {
        memcpy(&event, host->midi_port + offset, sizeof event);
        assert_int_equal(event.body.type, host->protocol.midi_event);
        assert_int_equal(event.body.size, 3);
        assert_in_range(event.time.frames, 0, frames ? frames - 1 : 0);
        if (host->midi_count >= sizeof host->midi / sizeof *host->midi)
            abort();
        host->midi[host->midi_count].clock = host->clock + event.time.frames;
        memcpy(host->midi[host->midi_count++].bytes, host->midi_port + offset + sizeof event, 3);
    }
    host->clock += frames;
}

void host_run(Host *host, float *const *inputs, float *const *outputs, uint32_t frames)
{
    const uint32_t first_output = host->table->audio_index + host->channels + host->info->sidechain_channel_count;
    for (uint32_t c = 0; c < host->channels; ++c) {
        lilv_instance_connect_port(host->instance, host->table->audio_index + c, inputs[c]);
        lilv_instance_connect_port(host->instance, first_output + c, outputs[c]);
    }
    uint8_t *notify = host->notify + 4;
    memcpy(notify, &(LV2_Atom){host->notify_capacity, host->protocol.forge.Chunk}, sizeof(LV2_Atom));
    memcpy(host->midi_port, &(LV2_Atom){sizeof host->midi_port - sizeof(LV2_Atom), host->protocol.forge.Chunk},
           sizeof(LV2_Atom));
    uint8_t *canary = notify + sizeof(LV2_Atom) + host->notify_capacity;
    *canary = 0xA5;
    interposer_count_calls(&host->counts);
    const double start = get_monotonic_seconds();
    lilv_instance_run(host->instance, frames);
    host->run_seconds = get_monotonic_seconds() - start;
    interposer_count_calls(nullptr);
    assert_int_equal(*canary, 0xA5);
    receive_midi(host, frames);
    clear_control_port(host);
    Message message;
    for (size_t offset = 0; protocol_read_next(&host->protocol, notify, &offset, nullptr, &message);)
        receive_message(host, &message);
}

void host_play(Host *host, const float *input, float *output, size_t frames, uint32_t block)
{
    float *spare = malloc(block * sizeof *spare);
    for (size_t done = 0; done < frames; done += block) {
        float *in = (float *)input + done;
        host_run(host, (float *[]){in, in}, (float *[]){output ? output + done : spare, spare},
                 frames - done < block ? (uint32_t)(frames - done) : block);
    }
    free(spare);
}

void host_wait_for_messages(Host *host, MessageType type, size_t count)
{
    float unused;
    float *const buffers[] = {&unused, &unused};
    const double deadline = get_monotonic_seconds() + TIMEOUT_SECONDS;
    while (host->received[type] < count) {
        assert_true(get_monotonic_seconds() < deadline);
        const int64_t sequence = host->next_sequence;
        host_run(host, buffers, buffers, 0);
        if (sequence == host->next_sequence)
            sleep_for(0.002);
    }
}

void host_finish(Host *host)
{
    host_send(host, (Message){.type = MESSAGE_FINISH});
    host_wait_for_messages(host, MESSAGE_FINISHED, host->received[MESSAGE_FINISHED] + 1);
}

void host_reactivate(Host *host)
{
    interposer_count_calls(&host->counts);
    lilv_instance_deactivate(host->instance);
    lilv_instance_activate(host->instance);
    interposer_count_calls(nullptr);
}

void sleep_for(double seconds)
{
    if (seconds > 0)
        usleep((useconds_t)(seconds * 1e6));
}
