// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>

#include "tests/fuzz/targets.h"
#include "tests/support/network.h"
#include "tests/support/records.h"

static const uint8_t tree[] = {
#embed "models/voice-tree.safetensors"
};
static const uint8_t genre_model[] = {
#embed "models/genre.safetensors"
};

void seed_model(FILE *stream, unsigned variant)
{
    if (variant == 0) {
        (void)fwrite(tree, 1, sizeof tree, stream);
        return;
    }
    PlainNetwork network = random_network(&(uint64_t){variant}, VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS);
    ModelBytes model = plain_network_bytes(&network);
    size_t size = 0;
    uint8_t *bytes = model_bytes_finish(&model, &size);
    (void)fwrite(bytes, 1, size, stream);
    free(bytes);
    plain_network_release(&network);
}

void seed_tagger(FILE *stream, unsigned)
{
    (void)fwrite(genre_model, 1, sizeof genre_model, stream);
}

void seed_log(FILE *stream, unsigned variant)
{
    VoxlimeRecord records[] = {header_record(0),
                               {.type = VOXLIME_RECORD_MEL, .time = 1},
                               decision_record(1, 0.94F, true),
                               explanation_record(1),
                               {.type = VOXLIME_RECORD_END, .time = 2}};
    rank_component(&records[3], 5, 0.3F);
    rank_component(&records[3], 9, 0.2F);
    rank_component(&records[3], 23, -0.1F);
    if (variant)
        (void)voxlime_grid_parse("0,40,115x4", &records[0].settings.grid, nullptr);
    for (size_t i = 0; i < sizeof records / sizeof *records; ++i)
        voxlime_record_write(&records[i], stream, nullptr);
}

void seed_tags(FILE *stream, unsigned variant)
{
    static VoxlimeTags tags;
    tags.group_count = variant;
    tags.tag_count = 2 * variant;
    tags.groups[0] = (VoxlimeTagGroup){.name = "genre", .count = 2};
    tags.tags[0] = (VoxlimeTag){"disco", 0.75F, .reason_count = 1, .reasons = {{"BPM", "118 BPM", 118, 0.5F}}};
    (void)snprintf(tags.message, sizeof tags.message, "%s", variant ? "" : "too short");
    voxlime_tags_rank(&tags);
    char *line = voxlime_tags_to_json(&tags, "song.wav", 2, nullptr);
    (void)fputs(line, stream);
    free(line);
}

void seed_labels(FILE *stream, unsigned variant)
{
    (void)fputs(variant ? "\xef\xbb\xbf"
                          "1,5\t2,25\tvoice\r\n\\\t100\t900\r\n3\t4\tNo voice\r\n"
                        : "0.000 6.5 nosing\n6.5 12.25 sing\n# note\n20 31 sing\n",
                stream);
}

void seed_grid(FILE *stream, unsigned variant)
{
    (void)fputs((const char *[]){"8x8", "0,40,115x4", "2x0,1,7,80"}[variant], stream);
}
