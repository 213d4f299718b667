// SPDX-License-Identifier: GPL-3.0-or-later
#include <pthread.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/parallel.h"

constexpr unsigned DEFAULT_MAX_PENDING_PER_THREAD = 256;

typedef struct {
    char *bytes;
    size_t size;
    bool is_finished, has_succeeded, is_out_of_memory;
} Result;

typedef struct {
    const VoxlimeJobs *jobs;
    pthread_mutex_t lock;
    pthread_cond_t has_space;
    Result *results; ///< A ring buffer, for the jobs from `consumed_count` up to `started_count`.
    size_t capacity, started_count, consumed_count;
    bool has_failed, is_out_of_memory, is_stopped;
} Queue;

static Result run_job(const VoxlimeJobs *jobs, size_t index, FILE *out, const Result *buffer)
{
    const bool worked = !out || jobs->work(jobs->user, index, out);
    const bool written = out && !ferror(out);
    const bool stored = out && fclose(out) == 0 && buffer->bytes && written;
    return (Result){buffer->bytes, buffer->size, true, worked && stored, worked && !stored};
}

static void consume_finished_results(Queue *queue)
{
    const VoxlimeJobs *jobs = queue->jobs;
    for (Result *next; (next = &queue->results[queue->consumed_count % queue->capacity])->is_finished;
         ++queue->consumed_count) {
        if (!queue->is_stopped) {
            queue->has_failed |= !next->has_succeeded;
            queue->is_out_of_memory |= next->is_out_of_memory;
            queue->is_stopped = next->has_succeeded
                                    ? !jobs->consume_result(jobs->user, queue->consumed_count, next->bytes, next->size)
                                    : jobs->stop_at_failure;
        }
        free(next->bytes);
        *next = (Result){};
    }
    pthread_cond_broadcast(&queue->has_space);
}

static void run_worker(void *user, unsigned)
{
    Queue *queue = user;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_stopped && queue->started_count < queue->jobs->count) {
        if (queue->started_count == queue->consumed_count + queue->capacity) {
            pthread_cond_wait(&queue->has_space, &queue->lock);
            continue;
        }
        const size_t index = queue->started_count++;
        Result buffer = {};
        FILE *out = open_memstream(&buffer.bytes, &buffer.size);
        // Opened under the lock, so that no later job starts after one that cannot: it might wait for that one.
        if (!out)
            queue->has_failed = queue->is_out_of_memory = queue->is_stopped = true;
        pthread_mutex_unlock(&queue->lock);
        const Result result = run_job(queue->jobs, index, out, &buffer);
        pthread_mutex_lock(&queue->lock);
        queue->results[index % queue->capacity] = result;
        consume_finished_results(queue);
    }
    pthread_mutex_unlock(&queue->lock);
}

bool voxlime_run_jobs(const VoxlimeJobs *jobs, VoxlimeError *error)
{
    const unsigned threads = (unsigned)MAX(1, MIN(MIN(jobs->threads, VOXLIME_MAX_THREADS), jobs->count));
    const size_t max_pending =
        jobs->max_pending_per_thread ? jobs->max_pending_per_thread : DEFAULT_MAX_PENDING_PER_THREAD;
    Queue queue = {
        .jobs = jobs,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_space = PTHREAD_COND_INITIALIZER,
        .capacity = threads * max_pending,
    };
    if (!ALLOCATE(queue.results, queue.capacity, error))
        return false;
    run_in_parallel(run_worker, &queue, threads, threads);
    free(queue.results);
    return queue.is_out_of_memory ? voxlime_fail_memory(error) : !queue.has_failed;
}
