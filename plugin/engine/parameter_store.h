// SPDX-License-Identifier: GPL-3.0-or-later
// The text parameters as the host saves and restores them. The audio thread never accesses them, so a host may do
// either during run().
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "plugin/engine/message.h"

typedef struct {
    char texts[PARAMETER_COUNT][PARAMETER_CAPACITY];
} ParameterTexts;

/// Starts as all zeros, except for `lock`.
typedef struct {
    pthread_mutex_t lock;
    ParameterTexts saved;
    atomic_bool is_restored;
} ParameterStore;

void parameter_store_get(ParameterStore *store, ParameterTexts *texts);
/// Replaces all texts. The analysis thread applies them before any later audio.
void parameter_store_restore(ParameterStore *store, const ParameterTexts *texts);

// For the analysis thread.

/// Copies the texts and returns true if they were restored since the last call.
bool parameter_store_take_restored(ParameterStore *store, ParameterTexts *texts);
void parameter_store_set(ParameterStore *store, Parameter parameter, const char *text);
