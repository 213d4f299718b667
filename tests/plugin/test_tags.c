// SPDX-License-Identifier: GPL-3.0-or-later
// The tagger plugin.
#include <stdlib.h>
#include <string.h>

#include "tests/plugin/support/test_signals.h"

static VoxlimeTags tags, expected;

static Host *create_tagging_host(void)
{
    Host *host = host_new(VOXLIME_TAGS_URI, RATE);
    host->ports[PORT_FREEWHEEL] = 1;
    return host;
}

static void read_last_result(Host *host)
{
    host_finish(host);
    const char *lines = host->lines[MESSAGE_RECORD];
    const size_t size = host->sizes[MESSAGE_RECORD] - 1;
    const char *before = memrchr(lines, '\n', size);
    const char *line = before ? before + 1 : lines;
    assert_true(voxlime_tags_from_json(line, (size_t)(lines + size - line), &tags, nullptr));
}

static VoxlimeFeatures tag_with_library(const float *mono, size_t count)
{
    VoxlimeTagger *tagger = voxlime_tagger_builtin(nullptr);
    const VoxlimeFeatureSet required_features = voxlime_tagger_needs(tagger);
    VoxlimeExtractor *extractor = voxlime_extractor_new(RATE, required_features, nullptr);
    VoxlimeFeatures features;
    assert_true(voxlime_extractor_feed(extractor, mono, count, nullptr));
    assert_true(voxlime_extractor_finish(extractor, &features, nullptr));
    assert_true(voxlime_tag_features(tagger, &features, &expected, nullptr));
    voxlime_extractor_free(extractor);
    voxlime_tagger_free(tagger);
    return features;
}

TEST(it_tags_the_last_30_seconds_as_the_library_does)
{
    if (!HAS_INTERPOSER)
        skip(); // Too slow under a sanitizer.
    float *song = make_song(RATE, 32);
    const VoxlimeFeatures features = tag_with_library(song + 2 * RATE, 30 * RATE);
    Host *host = create_tagging_host();
    host_play(host, song, nullptr, 32 * RATE, 1000);
    read_last_result(host);
    assert_int_equal(host->received[MESSAGE_RECORD], 7);
    assert_near(tags.start, 2, 1e-3);
    assert_near(tags.end, 32, 1e-3);
    assert_near(host->ports[PORT_HEARD], 30, 0);
    assert_near(host->ports[PORT_TEMPO], features.tempo.bpm, 1e-3);
    assert_near(host->ports[PORT_TEMPO_CONFIDENCE], features.tempo.confidence, 1e-6);
    assert_near(host->ports[PORT_KEY_CONFIDENCE], features.key.confidence, 1e-6);
    assert_string_equal(port_get_info(&tags_ports, PORT_KEY)->labels[(int)host->ports[PORT_KEY]],
                        voxlime_key_get_name(features.key));
    assert_int_equal(expected.tag_count, VOXLIME_GENRES + VOXLIME_MOODS);
    for (uint32_t i = 0; i < expected.tag_count; ++i) {
        const uint32_t port = i == PORT_GENRE_COUNT ? PORT_GENRE_ELECTRONIC : PORT_GENRES + i - (i > PORT_GENRE_COUNT);
        assert_string_equal(strchr(port_get_names(&tags_ports, port).symbol, '_') + 1, expected.tags[i].name);
        assert_near(host->ports[port], expected.tags[i].probability, 1e-6);
    }
    assert_true(tags.tags[tags.ranking[0]].reason_count > 0);
    host_free(host);
    free(song);
}

TEST(a_short_loop_fills_the_window_and_silence_clears_the_tags)
{
    Host *host = create_tagging_host();
    for (int loop = 0; loop < 2; ++loop) {
        host_locate(host, 0, 1);
        play_song(host, 2, 512);
    }
    read_last_result(host);
    assert_near(host->ports[PORT_HEARD], 4, 0);
    assert_int_equal(tags.group_count, 2);

    play_silence(host, 4, 512);
    read_last_result(host);
    assert_int_equal(tags.group_count, 0);
    assert_true(*tags.message);
    assert_all_near(host->ports + PORT_HEARD, (float[MAX_PORTS]){}, TAGS_PORT_COUNT - PORT_HEARD, 0);
    host_free(host);
}

TEST(a_model_file_is_used_or_refused)
{
    char *path = realpath("models/genre.safetensors", nullptr);
    Host *host = create_tagging_host();
    host_set(host, PARAMETER_MODEL, path);
    host_set(host, PARAMETER_MODEL, "/no/such/model");
    host_set(host, PARAMETER_GRID, "3x3"); // Not one of its parameters.
    play_song(host, 4, 512);
    read_last_result(host);
    assert_int_equal(tags.group_count, 1);
    assert_near(host->ports[PORT_ERROR], ERROR_MODEL, 0);
    assert_string_equal(host->parameters[PARAMETER_MODEL], path);
    host_free(host);
    free(path);
}

TEST(the_key_port_names_every_key_as_the_library_does)
{
    const char *const *labels = port_get_info(&tags_ports, PORT_KEY)->labels;
    for (uint32_t key = 0; key + 1 < PORT_KEY_COUNT; ++key)
        assert_string_equal(labels[key + 1], voxlime_key_get_name((VoxlimeKey){key % 12, key >= 12, 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_tags_the_last_30_seconds_as_the_library_does),
        cmocka_unit_test(a_short_loop_fills_the_window_and_silence_clears_the_tags),
        cmocka_unit_test(the_key_port_names_every_key_as_the_library_does),
        cmocka_unit_test(a_model_file_is_used_or_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
