// SPDX-License-Identifier: GPL-3.0-or-later
// States made by hand, to give to restore().
#pragma once

#include <lv2/state/state.h>

#include "tests/plugin/support/host.h"

/// A state of one property.
typedef struct {
    LV2_URID key, type;
    const void *value;
    size_t size;
} Property;

Property make_text_property(const Host *host, Parameter parameter, const char *text);
/// May be called from any thread.
LV2_State_Status restore_property(const Host *host, Property property);
