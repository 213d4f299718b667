// SPDX-License-Identifier: GPL-3.0-or-later
// Prints the Turtle for the ports of every plugin, from the table in plugin/engine/ports.h.
#include <stdlib.h>

#include "plugin/engine/message.h"
#include "plugin/engine/ports.h"

static void open_port(const char *uri, bool is_input, const char *type, uint32_t index, const PortNames *names)
{
    printf("\n<%s> lv2:port [\n    a lv2:%sPort, %s ;\n    lv2:index %u ;\n    lv2:symbol \"%s\" ;\n"
           "    lv2:name \"%s\" ;\n",
           uri, is_input ? "Input" : "Output", type, index, names->symbol, names->name);
}

static void write_atom_details(const PortInfo *info)
{
    printf("    atom:bufferType atom:Sequence ;\n    atom:supports patch:Message%s ;\n"
           "    lv2:designation lv2:control ;\n    lv2:portProperty lv2:connectionOptional ;\n",
           info->role == ROLE_ATOM_INPUT ? ", time:Position" : "");
    printf("    rsz:minimumSize %u ;\n", info->role == ROLE_ATOM_INPUT ? 4 * PARAMETER_CAPACITY : NOTIFY_CAPACITY);
}

static void write_properties(const PortInfo *info)
{
    if (info->flags & PORT_IS_INTEGER)
        printf("    lv2:portProperty lv2:%s ;\n", info->flags & PORT_IS_TOGGLE ? "toggled" : "integer");
    if (info->flags & PORT_IS_LOGARITHMIC)
        puts("    lv2:portProperty pprops:logarithmic ;");
    if (info->labels)
        puts("    lv2:portProperty lv2:enumeration ;");
    for (int value = 0; info->labels && value <= (int)info->maximum; ++value)
        printf("    lv2:scalePoint [ rdfs:label \"%s\" ; rdf:value %d ] ;\n", info->labels[value], value);
}

static void write_control_details(const PortInfo *info)
{
    printf("    lv2:minimum %.2f ;\n    lv2:default %.2f ;\n    lv2:maximum %.2f ;\n", (double)info->minimum,
           (double)info->initial, (double)info->maximum);
    write_properties(info);
    if (info->unit)
        printf("    units:unit units:%s ;\n", info->unit);
    if (info->group)
        printf("    pg:group vx:%s ;\n", info->group);
    if (info->designation)
        printf("    lv2:designation %s ;\n", info->designation);
    if (info->designation && info->first != PORT_ENABLE) // The host's own: freewheel and latency.
        printf("    lv2:portProperty pprops:notOnGUI%s ;\n", info->role == ROLE_METER ? ", lv2:reportsLatency" : "");
    if (info->comment)
        printf("    rdfs:comment \"%s\" ;\n", info->comment);
}

static void write_port(const PluginInfo *plugin, uint32_t port)
{
    const PortInfo *info = port_get_info(plugin->ports, port);
    const PortNames names = port_get_names(plugin->ports, port);
    const bool is_control = info->role == ROLE_SETTING || info->role == ROLE_METER;
    const bool is_input = info->role == ROLE_ATOM_INPUT || info->role == ROLE_SETTING;
    open_port(plugin->uri, is_input, is_control ? "lv2:ControlPort" : "atom:AtomPort",
              plugin_get_port_index(plugin, port), &names);
    if (is_control)
        write_control_details(info);
    else if (info->role == ROLE_MIDI_OUTPUT)
        puts("    atom:bufferType atom:Sequence ;\n    atom:supports midi:MidiEvent ;");
    else
        write_atom_details(info);
    if (port >= plugin->ports->audio_index) // LV2 requires it of a port that a later version adds.
        puts("    lv2:portProperty lv2:connectionOptional ;");
    puts("] .");
}

typedef struct {
    const char *symbol, *name;
    const char *mono_group, *stereo_group;
    bool is_input;
    const char *properties;
} AudioBus;

static void write_audio_ports(const char *uri, const AudioBus *bus, uint32_t channel_count, uint32_t *index)
{
    for (uint32_t c = 0; c < channel_count; ++c) {
        const char *side = channel_count == 1 ? "center" : c == 0 ? "left" : "right";
        const char *suffix = channel_count == 1 ? "" : side;
        PortNames names;
        snprintf(names.symbol, sizeof names.symbol, "%s%s%s", bus->symbol, *suffix ? "_" : "", suffix);
        snprintf(names.name, sizeof names.name, "%s%s%s", bus->name, *suffix ? " " : "", suffix);
        open_port(uri, bus->is_input, "lv2:AudioPort", (*index)++, &names);
        printf("    lv2:designation pg:%s ;\n    pg:group vx:%s ;\n%s] .\n", side,
               channel_count == 1 ? bus->mono_group : bus->stereo_group, bus->properties);
    }
}

int main(void)
{
    static const AudioBus input = {"in", "In", "monoIn", "stereoIn", true, ""};
    static const AudioBus output = {"out", "Out", "monoOut", "stereoOut", false, ""};
    static const AudioBus sidechain = {"sidechain", "Side chain",
                                       "sidechain", "sidechain",
                                       true,        "    lv2:portProperty lv2:isSideChain, lv2:connectionOptional ;\n"};
    for (const PluginInfo *plugin = plugin_table; plugin < plugin_table + PLUGIN_COUNT; ++plugin) {
        uint32_t index = plugin->ports->audio_index;
        for (uint32_t port = 0; port < index; ++port)
            write_port(plugin, port);
        write_audio_ports(plugin->uri, &input, plugin->channel_count, &index);
        write_audio_ports(plugin->uri, &sidechain, plugin->sidechain_channel_count, &index);
        write_audio_ports(plugin->uri, &output, plugin->channel_count, &index);
        for (uint32_t port = plugin->ports->audio_index; port < plugin->ports->port_count; ++port)
            write_port(plugin, port);
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
