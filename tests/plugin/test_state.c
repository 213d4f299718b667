// SPDX-License-Identifier: GPL-3.0-or-later
// Parameters, state and presets.
#include <lv2/presets/presets.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/plugin/support/state.h"
#include "tests/plugin/support/test_signals.h"

static const unsigned char tree_file[] = {
#embed "models/voice-tree.safetensors"
};

static VoxlimeRecord read_next_header(Host *host)
{
    host_clear_lines(host);
    play_song(host, 0.1, 512);
    host_finish(host);
    VoxlimeRecord header;
    const char *lines = host->lines[MESSAGE_RECORD];
    assert_true(next_record(&lines, &header));
    return header;
}

static Host *create_forest_host(const char *uri)
{
    Host *host = host_new_offline(uri, RATE);
    host->ports[PORT_DETECTOR] = VOXLIME_FOREST;
    return host;
}

TEST(a_model_file_replaces_the_detector_and_a_refused_one_does_not)
{
    write_file(get_test_path("good"), tree_file, sizeof tree_file);
    write_file(get_test_path("cut"), tree_file, sizeof tree_file - 1);
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    host_set(host, PARAMETER_MODEL, get_test_path("good"));
    const VoxlimeRecord header = read_next_header(host);
    assert_int_equal(header.detector, VOXLIME_TREE);
    assert_string_equal(host->status[STATUS_MODEL_NAME], header.model.name);

    const char *const refused[] = {"cut", "missing", ""};
    for (size_t i = 0; i < 3; ++i) {
        host_set(host, PARAMETER_MODEL, get_test_path(refused[i]));
        assert_int_equal(read_next_header(host).detector, VOXLIME_TREE);
        assert_near(host->ports[PORT_ERROR], ERROR_MODEL, 0);
        assert_non_null(strstr(host->status[STATUS_ERROR], get_test_path(refused[i])));
        assert_string_equal(host->parameters[PARAMETER_MODEL], get_test_path("good"));
    }
    host_set(host, PARAMETER_MODEL, "");
    assert_int_equal(read_next_header(host).detector, VOXLIME_FOREST);
    assert_string_equal(host->status[STATUS_ERROR], "");
    host_free(host);
}

TEST(a_custom_grid_applies_unless_it_is_refused)
{
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    host_set(host, PARAMETER_GRID, "3x5");
    assert_int_equal(read_next_header(host).settings.grid.band.blocks, 5);
    static char long_text[PARAMETER_CAPACITY + 1];
    memset(long_text, '1', PARAMETER_CAPACITY);
    const char *const refused[] = {"3 by 5", "100x2", long_text};
    for (size_t i = 0; i < 3; ++i) {
        host_set(host, PARAMETER_GRID, refused[i]);
        assert_int_equal(read_next_header(host).settings.grid.band.blocks, 5);
        assert_near(host->ports[PORT_ERROR], ERROR_SETTINGS, 0);
    }
    *host->parameters[PARAMETER_GRID] = '\0';
    host_send(host, (Message){.type = MESSAGE_GET});
    host_finish(host);
    assert_string_equal(host->parameters[PARAMETER_GRID], "3x5");
    host_free(host);
}

static void set_port(const char *symbol, void *user, const void *value, [[maybe_unused]] uint32_t size, uint32_t type)
{
    Host *host = user;
    assert_int_equal(type, host->protocol.forge.Float);
    uint32_t port = 0;
    for (PortNames names; port < PORT_PROBABILITY; ++port)
        if (names = port_get_names(&voice_ports, port), strcmp(names.symbol, symbol) == 0)
            break;
    assert_true(port < PORT_PROBABILITY);
    host->ports[port] = *(const float *)value;
    assert_near(host->ports[port], port_clamp(port_get_info(&voice_ports, port), host->ports[port]), 0);
}

static void apply_state(Host *host, LilvState *state)
{
    assert_non_null(state);
    lilv_state_restore(state, host->instance, set_port, host, 0, nullptr);
    lilv_state_free(state);
}

static void save_project(Host *host, const char *name)
{
    char project[256];
    snprintf(project, sizeof project, "%s", get_test_path(name));
    LilvState *state = lilv_state_new_from_instance(host->plugin, host->instance, get_urid_map(), project, project,
                                                    project, project, nullptr, nullptr, LV2_STATE_IS_POD, nullptr);
    assert_int_equal(
        lilv_state_save(get_lilv_world(), get_urid_map(), get_urid_unmap(), state, nullptr, project, "state.ttl"), 0);
    lilv_state_free(state);
}

TEST(state_survives_saving_and_a_moved_project)
{
    mkdir(get_test_path("project"), 0777);
    write_file(get_test_path("project/model"), tree_file, sizeof tree_file);
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    host_set(host, PARAMETER_MODEL, get_test_path("project/model"));
    host_set(host, PARAMETER_GRID, "3x5");
    host_set(host, PARAMETER_LOG_DIRECTORY, get_test_path("my logs, é"));
    play_silence(host, 0.01, 80);
    save_project(host, "project");
    host_free(host);
    assert_int_equal(rename(get_test_path("project"), get_test_path("moved")), 0);

    host = create_forest_host(VOXLIME_MONO_URI);
    apply_state(host,
                lilv_state_new_from_file(get_lilv_world(), get_urid_map(), nullptr, get_test_path("moved/state.ttl")));
    const VoxlimeRecord header = read_next_header(host);
    assert_string_equal(host->status[STATUS_ERROR], "");
    assert_int_equal(header.detector, VOXLIME_TREE);
    assert_int_equal(header.settings.grid.time.blocks, 3);
    assert_string_equal(host->status[STATUS_LOG_DIRECTORY], get_test_path("my logs, é"));
    host_free(host);
}

TEST(a_missing_model_is_reported_and_stays_in_the_state)
{
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    restore_property(host, make_text_property(host, PARAMETER_MODEL, get_test_path("unplugged")));
    assert_int_equal(read_next_header(host).detector, VOXLIME_FOREST);
    assert_near(host->ports[PORT_ERROR], ERROR_MODEL, 0);
    save_project(host, "project");
    char *saved = read_match("project/state.ttl", 0);
    assert_true(strstr(saved, "unplugged") && strstr(saved, "stateVersion"));
    free(saved);
    host_free(host);
}

TEST(presets_apply_to_both_variants_differ_and_keep_the_parameters)
{
    LilvNode *preset_class = lilv_new_uri(get_lilv_world(), LV2_PRESETS__Preset);
    for (int variant = 0; variant < 2; ++variant) {
        Host *host = create_forest_host(variant ? VOXLIME_STEREO_URI : VOXLIME_MONO_URI);
        host_set(host, PARAMETER_LOG_DIRECTORY, get_test_path("chosen"));
        LilvNodes *presets = lilv_plugin_get_related(host->plugin, preset_class);
        float seen[16][PORT_PROBABILITY];
        size_t count = 0;
        LILV_FOREACH(nodes, i, presets)
        {
            host_finish(host);
            for (uint32_t port = PORT_DETECTOR; port < PORT_PROBABILITY; ++port)
                host->ports[port] = NAN;
            lilv_world_load_resource(get_lilv_world(), lilv_nodes_get(presets, i));
            apply_state(host, lilv_state_new_from_world(get_lilv_world(), get_urid_map(), lilv_nodes_get(presets, i)));
            assert_all_near(host->ports, host->ports, PORT_PROBABILITY, 0); // No NaN is left.
            for (size_t earlier = 0; earlier < count; ++earlier)
                assert_memory_not_equal(seen[earlier] + PORT_DETECTOR, host->ports + PORT_DETECTOR,
                                        (PORT_PROBABILITY - PORT_DETECTOR) * sizeof(float));
            memcpy(seen[count++], host->ports, sizeof *seen);
            host_finish(host);
            assert_string_equal(host->status[STATUS_ERROR], "");
        }
        assert_true(count >= 7);
        assert_string_equal(host->status[STATUS_LOG_DIRECTORY], get_test_path("chosen"));
        lilv_nodes_free(presets);
        host_free(host);
    }
    lilv_node_free(preset_class);
}

static void load_preset(Host *host, const char *uri)
{
    LilvNode *preset = lilv_new_uri(get_lilv_world(), uri);
    lilv_world_load_resource(get_lilv_world(), preset);
    apply_state(host, lilv_state_new_from_world(get_lilv_world(), get_urid_map(), preset));
    lilv_node_free(preset);
}

TEST(presets_set_and_undo_the_detailed_grid_and_keep_any_other)
{
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    load_preset(host, "urn:voxlime:preset:detailed");
    assert_int_equal(read_next_header(host).settings.grid.band.blocks, 9);
    load_preset(host, "urn:voxlime:preset:live-monitor");
    const VoxlimeSettings defaults = voxlime_default_settings();
    const VoxlimeRecord header = read_next_header(host);
    assert_true(voxlime_settings_equal(&header.settings, &defaults));
    host_set(host, PARAMETER_GRID, "3x5");
    host_finish(host);
    load_preset(host, "urn:voxlime:preset:low-cpu");
    assert_int_equal(read_next_header(host).settings.grid.band.blocks, 5);
    host_free(host);
}

TEST(released_ports_keep_their_indices)
{
    FILE *table = fopen("tests/data/ports.tsv", "r");
    if (!table)
        abort();
    size_t row_count = 0;
    char name[16], index[16], symbol[64], uri[64];
    for (; fscanf(table, "%15s %15s %63s", name, index, symbol) == 3; ++row_count) {
        if (row_count == 0)
            continue;
        snprintf(uri, sizeof uri, "urn:voxlime:%s", name);
        const LilvPlugin *plugin = find_plugin(uri);
        const LilvPort *port = lilv_plugin_get_port_by_index(plugin, (uint32_t)strtoul(index, nullptr, 10));
        assert_non_null(port);
        assert_string_equal(lilv_node_as_string(lilv_port_get_symbol(plugin, port)), symbol);
    }
    fclose(table);
    assert_int_equal(row_count, 234);
}

TEST(a_version_1_state_opens_unchanged)
{
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    host_set(host, PARAMETER_LABEL, "replaced by the state");
    host_finish(host);
    char *path = realpath("tests/data/plugin-state-v1.ttl", nullptr);
    apply_state(host, lilv_state_new_from_file(get_lilv_world(), get_urid_map(), nullptr, path));
    const VoxlimeRecord header = read_next_header(host);
    assert_string_equal(host->status[STATUS_ERROR], "");
    assert_string_equal(host->status[STATUS_LOG_DIRECTORY], "/tmp/voxlime logs");
    assert_string_equal(host->parameters[PARAMETER_LABEL], "");
    assert_int_equal(header.detector, VOXLIME_TREE);
    assert_int_equal(header.settings.grid.time.blocks, 3);
    assert_int_equal(header.settings.fill, VOXLIME_FILL_WINDOW_MEAN);
    assert_near(header.settings.threshold, 0.25, 0);
    host_free(host);
    free(path);
}

typedef struct {
    LV2_URID key;
    char value[256];
    uint32_t flags;
} StoredValue;

static LV2_State_Status store_value(LV2_State_Handle handle, uint32_t key, const void *value, size_t, uint32_t,
                                    uint32_t flags)
{
    StoredValue *stored = handle;
    if (key == stored->key) {
        snprintf(stored->value, sizeof stored->value, "%s", (const char *)value);
        stored->flags = flags;
    }
    return LV2_STATE_SUCCESS;
}

TEST(paths_are_not_portable_and_a_cleared_parameter_overwrites_its_key)
{
    write_file(get_test_path("model"), tree_file, sizeof tree_file);
    Host *host = create_forest_host(VOXLIME_MONO_URI);
    const LV2_State_Interface *interface = lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
    for (Parameter parameter = PARAMETER_MODEL; parameter <= PARAMETER_LOG_DIRECTORY; ++parameter) {
        StoredValue stored = {.key = host->protocol.parameters[parameter]}; // Kept between saves, as in Carla.
        const char *const values[] = {get_test_path("model"), ""};
        for (size_t i = 0; i < 2; ++i) {
            host_set(host, parameter, values[i]);
            host_finish(host);
            interface->save(lilv_instance_get_handle(host->instance), store_value, &stored, 0, nullptr);
            assert_string_equal(stored.value, values[i]);
            assert_true(!*values[i] || stored.flags == LV2_STATE_IS_POD);
        }
    }
    host_free(host);
}

static atomic_bool stop_restoring;

static void *keep_restoring(void *host)
{
    for (unsigned i = 0; !stop_restoring; ++i) {
        restore_property(host, make_text_property(host, PARAMETER_GRID, i % 2 ? "2x2" : "3x3"));
        sleep_for(0.002);
    }
    return nullptr;
}

TEST(restoring_during_run_harms_neither_audio_nor_analysis)
{
    constexpr size_t frames = 10 * RATE;
    static float output[frames];
    float *song = make_song(RATE, 10);
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, keep_restoring, host), 0);
    host_play(host, song, output, frames, 16);
    stop_restoring = true;
    pthread_join(thread, nullptr);
    host_finish(host);
    assert_all_near(output, song, frames, 0);
    assert_int_equal(summarise_records(host->lines[MESSAGE_RECORD]).counts[VOXLIME_RECORD_EXPLANATION], 39);
    restore_property(host, make_text_property(host, PARAMETER_GRID, "4x2"));
    assert_int_equal(read_next_header(host).settings.grid.time.blocks, 4);
    host_free(host);
    free(song);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIRECTORY_TEST(a_model_file_replaces_the_detector_and_a_refused_one_does_not),
        cmocka_unit_test(a_custom_grid_applies_unless_it_is_refused),
        DIRECTORY_TEST(state_survives_saving_and_a_moved_project),
        DIRECTORY_TEST(a_missing_model_is_reported_and_stays_in_the_state),
        DIRECTORY_TEST(presets_apply_to_both_variants_differ_and_keep_the_parameters),
        cmocka_unit_test(presets_set_and_undo_the_detailed_grid_and_keep_any_other),
        cmocka_unit_test(released_ports_keep_their_indices),
        cmocka_unit_test(a_version_1_state_opens_unchanged),
        DIRECTORY_TEST(paths_are_not_portable_and_a_cleared_parameter_overwrites_its_key),
        cmocka_unit_test(restoring_during_run_harms_neither_audio_nor_analysis),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
