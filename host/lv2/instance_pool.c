// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/lv2/instance_pool.h"

#include <pthread.h>
#include <stdlib.h>

#include "host/lv2/instance.h"
#include "host/system/terminal.h"
#include "plugin/lv2/protocol.h"

typedef struct {
    Instance *instance;
    uint32_t rate;
} Slot;

struct InstancePool {
    const LilvPlugin *plugin;
    const Options *options;
    pthread_mutex_t lock;
    pthread_cond_t has_idle_slot;
    size_t idle_count;
    Slot idle[MAX_THREADS];
};

InstancePool *instance_pool_new(LilvWorld *bundle, const Options *options)
{
    LilvNode *uri = lilv_new_uri(bundle, VOXLIME_MONO_URI);
    const LilvPlugin *plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(bundle), uri);
    lilv_node_free(uri);
    InstancePool *pool = plugin ? malloc(sizeof *pool) : nullptr;
    if (!pool) {
        report_error(nullptr, plugin ? "out of memory" : "the plugin's bundle is damaged: it lacks " VOXLIME_MONO_URI);
        return nullptr;
    }
    *pool = (InstancePool){plugin, options, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, options->threads, {}};
    return pool;
}

void instance_pool_free(InstancePool *pool)
{
    for (size_t i = 0; pool && i < pool->idle_count; ++i)
        instance_free(pool->idle[i].instance);
    free(pool);
}

static Slot acquire_instance(InstancePool *pool, uint32_t rate, VoxlimeError *error)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->idle_count == 0)
        pthread_cond_wait(&pool->has_idle_slot, &pool->lock);
    Slot slot = pool->idle[--pool->idle_count];
    if (!slot.instance || slot.rate != rate) {
        instance_free(slot.instance);
        slot = (Slot){instance_new(pool->plugin, rate, pool->options, error), rate};
    }
    pthread_mutex_unlock(&pool->lock);
    return slot;
}

static void release_instance(InstancePool *pool, Slot slot, bool is_reusable)
{
    pthread_mutex_lock(&pool->lock);
    if (!is_reusable)
        instance_free(slot.instance);
    pool->idle[pool->idle_count++] = is_reusable ? slot : (Slot){};
    pthread_cond_signal(&pool->has_idle_slot);
    pthread_mutex_unlock(&pool->lock);
}

bool instance_pool_analyse(InstancePool *pool, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error)
{
    const Slot slot = acquire_instance(pool, chunk->rate, error);
    const bool analysed = slot.instance && instance_analyse(slot.instance, chunk, out, error);
    release_instance(pool, slot, analysed);
    return analysed;
}
