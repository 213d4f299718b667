// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/plugin/support/libc_interposer.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

static thread_local CallCounts *watched;
static atomic_long allocations_left = -1;
static atomic_bool has_failed;

void interposer_count_calls(CallCounts *counts)
{
    watched = counts;
}

void interposer_fail_allocation_after(long count)
{
    has_failed = false;
    allocations_left = count;
}

bool interposer_has_failed_allocation(void)
{
    return has_failed;
}

#if HAS_INTERPOSER
#pragma GCC visibility push(default)

// glibc's own entry points, since looking a function up may allocate.
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *memory) __asm__("__libc_free");

#define COUNT(field) (watched ? ++watched->field : 0)
#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

static bool may_allocate(void)
{
    COUNT(allocations);
    if (atomic_fetch_sub(&allocations_left, 1) != 0)
        return true;
    has_failed = true;
    errno = ENOMEM;
    return false;
}

void *malloc(size_t size)
{
    return may_allocate() ? real_malloc(size) : nullptr;
}

void *calloc(size_t count, size_t size)
{
    return may_allocate() ? real_calloc(count, size) : nullptr;
}

void *realloc(void *memory, size_t size)
{
    return may_allocate() ? real_realloc(memory, size) : nullptr;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return may_allocate() ? real_memalign(alignment, size) : nullptr;
}

void free(void *memory)
{
    COUNT(allocations);
    real_free(memory);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    COUNT(locks);
    return REAL(pthread_mutex_lock)(mutex);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    COUNT(waits);
    return REAL(sem_clockwait)(semaphore, clock, deadline);
}

int sem_post(sem_t *semaphore)
{
    COUNT(waits);
    return REAL(sem_post)(semaphore);
}

#pragma GCC visibility pop
#endif
