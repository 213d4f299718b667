// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool ring_init(Ring *ring, size_t capacity)
{
    *ring = (Ring){.bytes = malloc(capacity), .capacity = capacity};
    if (!ring->bytes)
        return false;
    explicit_bzero(ring->bytes, capacity); // Takes the page faults here, not on the audio thread.
    return true;
}

void ring_release(Ring *ring)
{
    free(ring->bytes);
}

size_t ring_get_read_space(const Ring *ring)
{
    const uint64_t read = ring->read;
    return ring->written - read;
}

size_t ring_get_write_space(const Ring *ring)
{
    return ring->capacity - ring_get_read_space(ring);
}

static size_t get_size_before_wrap(const Ring *ring, size_t start, size_t size)
{
    return MIN(size, ring->capacity - start);
}

static void copy_in(Ring *ring, uint64_t at, const unsigned char *data, size_t size)
{
    if (size == 0)
        return;
    const size_t start = at % ring->capacity, head = get_size_before_wrap(ring, start, size);
    memcpy(ring->bytes + start, data, head);
    memcpy(ring->bytes, data + head, size - head);
}

bool ring_push_pair(Ring *ring, const void *first, size_t first_size, const void *second, size_t second_size)
{
    if (ring_get_write_space(ring) < first_size + second_size)
        return false;
    const uint64_t at = ring->written;
    copy_in(ring, at, first, first_size);
    copy_in(ring, at + first_size, second, second_size);
    ring->written = at + first_size + second_size;
    return true;
}

bool ring_push(Ring *ring, const void *data, size_t size)
{
    return ring_push_pair(ring, data, size, nullptr, 0);
}

bool ring_peek(const Ring *ring, void *data, size_t size)
{
    if (ring_get_read_space(ring) < size)
        return false;
    const size_t start = ring->read % ring->capacity, head = get_size_before_wrap(ring, start, size);
    memcpy(data, ring->bytes + start, head);
    memcpy((unsigned char *)data + head, ring->bytes, size - head);
    return true;
}

void ring_skip(Ring *ring, size_t size)
{
    ring->read += size;
}

bool ring_pop(Ring *ring, void *data, size_t size)
{
    if (!ring_peek(ring, data, size))
        return false;
    ring_skip(ring, size);
    return true;
}
