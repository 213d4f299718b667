// SPDX-License-Identifier: GPL-3.0-or-later
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "explain/tree_shap.h"
#include "tagging/feature_words.h"
#include "tagging/tag_model.h"

/// Minimum ratio of a headline's odds to its prior odds.
constexpr float MIN_ODDS_RATIO = 1.5F;

static const uint8_t genre_file[] = {
#embed "models/genre.safetensors"
};
static const uint8_t mood_file[] = {
#embed "models/mood.safetensors"
};

struct VoxlimeTagger {
    uint32_t model_count;
    TagModel models[VOXLIME_MAX_TAG_GROUPS];
};

/// Loads the model if `opened`, and closes `file` in either case.
static bool add_model(VoxlimeTagger *tagger, ModelFile *file, bool opened, VoxlimeError *error)
{
    const bool loaded = opened && tag_model_load(&tagger->models[tagger->model_count++], file, error);
    model_file_close(file);
    return loaded;
}

VoxlimeTagger *voxlime_tagger_builtin(VoxlimeError *error)
{
    VoxlimeTagger *tagger = nullptr;
    ModelFile file = {};
    if (ALLOCATE(tagger, 1, error) &&
        add_model(tagger, &file, model_file_parse(&file, genre_file, sizeof genre_file, error), error) &&
        add_model(tagger, &file, model_file_parse(&file, mood_file, sizeof mood_file, error), error))
        return tagger;
    voxlime_tagger_free(tagger);
    return nullptr;
}

VoxlimeTagger *voxlime_tagger_load(const char *path, VoxlimeError *error)
{
    VoxlimeTagger *tagger = nullptr;
    ModelFile file = {};
    if (VOXLIME_REQUIRE(path, error) && ALLOCATE(tagger, 1, error) &&
        add_model(tagger, &file, model_file_read(&file, path, error), error))
        return tagger;
    voxlime_tagger_free(tagger);
    return nullptr;
}

void voxlime_tagger_free(VoxlimeTagger *tagger)
{
    for (uint32_t model = 0; tagger && model < tagger->model_count; ++model)
        tag_model_release(&tagger->models[model]);
    free(tagger);
}

static VoxlimeFeatureSet find_tested_features(const Trees *trees)
{
    VoxlimeFeatureSet features = 0;
    for (const TreeNode *node = trees->nodes; node < trees->nodes + trees->node_count; ++node)
        if (!tree_node_is_leaf(*node))
            features |= VOXLIME_FEATURE_BIT(node->feature);
    return features;
}

VoxlimeFeatureSet voxlime_tagger_needs(const VoxlimeTagger *tagger)
{
    VoxlimeFeatureSet features = VOXLIME_EXTENDED_FEATURES;
    for (const TagModel *model = tagger->models; model < tagger->models + tagger->model_count; ++model)
        features |= find_tested_features(model->trees) |
                    (model->extended_trees ? find_tested_features(model->extended_trees) : 0);
    return features;
}

/// The trees compare in single precision, as XGBoost does.
static bool convert_to_float(const double *features, size_t count, float *converted, VoxlimeError *error)
{
    for (size_t feature = 0; feature < count; ++feature)
        if (!isfinite(converted[feature] = features[feature]))
            return voxlime_fail(error, "the feature %s is not finite", voxlime_feature_names[feature]);
    return true;
}

/// Returns false if the margin or a SHAP value overflows.
static bool compute_reasons(const Trees *trees, const float *features, uint32_t output, VoxlimeTag *tag)
{
    float shap[VOXLIME_TOTAL_FEATURE_COUNT + 1];
    tree_shap(trees, features, output, shap);
    tag->base = shap[trees->feature_count];
    for (size_t i = 0; i <= trees->feature_count; ++i)
        if (!isfinite(shap[i]))
            return false;
    while (tag->reason_count < VOXLIME_MAX_REASONS) {
        VoxlimeFeature largest = 0;
        for (VoxlimeFeature feature = 1; feature < trees->feature_count; ++feature)
            largest = fabsf(shap[feature]) > fabsf(shap[largest]) ? feature : largest;
        if (shap[largest] == 0)
            break;
        VoxlimeReason *reason = &tag->reasons[tag->reason_count++];
        *reason = (VoxlimeReason){.value = features[largest], .shap = shap[largest]};
        (void)snprintf(reason->feature, sizeof reason->feature, "%s", voxlime_feature_names[largest]);
        describe_feature_value(largest, features[largest], reason->words, sizeof reason->words);
        shap[largest] = 0;
    }
    return isfinite(tag->margin) && isfinite(tag->probability);
}

static bool is_likely(const VoxlimeTag *tag, float min_probability)
{
    return tag->probability >= min_probability &&
           tag->probability * (1 - tag->prior) >= MIN_ODDS_RATIO * tag->prior * (1 - tag->probability);
}

static bool add_group(const TagModel *model, const float *features, size_t feature_count, VoxlimeTags *tags,
                      VoxlimeError *error)
{
    const Trees *trees = tag_model_select_trees(model, feature_count);
    VoxlimeTagGroup *group = &tags->groups[tags->group_count++];
    *group = model->group;
    group->first = tags->tag_count;
    tags->tag_count += group->count;
    tag_model_predict(model, trees, features, &tags->tags[group->first]);
    for (uint32_t output = 0; output < group->count; ++output) {
        VoxlimeTag *tag = &tags->tags[group->first + output];
        if (!compute_reasons(trees, features, output, tag))
            return voxlime_fail(error, "the model's values overflow for the tag %s", tag->name);
        tag->headline = tag->reliable && is_likely(tag, model->min_headline_probability);
    }
    voxlime_tags_rank(tags);
    for (uint32_t rank = VOXLIME_MAX_HEADLINES; rank < group->count; ++rank)
        tags->tags[tags->ranking[group->first + rank]].headline = false;
    voxlime_tags_rank(tags);
    return true;
}

static bool compute_tags(const VoxlimeTagger *tagger, const double *features, size_t feature_count, VoxlimeTags *tags,
                         VoxlimeError *error)
{
    float converted[VOXLIME_TOTAL_FEATURE_COUNT];
    if (!VOXLIME_REQUIRE(tags, error))
        return false;
    memset(tags, 0, sizeof *tags);
    bool ok = VOXLIME_REQUIRE(tagger, error) && VOXLIME_REQUIRE(features, error) &&
              convert_to_float(features, feature_count, converted, error);
    for (uint32_t model = 0; ok && model < tagger->model_count; ++model)
        ok = add_group(&tagger->models[model], converted, feature_count, tags, error);
    if (!ok)
        memset(tags, 0, sizeof *tags);
    return ok;
}

bool voxlime_tag_features(const VoxlimeTagger *tagger, const VoxlimeFeatures *features, VoxlimeTags *tags,
                          VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(features, error) ||
        !compute_tags(tagger, features->values, VOXLIME_TOTAL_FEATURE_COUNT, tags, error))
        return false;
    tags->tempo = features->tempo;
    tags->key = features->key;
    return true;
}

bool voxlime_tag(const VoxlimeTagger *tagger, const double *features, VoxlimeTags *tags, VoxlimeError *error)
{
    return compute_tags(tagger, features, VOXLIME_FEATURE_COUNT, tags, error);
}

/// Writes `feature_count` values to `shap`.
static bool compute_shap(const VoxlimeTagger *tagger, const double *features, size_t feature_count, uint32_t tag,
                         float *shap, VoxlimeError *error)
{
    float converted[VOXLIME_TOTAL_FEATURE_COUNT];
    float contributions[VOXLIME_TOTAL_FEATURE_COUNT + 1] = {};
    if (!VOXLIME_REQUIRE(tagger, error) || !VOXLIME_REQUIRE(features, error) || !VOXLIME_REQUIRE(shap, error) ||
        !convert_to_float(features, feature_count, converted, error))
        return false;
    uint32_t output = tag;
    for (const TagModel *model = tagger->models; model < tagger->models + tagger->model_count; ++model) {
        if (output < model->group.count) {
            const Trees *trees = tag_model_select_trees(model, feature_count);
            tree_shap(trees, converted, output, contributions);
            contributions[trees->feature_count] = 0; // The base value is not a feature's.
            memcpy(shap, contributions, feature_count * sizeof *shap);
            return true;
        }
        output -= model->group.count;
    }
    return voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "tag index %u must be below the tag count %u", tag,
                             tag - output);
}

bool voxlime_tag_features_shap(const VoxlimeTagger *tagger, const VoxlimeFeatures *features, uint32_t tag,
                               float shap[VOXLIME_TOTAL_FEATURE_COUNT], VoxlimeError *error)
{
    return VOXLIME_REQUIRE(features, error) &&
           compute_shap(tagger, features->values, VOXLIME_TOTAL_FEATURE_COUNT, tag, shap, error);
}

bool voxlime_tag_shap(const VoxlimeTagger *tagger, const double *features, uint32_t tag, float *shap,
                      VoxlimeError *error)
{
    return compute_shap(tagger, features, VOXLIME_FEATURE_COUNT, tag, shap, error);
}
