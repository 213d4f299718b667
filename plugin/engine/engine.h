// SPDX-License-Identifier: GPL-3.0-or-later
// One plugin instance, independent of the plugin API. The host adapter supplies buffers and typed messages.
#pragma once

#include "plugin/engine/midi_output.h"
#include "plugin/engine/worker.h"

typedef struct Engine Engine;

typedef struct {
    const PluginInfo *plugin;
    uint32_t rate;
    bool has_client;                     ///< False if the host cannot receive messages.
    DisplayCallbacks display;            ///< Optional.
    const AnalysisClass *analysis_class; ///< Null for the plugin's own.
    double timeout_seconds;              ///< Of an offline wait for the analysis; 0 for the default of 10 s.
} EngineOptions;

/// Any pointer may be null, and any output may be any input.
typedef struct {
    float *controls[MAX_PORTS]; ///< By port number. Entries of atom and MIDI ports are ignored.
    const float *inputs[MAX_PLUGIN_CHANNELS], *sidechain[MAX_PLUGIN_CHANNELS];
    float *outputs[MAX_PLUGIN_CHANNELS];
    bool has_midi_output;
} PortBuffers;

/// What a host saves besides the port values.
typedef struct {
    ParameterTexts parameters;
    bool has_sidechain;
} EngineState;

/// Starts the analysis thread. Returns null on failure.
Engine *engine_new(const EngineOptions *options);
/// Completes any log, and joins the analysis thread.
void engine_free(Engine *engine);

// These three may be called on any thread but the audio thread, also during a block.
uint32_t engine_count_parameters(const Engine *engine);
/// Waits up to 2 s for the analysis thread to accept parameters that were just set.
void engine_get_state(Engine *engine, EngineState *state);
void engine_set_state(Engine *engine, const EngineState *state);

// The rest are for the audio thread. They never allocate or lock, and wait only while the host is offline.

void engine_activate(Engine *engine);
void engine_deactivate(Engine *engine);

/// Call once for each block, then engine_handle_message() in order of time, then engine_end_block().
/// `buffers` must stay valid until then.
void engine_begin_block(Engine *engine, const PortBuffers *buffers, uint32_t frame_count);
/// Processes the audio up to `frame` of the block, then the message.
void engine_handle_message(Engine *engine, int64_t frame, const Message *message);
/// Processes the remaining audio and writes the control outputs. Returns true if the display needs a redraw.
bool engine_end_block(Engine *engine);

/// Whether the last block belonged to an offline render.
bool engine_is_offline(const Engine *engine);
/// Returns the MIDI events of the last block.
const MidiOutput *engine_get_midi(const Engine *engine);
/// Returns the oldest message for the host, or null. It stays valid until engine_skip_message() removes it.
const Message *engine_peek_message(Engine *engine);
void engine_skip_message(Engine *engine);
