// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "tagging/feature_words.h"
#include "tagging/mid_level.h"
#include "tagging/tag_model.h"
#include "tests/support/check.h"
#include "tests/support/model_bytes.h"

static VoxlimeTagger *tagger;
static VoxlimeTags tags, parsed;

/// Each signal feature lies within a factor of `spread` of a typical song's.
static void draw_features(uint64_t *random, double spread, double *features)
{
    static const double typical[] = {1.2,  0.9,   0.05, 3.5,  0.045, 0.005, 0.5, 1000, 13,  -7e-9, 5e-4, 0.012,
                                     4e-3, 0.012, 7,    0.07, 1100,  3.6e6, 3.7, 200,  120, 0.045, 1};
    for (int feature = 0; feature < VOXLIME_FEATURE_COUNT; ++feature)
        features[feature] = feature < VOXLIME_FIRST_SIGNAL
                                ? 0
                                : typical[feature - VOXLIME_FIRST_SIGNAL] * pow(spread, random_signed(random));
}

static float *read_expected_tensor(const ModelFile *file, const char *group, const char *kind, int rank)
{
    char name[32];
    Tensor tensor;
    (void)snprintf(name, sizeof name, "%s.%s", group, kind);
    assert_true(model_file_tensor(file, name, TENSOR_F32, rank, &tensor, nullptr));
    return tensor.values;
}

static void check_against_xgboost(const ModelFile *file, const char *group, uint32_t first, uint32_t count)
{
    float *cases = read_expected_tensor(file, group, "features", 2);
    float *margins = read_expected_tensor(file, group, "margins", 2);
    float *contributions = read_expected_tensor(file, group, "shap", 3);
    for (size_t row = 0; row < 2; ++row) {
        VoxlimeFeatures features = {};
        for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
            features.values[feature] = cases[row * VOXLIME_TOTAL_FEATURE_COUNT + feature];
        assert_true(voxlime_tag_features(tagger, &features, &tags, nullptr));
        for (uint32_t output = 0; output < count; ++output) {
            const VoxlimeTag *tag = &tags.tags[first + output];
            const float *expected = &contributions[(row * count + output) * (VOXLIME_TOTAL_FEATURE_COUNT + 1)];
            float shap[VOXLIME_TOTAL_FEATURE_COUNT];
            assert_true(voxlime_tag_features_shap(tagger, &features, first + output, shap, nullptr));
            assert_all_near(shap, expected, VOXLIME_TOTAL_FEATURE_COUNT, 1e-5);
            assert_near(tag->base, expected[VOXLIME_TOTAL_FEATURE_COUNT], 1e-5);
            assert_near(tag->margin, margins[row * count + output], 1e-5);
            for (const VoxlimeReason *reason = tag->reasons; reason < tag->reasons + tag->reason_count; ++reason) {
                const int feature = voxlime_name_index(voxlime_feature_names, reason->feature);
                assert_near(reason->shap, shap[feature], 0);
                shap[feature] = 0;
                for (int other = 0; other < VOXLIME_TOTAL_FEATURE_COUNT; ++other)
                    assert_true(fabsf(shap[other]) <= fabsf(reason->shap));
            }
        }
    }
    free(cases);
    free(margins);
    free(contributions);
}

TEST(margins_and_reasons_are_xgboosts)
{
    ModelFile file;
    assert_true(model_file_read(&file, "tests/data/tagger-xgboost.safetensors", nullptr));
    check_against_xgboost(&file, "genre", 0, VOXLIME_GENRES);
    check_against_xgboost(&file, "mood", VOXLIME_GENRES, VOXLIME_MOODS);
    model_file_close(&file);
}

TEST(the_papers_features_alone_give_additive_shap_values)
{
    uint64_t random = 4;
    double features[VOXLIME_FEATURE_COUNT];
    draw_features(&random, 2, features);
    assert_true(voxlime_tag(tagger, features, &tags, nullptr));
    assert_string_equal(tags.tags[VOXLIME_GENRES - 1].name, "electronic");
    for (uint32_t tag = 0; tag < tags.tag_count; ++tag) {
        float shap[VOXLIME_FEATURE_COUNT];
        double sum = tags.tags[tag].base;
        assert_true(voxlime_tag_shap(tagger, features, tag, shap, nullptr));
        for (size_t feature = 0; feature < COUNT_OF(shap); ++feature)
            sum += shap[feature];
        assert_near(sum, tags.tags[tag].margin, 1e-4);
    }
}

TEST(built_in_models_ignore_what_varies_with_duration)
{
    const VoxlimeFeature duration_dependent[] = {VOXLIME_LENGTH,       VOXLIME_CHORDS_NUMBER_RATE,
                                                 VOXLIME_LOUDNESS,     VOXLIME_DYNAMIC_COMPLEXITY,
                                                 VOXLIME_DANCEABILITY, VOXLIME_BPM};
    for (size_t i = 0; i < COUNT_OF(duration_dependent); ++i)
        assert_false(voxlime_tagger_needs(tagger) & VOXLIME_FEATURE(duration_dependent[i]));
    assert_true(voxlime_tagger_needs(tagger) & VOXLIME_FEATURE(VOXLIME_ONSET_RATE));
}

TEST(headlines_are_few_reliable_and_first)
{
    uint64_t random = 1;
    size_t headline_count = 0;
    for (int round = 0; round < 40; ++round) {
        double features[VOXLIME_FEATURE_COUNT];
        draw_features(&random, round < 30 ? 3 : 1e9, features);
        assert_true(voxlime_tag(tagger, features, &tags, nullptr));
        double genres = 0;
        for (int tag = 0; tag < VOXLIME_GENRES; ++tag)
            genres += tags.tags[tag].probability;
        assert_near(genres, 1, 1e-6);
        for (const VoxlimeTagGroup *group = tags.groups; group < tags.groups + tags.group_count; ++group)
            for (uint32_t rank = 0; rank < group->count; ++rank) {
                const VoxlimeTag *tag = &tags.tags[tags.ranking[group->first + rank]];
                assert_true(tag->probability > 0 && tag->probability <= 1);
                assert_true(!tag->headline ||
                            (rank < VOXLIME_MAX_HEADLINES && tag->reliability > 0.6 && tag->probability > tag->prior));
                headline_count += tag->headline;
            }
    }
    assert_true(headline_count > 40);
}

TEST(refuses_features_that_are_not_finite)
{
    VoxlimeError error;
    const double features[VOXLIME_FEATURE_COUNT] = {[VOXLIME_BPM] = NAN};
    assert_false(voxlime_tag(tagger, features, &tags, &error));
    assert_string_equal(error.message, "the feature BPM is not finite");
    assert_int_equal(tags.tag_count, 0);
}

TEST(json_survives_a_round_trip_and_damage)
{
    uint64_t random = 2;
    double features[VOXLIME_FEATURE_COUNT];
    draw_features(&random, 2, features);
    assert_true(voxlime_tag(tagger, features, &tags, nullptr));
    tags.end = 30;
    tags.tempo = (VoxlimeTempo){.bpm = 127.5F, .confidence = 0.75F};
    tags.key = (VoxlimeKey){.tonic = 1, .minor = true, .confidence = 0.5F};
    char *line = voxlime_tags_to_json(&tags, "caf\xe9 \"1\".wav", 5, nullptr);
    const size_t length = strlen(line);
    assert_true(length < 24000);
    assert_true(voxlime_tags_from_json(line, length, &parsed, nullptr));
    assert_non_null(strstr(line, "\"bpm\":127.5,\"bpm_confidence\":0.75,\"key\":\"C# minor\",\"key_confidence\":0.5"));
    assert_memory_equal(&parsed.tempo, &tags.tempo, sizeof tags.tempo);
    assert_string_equal(voxlime_key_get_name(parsed.key), "C# minor");
    assert_memory_equal(parsed.ranking, tags.ranking, sizeof tags.ranking);
    assert_string_equal(parsed.tags[tags.ranking[0]].reasons[4].words, tags.tags[tags.ranking[0]].reasons[4].words);
    assert_int_equal(parsed.tags[tags.ranking[5]].reason_count, 0);
    for (uint32_t tag = 0; tag < tags.tag_count; ++tag)
        assert_near(parsed.tags[tag].probability, tags.tags[tag].probability, 1e-7);
    for (int round = 0; round < 300; ++round) {
        char *character = &line[random_below(&random, length)];
        const char original = *character;
        *character = "9-e\"x{"[random_below(&random, 6)];
        if (voxlime_tags_from_json(line, length, &parsed, nullptr))
            assert_true(parsed.tags[parsed.ranking[0]].probability <= 1);
        else
            assert_int_equal(parsed.tag_count, 0);
        *character = original;
    }
    free(line);
}

/// Adds an ensemble of one tree, which gives -1 if `feature` is below 120, and otherwise 2.
static void add_single_split(ModelBytes *bytes, const char *ensemble, VoxlimeFeature feature)
{
    const struct {
        const char *suffix, *type;
        int count;
        const void *values;
    } tensors[] = {
        {"base", "F32", 1, (float[]){0}},
        {"sizes", "I32", 1, (int32_t[]){3}},
        {"outputs", "I32", 1, (int32_t[]){0}},
        {"features", "I32", 3, (int32_t[]){feature, -1, -1}},
        {"values", "F32", 3, (float[]){120, -1, 2}},
        {"covers", "F32", 3, (float[]){2, 1, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(tensors); ++i) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s.%s", ensemble, tensors[i].suffix);
        model_bytes_tensor(bytes, name, tensors[i].type, json_pack("[i]", tensors[i].count), tensors[i].values);
    }
}

/// Loads a version 1 model with one tag, which depends on BPM, and with the metadata `key` set to `text`.
/// A nonzero `extended_feature` adds extended trees that test it.
static bool load_single_split_model(TagModel *model, const char *key, const char *text, VoxlimeFeature extended_feature,
                                    VoxlimeError *error)
{
    const char *metadata[][2] = {{"group", "tempo"},
                                 {"link", "logistic"},
                                 {"tags", "[{\"name\":\"quick\",\"prior\":0.5,\"reliability\":1,\"reliable\":true}]"},
                                 {key, text}};
    ModelBytes bytes = model_bytes_begin("tagger");
    for (size_t i = 0; i < COUNT_OF(metadata); ++i)
        json_object_set_new(json_object_get(bytes.header, "__metadata__"), metadata[i][0], json_string(metadata[i][1]));
    add_single_split(&bytes, "trees", VOXLIME_BPM);
    if (extended_feature)
        add_single_split(&bytes, "extended_trees", extended_feature);
    ModelFile file = model_bytes_file(&bytes);
    const bool loaded = tag_model_load(model, &file, error);
    model_file_close(&file);
    return loaded;
}

TEST(extended_trees_are_used_only_with_all_features)
{
    TagModel model;
    VoxlimeTag tag;
    const float features[VOXLIME_TOTAL_FEATURE_COUNT] = {[VOXLIME_BASS_SHARE] = 120};
    assert_true(load_single_split_model(&model, "name", "mine", VOXLIME_BASS_SHARE, nullptr));
    tag_model_predict(&model, tag_model_select_trees(&model, VOXLIME_TOTAL_FEATURE_COUNT), features, &tag);
    assert_near(tag.margin, 2, 0);
    tag_model_predict(&model, tag_model_select_trees(&model, VOXLIME_FEATURE_COUNT), features, &tag);
    assert_near(tag.margin, -1, 0);
    tag_model_release(&model);
    assert_false(load_single_split_model(&model, "name", "mine", VOXLIME_TOTAL_FEATURE_COUNT, nullptr));
    tag_model_release(&model);
}

TEST(a_group_named_key_keeps_its_json_key)
{
    tags =
        (VoxlimeTags){.group_count = 1, .tag_count = 1, .groups = {{.name = "key", .count = 1}}, .tags = {{"high", 1}}};
    tags.key.confidence = 1;
    char *line = voxlime_tags_to_json(&tags, nullptr, 0, nullptr);
    assert_non_null(strstr(line, "\"key\":{\"high\":1.0}"));
    assert_true(voxlime_tags_from_json(line, strlen(line), &parsed, nullptr));
    free(line);
}

TEST(loads_a_custom_model_or_names_the_invalid_key)
{
    TagModel model;
    VoxlimeTag tag;
    assert_true(load_single_split_model(&model, "name", "mine", 0, nullptr));
    tag_model_predict(&model, model.trees, (float[VOXLIME_FEATURE_COUNT]){[VOXLIME_BPM] = 120}, &tag);
    assert_string_equal(tag.name, "quick");
    assert_near(tag.probability, 0.880797, 1e-6);
    tag_model_release(&model);

    const char *invalid_metadata[][3] = {
        {"type", "network", "not a tagger"},
        {"link", "probit", "link"},
        {"group", "file", "cannot be called"},
        {"group", "\033[2J", "printable"},
        {"headline", "{\"min_probability\":1.5}", "from 0 to 1"},
        {"tags", "[]", "each of its outputs"},
        {"tags", "[{\"name\":\"quick\",\"prior\":2,\"reliability\":1,\"reliable\":true}]", "tag 1"},
    };
    for (size_t i = 0; i < COUNT_OF(invalid_metadata); ++i) {
        VoxlimeError error;
        assert_false(load_single_split_model(&model, invalid_metadata[i][0], invalid_metadata[i][1], 0, &error));
        assert_non_null(strstr(error.message, invalid_metadata[i][2]));
        tag_model_release(&model);
    }
}

TEST(describes_values_in_words)
{
    const struct {
        VoxlimeFeature feature;
        double value;
        const char *words;
    } cases[] = {
        {VOXLIME_BPM, 118.2, "mid tempo"},
        {VOXLIME_BEATS_LOUDNESS, 0.1, "loud beats"},
        {VOXLIME_SPECTRAL_SPREAD, 1e6, "muffled top end"},
        {VOXLIME_VOCAL_INSTRUMENTAL, 1, "singing"},
        {VOXLIME_FIRST_HARMONIC + 3, 0.25, "some subdominant-dominant progressions"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        char words[64];
        describe_feature_value(cases[i].feature, cases[i].value, words, sizeof words);
        assert_string_equal(words, cases[i].words);
    }
    for (VoxlimeFeature feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature) {
        char low[sizeof tags.tags->reasons->words];
        char high[sizeof low];
        describe_feature_value(feature, -1e9, low, sizeof low);
        describe_feature_value(feature, 1e9, high, sizeof high);
        assert_string_not_equal(low, high);
        assert_null(strpbrk(high, "0123456789"));
        assert_true(strlen(high) < sizeof high - 1);
    }
}

TEST(mid_level_values_follow_the_sound)
{
    enum { ARTICULATION = 1, DISSONANCE = 4 };
    uint64_t random = 3;
    double plain[VOXLIME_FEATURE_COUNT];
    double harsh[VOXLIME_FEATURE_COUNT];
    draw_features(&random, 1, plain);
    memcpy(harsh, plain, sizeof harsh);
    harsh[VOXLIME_SPECTRAL_FLUX] *= 1.4;
    harsh[VOXLIME_SPECTRAL_ENTROPY] *= 1.1;
    MidLevel *mid_level = mid_level_new(nullptr);
    assert_true(mid_level_predict(mid_level, plain, nullptr) && mid_level_predict(mid_level, harsh, nullptr));
    assert_true(harsh[ARTICULATION] > plain[ARTICULATION] && harsh[DISSONANCE] > plain[DISSONANCE]);
    for (int round = 0; round < 100; ++round) {
        draw_features(&random, 1e30, plain);
        assert_true(mid_level_predict(mid_level, plain, nullptr));
        for (int feature = 0; feature < VOXLIME_FIRST_HARMONIC; ++feature)
            assert_near(plain[feature], 0.5, 0.5);
    }
    mid_level_free(mid_level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(margins_and_reasons_are_xgboosts),
        cmocka_unit_test(the_papers_features_alone_give_additive_shap_values),
        cmocka_unit_test(built_in_models_ignore_what_varies_with_duration),
        cmocka_unit_test(headlines_are_few_reliable_and_first),
        cmocka_unit_test(refuses_features_that_are_not_finite),
        cmocka_unit_test(json_survives_a_round_trip_and_damage),
        cmocka_unit_test(extended_trees_are_used_only_with_all_features),
        cmocka_unit_test(a_group_named_key_keeps_its_json_key),
        cmocka_unit_test(loads_a_custom_model_or_names_the_invalid_key),
        cmocka_unit_test(describes_values_in_words),
        cmocka_unit_test(mid_level_values_follow_the_sound),
    };
    tagger = voxlime_tagger_builtin(nullptr);
    const int failures = tagger ? cmocka_run_group_tests(tests, nullptr, nullptr) : 1;
    voxlime_tagger_free(tagger);
    return failures;
}
