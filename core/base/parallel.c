// SPDX-License-Identifier: GPL-3.0-or-later
#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <voxlime.h>

#include "base/integers.h"

typedef struct {
    void (*job)(void *user, unsigned index);
    void *user;
    unsigned count;
    atomic_uint next;
} Batch;

static void *run_worker_thread(void *user)
{
    Batch *batch = user;
    for (unsigned index; (index = batch->next++) < batch->count;)
        batch->job(batch->user, index);
    return nullptr;
}

void run_in_parallel(void (*job)(void *user, unsigned index), void *user, unsigned count, unsigned threads)
{
    Batch batch = {.job = job, .user = user, .count = count};
    pthread_t others[VOXLIME_MAX_THREADS];
    const int64_t extra_threads = (int64_t)MIN(MIN(threads, count), VOXLIME_MAX_THREADS) - 1;
    int64_t running = 0;
    // A thread that cannot be started leaves its share to the rest.
    while (running < extra_threads && pthread_create(&others[running], nullptr, run_worker_thread, &batch) == 0)
        ++running;
    run_worker_thread(&batch);
    while (running > 0)
        pthread_join(others[--running], nullptr);
}
