// SPDX-License-Identifier: GPL-3.0-or-later
// Loading, running and differentiating networks.
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "explain/saliency.h"
#include "model/evaluator.h"
#include "tests/support/check.h"
#include "tests/support/kernels.h"
#include "tests/support/network.h"

constexpr int FRAMES = 20;
constexpr int BANDS = 9;

static void fill_randomly(float *values, size_t count, uint64_t *random)
{
    for (size_t i = 0; i < count; ++i)
        values[i] = 3 * random_signed(random);
}

TEST(a_sliding_window_gives_what_a_whole_pass_gives)
{
    for (int seed = 0; seed < 100; ++seed) {
        uint64_t random = seed;
        PlainNetwork plain = random_network(&random, FRAMES, BANDS);
        Network *network = plain_network_load(&plain);
        const int step = 1 + (int)random_below(&random, 12);
        Evaluator evaluator;
        assert_true(evaluator_init_unmasked(&evaluator, network, kernels_for_trial(seed), step, nullptr));
        float input[5 * FRAMES * BANDS];
        fill_randomly(input, COUNT_OF(input), &random);
        for (int window = 0; window < 6; ++window) {
            const float *first = input + window * step * BANDS;
            double normalised[FRAMES * BANDS];
            float whole = NAN;
            plain_normalise(&plain, first, normalised);
            assert_true(network_forward(network, first, &whole, nullptr));
            assert_near(whole, plain_forward(&plain, normalised), 1e-4);
            assert_near(*evaluator_predict(&evaluator, first, window > 0), whole, 1e-4);
        }
        evaluator_release(&evaluator);
        network_free(network);
        plain_network_release(&plain);
    }
}

static double probability_of(const PlainNetwork *plain, const double *normalised)
{
    return 1 / (1 + exp(-plain_forward(plain, normalised)));
}

TEST(the_gradient_matches_finite_differences)
{
    int sloping = 0;
    for (int seed = 0; seed < 30; ++seed) {
        uint64_t random = 500 + seed;
        PlainNetwork plain = random_network(&random, FRAMES, BANDS);
        plain.range = 100; // A floor makes ties, where there is no gradient to check.
        Network *network = plain_network_load(&plain);
        float input[FRAMES * BANDS];
        float saliency[FRAMES * BANDS];
        double normalised[FRAMES * BANDS];
        fill_randomly(input, COUNT_OF(input), &random);
        plain_normalise(&plain, input, normalised);
        assert_true(network_saliency(network, input, 0, VOXLIME_SALIENCY_GRADIENT, saliency, nullptr));
        for (int cell = seed % 11; cell < FRAMES * BANDS; cell += 11) {
            constexpr double step = 1e-7;
            const double before = probability_of(&plain, normalised);
            normalised[cell] += step;
            assert_near(saliency[cell], (probability_of(&plain, normalised) - before) / step, 1e-5);
            sloping += fabsf(saliency[cell]) > 1e-3F;
        }
        network_free(network);
        plain_network_release(&plain);
    }
    assert_true(sloping > 100);
}

TEST(the_papers_rule_rectifies_the_returning_gradient)
{
    // One cell feeds two units. The first is off going forward and has a positive gradient; the second, the reverse.
    PlainNetwork plain = {
        .frames = 1,
        .bands = 1,
        .range = 1,
        .deviation = {1},
        .layer_count = 2,
        .layers = {{LAYER_DENSE, {1, 1}, {1, 1}, {}, {1, 1, 1}, {2, 1, 1}, 0.1F, (float[]){-1, 2}, (float[]){0, 0}},
                   {LAYER_DENSE, {1, 1}, {1, 1}, {}, {2, 1, 1}, {1, 1, 1}, 1, (float[]){3, -5}, (float[]){10.3F}}}};
    Network *network = plain_network_load(&plain);
    float saliency = NAN;
    assert_true(network_saliency(network, &(float){1}, 0, VOXLIME_SALIENCY_DECONVNET, &saliency, nullptr));
    assert_near(saliency, 0.25 * (3 * -1 + 0.1 * -5 * 2), 1e-6);
    assert_true(network_saliency(network, &(float){1}, 0, VOXLIME_SALIENCY_GRADIENT, &saliency, nullptr));
    assert_near(saliency, 0.25 * (0.1 * 3 * -1 + -5 * 2), 1e-6);
    network_free(network);
}

static void assert_refused(ModelBytes model, size_t cut, const char *cause)
{
    size_t size = 0;
    uint8_t *bytes = model_bytes_finish(&model, &size);
    VoxlimeError error = {};
    assert_null(voxlime_model_parse(bytes, size - cut, &error));
    free(bytes);
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" does not say \"%s\"", error.message, cause);
}

static ModelBytes with_metadata(const PlainNetwork *plain, const char *key, const char *json)
{
    ModelBytes model = plain_network_bytes(plain);
    model_bytes_metadata(&model, key, json_loads(json, 0, nullptr));
    return model;
}

TEST(a_bad_model_is_refused_with_the_cause)
{
    uint64_t random = 1;
    PlainNetwork plain = random_network(&random, VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS);
    assert_refused(with_metadata(&plain, "input", "{\"frames\":115,\"bands\":80,\"first_frame\":115}"), 0,
                   "first_frame");
    assert_refused(plain_network_bytes(&plain), 1, "truncated");
    assert_refused(with_metadata(&plain, "version", "[2]"), 0, "version");
    assert_refused(with_metadata(&plain, "input", "{\"frames\":60,\"bands\":80}"), 0, "wrong shape");
    assert_refused(with_metadata(&plain, "input", "{\"frames\":99999,\"bands\":80}"), 0, "4096");
    assert_refused(with_metadata(&plain, "layers", "[{\"type\":\"lstm\"}]"), 0, "layer 0");
    assert_refused(with_metadata(&plain, "layers", "[{\"type\":\"max_pool\",\"size\":[3,3]}]"), 0, "end in a dense");
    assert_refused(with_metadata(&plain, "layers", "[{\"type\":\"max_pool\",\"size\":[3,90]}]"), 0, "does not fit");
    assert_refused(with_metadata(&plain, "layers", "[{\"type\":\"max_pool\",\"size\":[30,30]}]"), 0, "limit");
    float *weights = plain.layers[plain.layer_count - 1].weights;
    weights[0] = 3e38F;
    assert_refused(plain_network_bytes(&plain), 0, "so large");
    weights[0] = NAN;
    assert_refused(plain_network_bytes(&plain), 0, "not finite");
    plain_network_release(&plain);
    plain = random_network(&random, FRAMES, BANDS);
    assert_refused(plain_network_bytes(&plain), 0, "115 frames of 80 bands");
    plain_network_release(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sliding_window_gives_what_a_whole_pass_gives),
        cmocka_unit_test(the_gradient_matches_finite_differences),
        cmocka_unit_test(the_papers_rule_rectifies_the_returning_gradient),
        cmocka_unit_test(a_bad_model_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
