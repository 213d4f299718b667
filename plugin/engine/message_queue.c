// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/message_queue.h"

#include <string.h>

typedef struct {
    MessageType type;
    Parameter parameter;
    int64_t sequence, position;
    size_t text_size;
} MessageHeader;

bool message_queue_push(Ring *queue, const Message *message, size_t reserved_bytes)
{
    MessageHeader header = {message->type, message->parameter, message->sequence, message->position, 0};
    char status[STATUS_FIELD_COUNT * PARAMETER_CAPACITY];
    const char *texts = message->text ? message->text : "";
    if (message->type == MESSAGE_STATUS) {
        for (size_t i = 0; i < STATUS_FIELD_COUNT; ++i) {
            const size_t length = strnlen(message->status[i], PARAMETER_CAPACITY - 1);
            memcpy(status + header.text_size, message->status[i], length);
            header.text_size += length;
            status[header.text_size++] = '\0';
        }
        texts = status;
    } else {
        header.text_size = strlen(texts) + 1;
    }
    return header.text_size <= MAX_MESSAGE_TEXT_BYTES &&
           ring_get_write_space(queue) >= sizeof header + header.text_size + reserved_bytes &&
           ring_push_pair(queue, &header, sizeof header, texts, header.text_size);
}

bool message_queue_pop(Ring *queue, OwnedMessage *owned)
{
    MessageHeader header;
    if (!ring_pop(queue, &header, sizeof header))
        return false;
    ring_pop(queue, owned->texts, header.text_size);
    const char *text = owned->texts;
    owned->message = (Message){.type = header.type,
                               .parameter = header.parameter,
                               .sequence = header.sequence,
                               .position = header.position,
                               .text = header.type == MESSAGE_STATUS ? "" : text};
    for (size_t i = 0; header.type == MESSAGE_STATUS && i < STATUS_FIELD_COUNT; ++i) {
        owned->message.status[i] = text;
        text += strlen(text) + 1;
    }
    return true;
}
