// SPDX-License-Identifier: GPL-3.0-or-later
// Carries messages with their texts from the analysis thread to the audio thread. Real-time safe.
#pragma once

#include "plugin/engine/message.h"
#include "plugin/engine/ring.h"

constexpr size_t MAX_MESSAGE_TEXT_BYTES = 64 << 10;

/// A message and the storage that its texts point into.
typedef struct {
    Message message;
    char texts[MAX_MESSAGE_TEXT_BYTES];
} OwnedMessage;

/// Returns false, and queues nothing, if the message is too long or would leave under `reserved_bytes` free.
bool message_queue_push(Ring *queue, const Message *message, size_t reserved_bytes);
/// Returns false if the queue is empty.
bool message_queue_pop(Ring *queue, OwnedMessage *owned);
