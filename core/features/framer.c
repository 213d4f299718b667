// SPDX-License-Identifier: GPL-3.0-or-later
#include "features/framer.h"

#include <string.h>

#include "base/integers.h"
#include "base/memory.h"

// In frames. Spare room makes it rare that the waiting samples must move back to the front.
constexpr size_t CAPACITY = 4;

bool framer_init(Framer *framer, size_t size, size_t hop, void (*sink)(void *user, const float *frame), void *user,
                 VoxlimeError *error)
{
    *framer = (Framer){.size = size, .hop = hop, .sink = sink, .user = user};
    return ALLOCATE(framer->buffer, CAPACITY * size, error);
}

void framer_release(Framer *framer)
{
    free(framer->buffer);
    framer->buffer = nullptr;
}

void framer_reset(Framer *framer)
{
    framer->start = framer->end = 0;
}

void framer_feed(Framer *framer, const float *samples, size_t count)
{
    for (size_t done = 0; done < count;) {
        if (framer->end == CAPACITY * framer->size) {
            framer->end -= framer->start;
            memmove(framer->buffer, framer->buffer + framer->start, framer->end * sizeof(float));
            framer->start = 0;
        }
        const size_t taken = MIN((int64_t)(count - done), (int64_t)(CAPACITY * framer->size - framer->end));
        if (samples)
            memcpy(framer->buffer + framer->end, samples + done, taken * sizeof(float));
        else
            memset(framer->buffer + framer->end, 0, taken * sizeof(float));
        framer->end += taken;
        done += taken;
        for (; framer->start + framer->size <= framer->end; framer->start += framer->hop)
            framer->sink(framer->user, framer->buffer + framer->start);
    }
}
