// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/parameter_store.h"

#include <stdio.h>

void parameter_store_get(ParameterStore *store, ParameterTexts *texts)
{
    pthread_mutex_lock(&store->lock);
    *texts = store->saved;
    pthread_mutex_unlock(&store->lock);
}

void parameter_store_restore(ParameterStore *store, const ParameterTexts *texts)
{
    pthread_mutex_lock(&store->lock);
    store->saved = *texts;
    store->is_restored = true;
    pthread_mutex_unlock(&store->lock);
}

bool parameter_store_take_restored(ParameterStore *store, ParameterTexts *texts)
{
    if (!atomic_exchange(&store->is_restored, false))
        return false;
    parameter_store_get(store, texts);
    return true;
}

void parameter_store_set(ParameterStore *store, Parameter parameter, const char *text)
{
    pthread_mutex_lock(&store->lock);
    if (!store->is_restored) // A state that arrived in the meantime is newer.
        snprintf(store->saved.texts[parameter], PARAMETER_CAPACITY, "%s", text);
    pthread_mutex_unlock(&store->lock);
}
