// SPDX-License-Identifier: GPL-3.0-or-later
// A host for tests, on lilv. It loads the bundle that $VOXLIME_BUNDLE names.
#pragma once

#include <lilv/lilv.h>

#include "plugin/engine/ports.h"
#include "plugin/lv2/protocol.h"
#include "tests/plugin/support/libc_interposer.h"
#include "tests/support/check.h"

typedef struct {
    LilvInstance *instance;
    const LilvPlugin *plugin;
    const PluginInfo *info;
    const PortTable *table;
    uint32_t rate, channels;
    float ports[MAX_PORTS];
    uint32_t notify_capacity;

    // Outputs:
    CallCounts counts;
    double run_seconds;              ///< Of the latest block.
    char *lines[MESSAGE_TYPE_COUNT]; ///< For each type, the texts so far, each with a newline.
    size_t sizes[MESSAGE_TYPE_COUNT], received[MESSAGE_TYPE_COUNT];
    int64_t next_sequence;
    size_t gaps;
    char status[STATUS_FIELD_COUNT][PARAMETER_CAPACITY];
    char parameters[PARAMETER_COUNT][PARAMETER_CAPACITY];
    struct {
        int64_t clock; ///< The frames run before it.
        uint8_t bytes[3];
    } midi[1024];
    size_t midi_count;
    int64_t clock;

    Protocol protocol;
    alignas(uint64_t) uint8_t midi_port[1024];
    LV2_Atom_Forge forge;
    LV2_Atom_Forge_Frame sequence;
    alignas(uint64_t) uint8_t control[4 * PARAMETER_CAPACITY];
    alignas(uint64_t) uint8_t notify[NOTIFY_CAPACITY + 16];
} Host;

LilvWorld *get_lilv_world(void);
LV2_URID_Map *get_urid_map(void);
LV2_URID_Unmap *get_urid_unmap(void);
const LilvPlugin *find_plugin(const char *uri);

/// Active and live, with every port at its default.
Host *host_new(const char *uri, uint32_t rate);
Host *host_new_with_features(const char *uri, uint32_t rate, const LV2_Feature *const *features);
/// Freewheeling, with the cheapest detector, for tests that do not depend on its decisions.
Host *host_new_offline(const char *uri, uint32_t rate);
/// Connects the MIDI output, whose messages then collect in `midi`.
void host_connect_midi(Host *host);
void host_free(Host *host);

/// These queue a message for the start of the next block.
void host_send(Host *host, Message message);
void host_locate(Host *host, int64_t position, float speed);
void host_set(Host *host, Parameter parameter, const char *text);

/// One block, with a buffer for each channel.
void host_run(Host *host, float *const *inputs, float *const *outputs, uint32_t frames);
/// Gives the same samples to every channel. `output` takes the first channel's, and may be null.
void host_play(Host *host, const float *input, float *output, size_t frames, uint32_t block);
/// Runs empty blocks until `count` messages of `type` have arrived.
void host_wait_for_messages(Host *host, MessageType type, size_t count);
/// Ends the pass and collects all that is left.
void host_finish(Host *host);
void host_clear_lines(Host *host);
void host_reactivate(Host *host);

void sleep_for(double seconds);
