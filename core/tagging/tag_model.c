// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/tag_model.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

constexpr float DEFAULT_MIN_SOFTMAX_HEADLINE = 0.2F;
constexpr float DEFAULT_MIN_LOGISTIC_HEADLINE = 0.04F;

/// Keys of the tag JSON, in which a group's name is a key too.
static const char *const RESERVED_GROUP_NAMES[] = {"type", "version", "file", "start", "end", "message", "groups"};

/// Returns false if `text` is empty, needs over `size` bytes, or has a control character: names are printed.
static bool copy_name(char *name, size_t size, const char *text)
{
    for (const unsigned char *character = (const unsigned char *)text; *character; ++character)
        if (*character < ' ' || *character == 0x7f || (*character == 0xc2 && character[1] < 0xa0))
            return false;
    return *text && memccpy(name, text, '\0', size);
}

static bool read_tag(json_t *packed, VoxlimeTag *tag)
{
    const char *name = nullptr;
    double prior = 0;
    double reliability = 0;
    int reliable = 0;
    if (json_unpack(packed, "{s:s, s:F, s:F, s:b}", "name", &name, "prior", &prior, "reliability", &reliability,
                    "reliable", &reliable) != 0 ||
        prior <= 0 || prior >= 1 || reliability < 0 || reliability > 1)
        return false;
    *tag = (VoxlimeTag){.prior = prior, .reliability = reliability, .reliable = reliable};
    return copy_name(tag->name, sizeof tag->name, name);
}

static bool read_tags(TagModel *model, const json_t *list, VoxlimeError *error)
{
    const size_t count = json_array_size(list);
    if (count != model->trees->output_count || count > VOXLIME_MAX_TAGS)
        return voxlime_fail(error, "the model must name a tag for each of its outputs, and have at max %d",
                            VOXLIME_MAX_TAGS);
    if (!ALLOCATE(model->tags, count, error))
        return false;
    for (size_t tag = 0; tag < count; ++tag) {
        if (!read_tag(json_array_get(list, tag), &model->tags[tag]))
            return voxlime_fail(error, "tag %zu needs a printable name under %zu bytes, a prior and a reliability",
                                tag + 1, sizeof model->tags->name);
        for (size_t other = 0; other < tag; ++other)
            if (strcmp(model->tags[other].name, model->tags[tag].name) == 0)
                return voxlime_fail(error, "the model has two tags called %s", model->tags[tag].name);
    }
    model->group.count = count;
    return true;
}

static bool read_group(TagModel *model, const ModelFile *file, VoxlimeError *error)
{
    const char *link = model_file_text(file, "link");
    model->group.model = file->identity;
    model->exclusive = strcmp(link, "softmax") == 0;
    if (strcmp(model_file_text(file, "type"), "tagger") != 0)
        return voxlime_fail(error, "not a tagger: the model's type is not \"tagger\"");
    if (!model->exclusive && strcmp(link, "logistic") != 0)
        return voxlime_fail(error, "the model's link must be \"softmax\" or \"logistic\"");
    if (!copy_name(model->group.name, sizeof model->group.name, model_file_text(file, "group")))
        return voxlime_fail(error, "the model's group needs a printable name under %zu bytes",
                            sizeof model->group.name);
    for (size_t i = 0; i < COUNT_OF(RESERVED_GROUP_NAMES); ++i)
        if (strcmp(model->group.name, RESERVED_GROUP_NAMES[i]) == 0)
            return voxlime_fail(error, "the model's group cannot be called \"%s\"", RESERVED_GROUP_NAMES[i]);
    return true;
}

static bool read_headline_threshold(TagModel *model, const ModelFile *file, VoxlimeError *error)
{
    double threshold = model->exclusive ? DEFAULT_MIN_SOFTMAX_HEADLINE : DEFAULT_MIN_LOGISTIC_HEADLINE;
    bool is_valid = true;
    if (*model_file_text(file, "headline")) {
        json_t *headline = model_file_json(file, "headline", error);
        if (!headline)
            return false;
        is_valid = json_unpack(headline, "{s:F}", "min_probability", &threshold) == 0;
        json_decref(headline);
    }
    model->min_headline_probability = threshold;
    return (is_valid && threshold >= 0 && threshold <= 1) ||
           voxlime_fail(error, "the model's \"headline\" must have a \"min_probability\" from 0 to 1");
}

static bool read_trees(Trees **trees, const ModelFile *file, const char *name, size_t feature_count,
                       VoxlimeError *error)
{
    *trees = trees_load(file, name, feature_count, error);
    return *trees &&
           ((*trees)->covers || voxlime_fail(error, "the model lacks the tensor %s.covers, which SHAP requires", name));
}

static bool read_extended_trees(TagModel *model, const ModelFile *file, VoxlimeError *error)
{
    if (!json_object_get(file->header, "extended_trees.base"))
        return true;
    return read_trees(&model->extended_trees, file, "extended_trees", VOXLIME_TOTAL_FEATURE_COUNT, error) &&
           (model->extended_trees->output_count == model->trees->output_count ||
            voxlime_fail(error, "extended_trees has %zu outputs, and trees has %zu",
                         model->extended_trees->output_count, model->trees->output_count));
}

bool tag_model_load(TagModel *model, const ModelFile *file, VoxlimeError *error)
{
    *model = (TagModel){};
    if (!read_group(model, file, error) || !read_headline_threshold(model, file, error) ||
        !read_trees(&model->trees, file, "trees", VOXLIME_FEATURE_COUNT, error) ||
        !read_extended_trees(model, file, error))
        return false;
    json_t *list = model_file_json(file, "tags", error);
    const bool read = list && read_tags(model, list, error);
    json_decref(list);
    return read;
}

void tag_model_release(TagModel *model)
{
    trees_free(model->trees);
    trees_free(model->extended_trees);
    free(model->tags);
    *model = (TagModel){};
}

const Trees *tag_model_select_trees(const TagModel *model, size_t feature_count)
{
    return model->extended_trees && feature_count >= model->extended_trees->feature_count ? model->extended_trees
                                                                                          : model->trees;
}

void tag_model_predict(const TagModel *model, const Trees *trees, const float *features, VoxlimeTag *tags)
{
    float margins[VOXLIME_MAX_TAGS];
    trees_predict(trees, features, margins);
    for (uint32_t tag = 0; tag < model->group.count; ++tag) {
        double odds_against = model->exclusive ? 0 : exp(-(double)margins[tag]);
        for (uint32_t other = 0; model->exclusive && other < model->group.count; ++other)
            odds_against += other == tag ? 0 : exp((double)margins[other] - margins[tag]);
        tags[tag] = model->tags[tag];
        tags[tag].margin = margins[tag];
        tags[tag].probability = 1 / (1 + odds_against);
    }
}
