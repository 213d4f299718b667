// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/decimated_buffer.h"

void decimated_buffer_push(DecimatedBuffer *buffer, float value)
{
    FloatArray *kept = &buffer->kept;
    if (buffer->seen++ % ((size_t)1 << buffer->stride_log2))
        return;
    if (kept->count == DECIMATED_BUFFER_CAPACITY) {
        kept->count /= 2;
        for (size_t i = 0; i < kept->count; ++i)
            kept->values[i] = kept->values[2 * i];
        ++buffer->stride_log2;
    }
    float_array_push(kept, value);
}

void decimated_buffer_clear(DecimatedBuffer *buffer)
{
    float_array_clear(&buffer->kept);
    *buffer = (DecimatedBuffer){.kept = buffer->kept};
}
