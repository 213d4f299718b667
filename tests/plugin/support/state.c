// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/plugin/support/state.h"

#include <string.h>

Property make_text_property(const Host *host, Parameter parameter, const char *text)
{
    return (Property){host->protocol.parameters[parameter], host->protocol.forge.String, text, strlen(text) + 1};
}

static const void *retrieve(LV2_State_Handle handle, uint32_t key, size_t *size, uint32_t *type, uint32_t *flags)
{
    const Property *property = handle;
    *size = property->size;
    *type = property->type;
    *flags = LV2_STATE_IS_POD;
    return key == property->key ? property->value : nullptr;
}

LV2_State_Status restore_property(const Host *host, Property property)
{
    const LV2_State_Interface *state = lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
    return state->restore(lilv_instance_get_handle(host->instance), retrieve, &property, 0, nullptr);
}
