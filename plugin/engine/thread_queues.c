// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/thread_queues.h"

#include <math.h>

#include "plugin/engine/system.h"

bool queues_init(ThreadQueues *queues, uint32_t rate, uint32_t channel_count)
{
    queues->rate = rate;
    queues->channel_count = channel_count;
    sem_init(&queues->work, 0, 0);
    sem_init(&queues->progress, 0, 0);
    return ring_init(&queues->audio, sizeof(float) * AUDIO_QUEUE_SECONDS * rate * channel_count) &&
           ring_init(&queues->events, sizeof(Event) * 2048) && ring_init(&queues->output_queue, 2 << 20) &&
           ring_init(&queues->meters, sizeof(Meters) * 32) && ring_init(&queues->triggers, sizeof(TriggerEvent) * 1024);
}

void queues_release(ThreadQueues *queues)
{
    ring_release(&queues->audio);
    ring_release(&queues->events);
    ring_release(&queues->output_queue);
    ring_release(&queues->meters);
    ring_release(&queues->triggers);
    sem_destroy(&queues->work);
    sem_destroy(&queues->progress);
}

uint64_t queues_count_written_frames(const ThreadQueues *queues)
{
    return queues->audio.written / (sizeof(float) * queues->channel_count);
}

uint64_t queues_count_analysed_frames(const ThreadQueues *queues)
{
    return queues->audio.read / (sizeof(float) * queues->channel_count);
}

double queues_get_backlog_seconds(const ThreadQueues *queues)
{
    const uint64_t analysed = queues_count_analysed_frames(queues); // First, so that the difference is not negative.
    return (double)(queues->released_frames - analysed) / queues->rate;
}

bool semaphore_wait(sem_t *semaphore, double timeout_seconds)
{
    double whole;
    const double fraction = modf(get_monotonic_seconds() + timeout_seconds, &whole);
    const struct timespec deadline = {.tv_sec = (time_t)whole, .tv_nsec = (long)(fraction * 1e9)};
    return sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline) == 0;
}
