// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h> for the programs of this source tree, which link the static library. It is not installed, and
// the shared library does not export its functions.
#pragma once

// Each fills `error`, which may be null, and returns false.

[[gnu::format(printf, 3, 4)]] bool voxlime_fail_with(VoxlimeError *error, VoxlimeStatus status, const char *format,
                                                     ...);
#define voxlime_fail(error, ...) voxlime_fail_with(error, VOXLIME_INVALID_INPUT, __VA_ARGS__)
#define voxlime_fail_memory(error) voxlime_fail_with(error, VOXLIME_OUT_OF_MEMORY, "out of memory")
#define voxlime_fail_errno(error) voxlime_fail_with(error, VOXLIME_SYSTEM_ERROR, "%m")

/// True if the pointer `argument` is not null; otherwise fails with VOXLIME_INVALID_ARGUMENT.
#define VOXLIME_REQUIRE(argument, error) \
    ((argument) || (voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "%s: %s is null", __func__, #argument), false))

/// The index of `name` in a null-terminated list of names, or -1.
int voxlime_name_index(const char *const *names, const char *name);

/// The choices as a host displays them, in the order of the lists of names.
extern const char *const voxlime_kind_labels[];
extern const char *const voxlime_fill_labels[];
extern const char *const voxlime_sampler_labels[];
extern const char *const voxlime_selection_labels[];

// clang-format off
/// The scalar fields of VoxlimeSettings. Defaults, validation, record fields, command options and plugin ports are all
/// generated from this list. Its order is that of the released port indices. Each row is
/// X(context, CONSTANT, field, type, label, port group, minimum, default, control maximum, maximum, names, labels,
///   description), where the control maximum applies to ports and options.
#define VOXLIME_SETTING_ROWS(X, context) \
    X(context, THRESHOLD, threshold, REAL, "Threshold", "detection", 0, 0.5F, 1, 1, nullptr, nullptr, \
      "The smoothed probability above which there is voice.") \
    X(context, KIND, kind, CHOICE, "Kind", "explanation", 0, VOXLIME_TIME_FREQUENCY, VOXLIME_KIND_COUNT - 1, \
      VOXLIME_KIND_COUNT - 1, voxlime_kind_names, voxlime_kind_labels, "How the window is cut into components.") \
    X(context, SAMPLES, samples, INTEGER, "Samples", "explanation", VOXLIME_MIN_SAMPLES, 1024, VOXLIME_MAX_SAMPLES, \
      VOXLIME_MAX_SAMPLES, nullptr, nullptr, "Masks scored for each explanation.") \
    X(context, TOP, top, INTEGER, "Top components", "explanation", 1, 3, VOXLIME_MAX_TOP, VOXLIME_MAX_TOP, nullptr, \
      nullptr, "The most components in the mask.") \
    X(context, SEED, seed, INTEGER, "Seed", "explanation", 0, 0, (1 << 24) - 1, UINT32_MAX, nullptr, nullptr, \
      "Chooses the masks.") \
    X(context, FILL, fill, CHOICE, "Fill", "explanation", 0, VOXLIME_FILL_TRAILING_MEAN, VOXLIME_FILL_COUNT - 1, \
      VOXLIME_FILL_COUNT - 1, voxlime_fill_names, voxlime_fill_labels, "What stands in for an absent component.") \
    X(context, SAMPLER, sampler, CHOICE, "Sampler", "explanation", 0, VOXLIME_SAMPLER_CODED, \
      VOXLIME_SAMPLER_COUNT - 1, VOXLIME_SAMPLER_COUNT - 1, voxlime_sampler_names, voxlime_sampler_labels, \
      "How the masks are drawn.") \
    X(context, SELECTION, selection, CHOICE, "Selection", "explanation", 0, VOXLIME_SELECT_HIGHEST, \
      VOXLIME_SELECTION_COUNT - 1, VOXLIME_SELECTION_COUNT - 1, voxlime_selection_names, voxlime_selection_labels, \
      "How the top components are chosen.") \
    X(context, EXPLAIN_EVERY, explain_every, INTEGER, "Explain every", "explanation", 0, 2, 64, UINT32_MAX, nullptr, \
      nullptr, "Decisions from one explanation to the next, 129 ms each; 0 for none.")

#define VOXLIME_SETTING_CONSTANT(context, constant, ...) VOXLIME_SETTING_##constant,
typedef enum { VOXLIME_SETTING_ROWS(VOXLIME_SETTING_CONSTANT, ) VOXLIME_SETTING_COUNT } VoxlimeSetting;
// clang-format on

/// Records list the settings by type, in this order.
typedef enum {
    VOXLIME_SETTING_TYPE_CHOICE,
    VOXLIME_SETTING_TYPE_INTEGER,
    VOXLIME_SETTING_TYPE_REAL,
    VOXLIME_SETTING_TYPE_COUNT,
} VoxlimeSettingType;

typedef struct {
    const char *name; ///< The field's, which is also its key in records and its port's symbol.
    const char *description;
    VoxlimeSettingType type;
    double minimum, default_value, control_maximum, maximum;
    const char *const *choice_names;
} VoxlimeSettingInfo;

extern const VoxlimeSettingInfo voxlime_setting_table[VOXLIME_SETTING_COUNT];

double voxlime_settings_get(const VoxlimeSettings *settings, VoxlimeSetting setting);
/// `value` must be within the setting's range.
void voxlime_settings_set(VoxlimeSettings *settings, VoxlimeSetting setting, double value);
