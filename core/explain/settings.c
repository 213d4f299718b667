// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>
#include <voxlime.h>

#include "base/integers.h"
#include "explain/grid.h"

const char *const voxlime_detector_names[] = {"cnn", "forest", "tree", nullptr};
const char *const voxlime_kind_names[] = {"time-frequency", "temporal", "spectral", nullptr};
const char *const voxlime_kind_labels[] = {"Time-frequency", "Temporal", "Spectral"};
const char *const voxlime_fill_names[] = {"window-mean", "training-mean", "window-minimum",
                                          "silence",     "trailing-mean", nullptr};
const char *const voxlime_fill_labels[] = {"Window mean", "Training mean", "Window minimum", "Silence",
                                           "Trailing mean"};
const char *const voxlime_sampler_names[] = {"coded", "coin", "uniform", nullptr};
const char *const voxlime_sampler_labels[] = {"Coded", "Coin flips", "Uniform count"};
const char *const voxlime_selection_names[] = {"highest", "forward", nullptr};
const char *const voxlime_selection_labels[] = {"Highest weight", "Forward selection"};

#define MAKE_INFO(context, constant, field, type, label, group, minimum, default_value, control_maximum, maximum, \
                  names, labels, description)                                                                     \
    {#field, description, VOXLIME_SETTING_TYPE_##type, minimum, default_value, control_maximum, maximum, names},

const VoxlimeSettingInfo voxlime_setting_table[] = {VOXLIME_SETTING_ROWS(MAKE_INFO, )};

int voxlime_name_index(const char *const *names, const char *name)
{
    for (int index = 0; names[index]; ++index)
        if (strcmp(names[index], name) == 0)
            return index;
    return -1;
}

double voxlime_settings_get(const VoxlimeSettings *settings, VoxlimeSetting setting)
{
#define GET_FIELD(context, constant, field, ...) (double)settings->field,
    return (const double[]){VOXLIME_SETTING_ROWS(GET_FIELD, )}[setting];
}

void voxlime_settings_set(VoxlimeSettings *settings, VoxlimeSetting setting, double value)
{
#define SET_FIELD(context, constant, field, ...) \
    if (setting == VOXLIME_SETTING_##constant)   \
        settings->field = (typeof(settings->field))value;
    VOXLIME_SETTING_ROWS(SET_FIELD, )
}

VoxlimeSettings voxlime_default_settings(void)
{
    VoxlimeSettings settings = {};
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting)
        voxlime_settings_set(&settings, setting, voxlime_setting_table[setting].default_value);
    return settings;
}

void voxlime_settings_scale(VoxlimeSettings *settings)
{
    const VoxlimeSettings defaults = voxlime_default_settings();
    const uint32_t component_count = grid_count_components(&settings->grid);
    // About 40 masks for each component, rounded to a power of two, which suits the coded sampler; and k keeps an
    // eighth of the area.
    for (settings->samples = defaults.samples; settings->samples < 30 * component_count;)
        settings->samples *= 2;
    settings->top = MIN(MAX(defaults.top, (component_count + 4) / 8), VOXLIME_MAX_TOP);
}

bool voxlime_settings_equal(const VoxlimeSettings *a, const VoxlimeSettings *b)
{
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting)
        if (voxlime_settings_get(a, setting) != voxlime_settings_get(b, setting))
            return false;
    return memcmp(&a->grid, &b->grid, sizeof a->grid) == 0;
}

bool voxlime_settings_check(const VoxlimeSettings *settings, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(settings, error))
        return false;
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting) {
        const VoxlimeSettingInfo *info = &voxlime_setting_table[setting];
        const double value = voxlime_settings_get(settings, setting);
        if (!(value >= info->minimum && value <= info->maximum))
            return voxlime_fail(error, "%s must be from %.10g to %.10g, got %.10g", info->name, info->minimum,
                                info->maximum, value);
    }
    return true;
}
