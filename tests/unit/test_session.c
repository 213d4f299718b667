// SPDX-License-Identifier: GPL-3.0-or-later
// Models of any shape and with named outputs, through sessions and analysers.
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"
#include "tests/support/network.h"

constexpr int FRAMES = 300;
constexpr int BANDS = 7;
constexpr int CLASSES = 3;

static float features[FRAMES * BANDS];

typedef struct {
    PlainNetwork network;
    size_t input_count, max_batch_size;
} PlainModel;

/// Softmax over the plain network's outputs.
static bool predict_plainly(void *user, const float *inputs, size_t batch_size, float *outputs)
{
    PlainModel *model = user;
    model->input_count += batch_size;
    model->max_batch_size = batch_size > model->max_batch_size ? batch_size : model->max_batch_size;
    for (size_t i = 0; i < batch_size; ++i, inputs += COUNT_OF(features), outputs += CLASSES) {
        double normalised[COUNT_OF(features)];
        double logits[CLASSES];
        plain_normalise(&model->network, inputs, normalised);
        plain_forward_all(&model->network, normalised, logits, CLASSES);
        for (int output = 0; output < CLASSES; ++output)
            outputs[output] = (float)(exp(logits[output]) / (exp(logits[0]) + exp(logits[1]) + exp(logits[2])));
    }
    return true;
}

static VoxlimeModel *load_classifier(const PlainNetwork *network)
{
    ModelBytes bytes = plain_network_bytes(network);
    model_bytes_metadata(&bytes, "input",
                         json_pack("{si si ss}", "frames", FRAMES, "bands", BANDS, "front_end", "none"));
    model_bytes_text(&bytes, "version", "2");
    model_bytes_text(&bytes, "activation", "softmax");
    return model_bytes_load(&bytes, nullptr);
}

TEST(a_network_and_a_callback_of_another_shape_agree_on_every_class)
{
    uint64_t random = 5;
    for (size_t cell = 0; cell < COUNT_OF(features); ++cell)
        features[cell] = 2 * random_signed(&random);
    PlainModel plain = {.network = make_identity_input_network(FRAMES, BANDS)};
    plain_network_append(&plain.network, &random, (PlainLayer){LAYER_CONV, {5, 2}, {4, 1}, .slope = 0}, 3);
    plain_network_append(&plain.network, &random, (PlainLayer){LAYER_DENSE, .slope = 1}, CLASSES);
    VoxlimeModel *models[] = {
        load_classifier(&plain.network),
        voxlime_model_from_callback(&(VoxlimeCallback){&plain, predict_plainly, FRAMES, BANDS, CLASSES, 10, false},
                                    nullptr)};
    VoxlimeSettings settings = voxlime_default_settings();
    settings.samples = 64;
    assert_true(voxlime_grid_parse("0,40,270,300x3", &settings.grid, nullptr));
    VoxlimeExplanation explanations[COUNT_OF(models)][CLASSES];
    for (size_t i = 0; i < COUNT_OF(models); ++i) {
        VoxlimeError error;
        assert_null(voxlime_analyser_new(VOXLIME_RATE, models[i], &settings, (VoxlimeListener){}, &error));
        assert_non_null(strstr(error.message, "not a voice detector"));
        VoxlimeSession *session = voxlime_session_new(models[i], &settings, (VoxlimeCancel){}, nullptr);
        assert_false(voxlime_session_explain(session, 0, explanations[i], &error));
        assert_int_equal(error.status, VOXLIME_INVALID_ARGUMENT);
        assert_true(voxlime_session_set_input(session, features, nullptr));
        for (int output = 0; output < CLASSES; ++output)
            assert_true(voxlime_session_explain(session, output, &explanations[i][output], nullptr));
        assert_false(voxlime_session_explain(session, CLASSES, explanations[i], nullptr));
        voxlime_session_free(session);
        voxlime_model_free(models[i]);
    }
    for (int output = 0; output < CLASSES; ++output) {
        assert_all_near(explanations[0][output].weights, explanations[1][output].weights, 9, 1e-5);
        assert_true(explanations[0][output].supporting.drop > 1e-3F);
    }
    assert_int_equal(plain.input_count, 64 + 3 * CLASSES);
    assert_int_equal(plain.max_batch_size, 10);
    plain_network_release(&plain.network);
}

typedef struct {
    float early[32];
    int early_count, decision_count;
} EarlyLog;

static void store_early(void *user, int64_t position, float voice_early, float)
{
    EarlyLog *log = user;
    assert_int_equal(position, log->early_count * VOXLIME_DECISION_FRAMES * VOXLIME_HOP);
    log->early[log->early_count++] = voice_early;
}

static void check_decision(void *user, const VoxlimeRecord *record)
{
    EarlyLog *log = user;
    if (record->type != VOXLIME_RECORD_DECISION)
        return;
    assert_true(record->decision.has_speech && record->decision.has_voice_early);
    assert_near(record->decision.voice_early, log->early[log->decision_count++], 0);
    // The three outputs read one cell: speech and voice the same one, and voice_early the one 54 frames later.
    assert_near(record->decision.voice_early, record->decision.probability, 1e-6);
    assert_near(record->decision.speech, 1 - record->decision.probability, 1e-6);
}

static ModelBytes make_three_output_detector(const char *outputs)
{
    static float weights[3][VOXLIME_WINDOW_FRAMES][VOXLIME_BANDS] = {
        [0][57][40] = -1, [1][57][40] = 1, [2][111][40] = 1};
    static float biases[3];
    PlainNetwork plain = make_identity_input_network(VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS);
    plain.layers[plain.layer_count++] = (PlainLayer){LAYER_DENSE,
                                                     {VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS},
                                                     {1, 1},
                                                     .in = {1},
                                                     .out = {3},
                                                     .slope = 1,
                                                     .weights = (float *)weights,
                                                     .bias = biases};
    ModelBytes bytes = plain_network_bytes(&plain);
    model_bytes_text(&bytes, "version", "2");
    model_bytes_text(&bytes, "outputs", outputs);
    return bytes;
}

TEST(named_outputs_reach_the_records_at_their_own_times)
{
    ModelBytes bytes = make_three_output_detector(
        "[{\"name\":\"speech\"},{\"name\":\"voice\"},{\"name\":\"voice_early\",\"frame_offset\":54}]");
    VoxlimeModel *model = model_bytes_load(&bytes, nullptr);
    const VoxlimeModelDescriptor *descriptor = voxlime_model_get_descriptor(model);
    assert_int_equal(descriptor->output_count, 3);
    assert_near(descriptor->look_ahead_seconds, 0.8375, 1e-4);
    static float noise[2 * VOXLIME_RATE];
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(noise); ++i)
        noise[i] = random_signed(&random) * (float)i / VOXLIME_RATE / 10;
    VoxlimeSettings settings = voxlime_default_settings();
    settings.explain_every = 0;
    EarlyLog log = {};
    VoxlimeAnalyser *analyser =
        voxlime_analyser_new(VOXLIME_RATE, model, &settings,
                             (VoxlimeListener){.user = &log, .record = check_decision, .early = store_early}, nullptr);
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, noise, COUNT_OF(noise), nullptr));
    assert_true(log.early_count * VOXLIME_DECISION_SECONDS > 2 - 0.07);
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    assert_int_equal(log.decision_count, 16);
    voxlime_analyser_free(analyser);
    voxlime_model_free(model);
}

TEST(bad_output_descriptions_are_refused)
{
    static const char *const cases[][2] = {
        {"", "one logit"},
        {"[{\"name\":\"voice\"}]", "3 outputs"},
        {"[{\"name\":\"a\"},{\"name\":\"b\"},{\"name\":\"c\"}]", "named \"voice\""},
        {"[{\"name\":\"voice\"},{\"name\":\"b\"},{\"name\":\"voice_early\",\"frame_offset\":63}]", "frame_offset"},
        {"[{\"name\":\"voice\"},{},{}]", "\"name\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        ModelBytes bytes = make_three_output_detector(cases[i][0]);
        VoxlimeError error;
        assert_null(model_bytes_load(&bytes, &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_network_and_a_callback_of_another_shape_agree_on_every_class),
        cmocka_unit_test(named_outputs_reach_the_records_at_their_own_times),
        cmocka_unit_test(bad_output_descriptions_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
