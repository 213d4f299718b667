// SPDX-License-Identifier: GPL-3.0-or-later
// The LV2 entry points of the GUIs.
#include <lv2/core/lv2_util.h>
#include <lv2/options/options.h>
#include <stdlib.h>

#include "plugin/gui/window.h"

#define VOICE_UI_URI "urn:voxlime:gui"
#define TAGS_UI_URI "urn:voxlime:tags-gui"
#define DUCK_UI_URI "urn:voxlime:duck-gui"

typedef struct {
    Gui *gui;
    GuiWindow *window;
} Editor;

/// 0 if the host gives none.
static float get_host_scale(const LV2_Feature *const *features, LV2_URID_Map *map)
{
    const LV2_URID key = map->map(map->handle, LV2_UI__scaleFactor), type = map->map(map->handle, LV2_ATOM__Float);
    for (const LV2_Options_Option *option = lv2_features_data(features, LV2_OPTIONS__options); option && option->key;
         ++option)
        if (option->key == key && option->type == type && option->value)
            return *(const float *)option->value;
    return 0;
}

static void cleanup(LV2UI_Handle handle)
{
    Editor *editor = handle;
    gui_free(editor->gui);
    window_close(editor->window);
    free(editor);
}

static LV2UI_Handle instantiate(const LV2UI_Descriptor *, const char *plugin_uri, const char *,
                                LV2UI_Write_Function write, LV2UI_Controller controller, LV2UI_Widget *widget,
                                const LV2_Feature *const *features)
{
    const Host host = {
        .write = write,
        .controller = controller,
        .map = lv2_features_data(features, LV2_URID__map),
        .request_value = lv2_features_data(features, LV2_UI__requestValue),
        .touch = lv2_features_data(features, LV2_UI__touch),
        .plugin = plugin_find(plugin_uri),
    };
    Editor *editor = host.map && host.plugin && write ? calloc(1, sizeof *editor) : nullptr;
    if (!editor)
        return nullptr;
    const PortTable *ports = host.plugin->ports;
    editor->gui = gui_new(ports == &duck_ports ? &duck_view : ports == &tags_ports ? &tags_view : &voice_view, host);
    const uintptr_t parent = (uintptr_t)lv2_features_data(features, LV2_UI__parent);
    if (!editor->gui || !(editor->window = window_open(editor->gui, parent, get_host_scale(features, host.map)))) {
        cleanup(editor);
        return nullptr;
    }
    *widget = (LV2UI_Widget)window_get_id(editor->window); // NOLINT(performance-no-int-to-ptr): LV2 passes ids so.
    return editor;
}

static void port_event(LV2UI_Handle handle, uint32_t port, uint32_t size, uint32_t format, const void *buffer)
{
    const Editor *editor = handle;
    gui_handle_port_event(editor->gui, port, size, format, buffer);
}

static int idle(LV2UI_Handle handle)
{
    const Editor *editor = handle;
    return !window_update(editor->window);
}

static const void *extension_data(const char *uri)
{
    static const LV2UI_Idle_Interface idle_interface = {idle};
    return strcmp(uri, LV2_UI__idleInterface) == 0 ? &idle_interface : nullptr;
}

LV2_SYMBOL_EXPORT const LV2UI_Descriptor *lv2ui_descriptor(uint32_t index)
{
    static const LV2UI_Descriptor descriptors[] = {
        {VOICE_UI_URI, instantiate, cleanup, port_event, extension_data},
        {TAGS_UI_URI, instantiate, cleanup, port_event, extension_data},
        {DUCK_UI_URI, instantiate, cleanup, port_event, extension_data},
    };
    return index < sizeof descriptors / sizeof *descriptors ? &descriptors[index] : nullptr;
}
