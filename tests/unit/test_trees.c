// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "explain/tree_shap.h"
#include "tests/support/check.h"
#include "tests/support/forest.h"

constexpr int FEATURES = 6;
constexpr int CASES = 16;
constexpr int BOOSTED_OUTPUTS = 4;
constexpr float ZEROS[FEATURES] = {};

static Trees *load_forest(const Forest *forest, VoxlimeError *error)
{
    ModelFile file = forest_file(forest);
    Trees *trees = trees_load(&file, "trees", FEATURES, error);
    model_file_close(&file);
    return trees;
}

static void read_answers(const ModelFile *file, const char *name, float *values, size_t size)
{
    float *stored = model_file_floats(file, name, size / sizeof *values, nullptr);
    assert_non_null(stored);
    memcpy(values, stored, size);
    free(stored);
}

TEST(exported_models_agree_with_scikit_learn_and_xgboost)
{
    ModelFile file = peer_answers();
    Trees *forest = trees_load(&file, "forest", FEATURES, nullptr);
    Trees *boosted = trees_load(&file, "boosted", FEATURES, nullptr);
    assert_true(forest && boosted);
    float cases[CASES][FEATURES];
    float probabilities[CASES];
    float margins[CASES][BOOSTED_OUTPUTS];
    float contributions[CASES][BOOSTED_OUTPUTS][FEATURES + 1];
    read_answers(&file, "cases", (float *)cases, sizeof cases);
    read_answers(&file, "probabilities", probabilities, sizeof probabilities);
    read_answers(&file, "margins", (float *)margins, sizeof margins);
    read_answers(&file, "contributions", (float *)contributions, sizeof contributions);
    for (int i = 0; i < CASES; ++i) {
        float got[FEATURES + 1];
        trees_predict(forest, cases[i], got);
        assert_near(got[0], probabilities[i], 1e-6);
        trees_predict(boosted, cases[i], got);
        assert_all_near(got, margins[i], BOOSTED_OUTPUTS, 1e-6);
        for (int output = 0; output < BOOSTED_OUTPUTS; ++output) {
            tree_shap(boosted, cases[i], output, got);
            assert_all_near(got, contributions[i][output], FEATURES + 1, 1e-6);
        }
    }
    trees_free(forest);
    trees_free(boosted);
    model_file_close(&file);
}

/// The value of a subtree when only the features in the set `known` are.
static double expectation(const Trees *trees, uint32_t root, uint32_t at, const float *features, unsigned known)
{
    const TreeNode node = trees->nodes[root + at];
    if (tree_node_is_leaf(node))
        return trees->values[root + at];
    if (known >> node.feature & 1)
        return expectation(trees, root, tree_node_next(node, features[node.feature]), features, known);
    double sum = 0;
    for (uint32_t child = node.child; child < node.child + 2U; ++child)
        sum += trees->covers[root + child] * expectation(trees, root, child, features, known);
    return sum / trees->covers[root + at];
}

static void shapley_by_definition(const Trees *trees, const float *features, uint32_t output, double *values)
{
    double worth[1 << FEATURES] = {};
    for (unsigned known = 0; known < COUNT_OF(worth); ++known)
        for (size_t tree = 0; tree < trees->tree_count; ++tree)
            if (trees->trees[tree].output == output)
                worth[known] += expectation(trees, trees->trees[tree].root, 0, features, known);
    values[FEATURES] = trees->base[output] + worth[0];
    for (int feature = 0; feature < FEATURES; ++feature)
        for (unsigned known = 0; known < COUNT_OF(worth); ++known) {
            const int size = __builtin_popcount(known);
            if (!(known >> feature & 1))
                values[feature] += tgamma(size + 1) * tgamma(FEATURES - size) / tgamma(FEATURES + 1) *
                                   (worth[known | 1U << feature] - worth[known]);
        }
}

TEST(tree_shap_gives_the_shapley_values)
{
    for (uint64_t seed = 0; seed < 100; ++seed) {
        uint64_t random = seed;
        Forest forest = random_forest(&random, ZEROS, FEATURES, 2);
        forest.base[1] = -3;
        Trees *trees = load_forest(&forest, nullptr);
        assert_non_null(trees);
        float features[FEATURES];
        for (int i = 0; i < FEATURES; ++i)
            features[i] = random_signed(&random);
        float got[FEATURES + 1];
        double want[FEATURES + 1] = {};
        tree_shap(trees, features, seed % 2, got);
        shapley_by_definition(trees, features, seed % 2, want);
        assert_all_near(got, want, FEATURES + 1, 1e-6);
        trees_free(trees);
    }
}

TEST(lanes_give_what_single_cases_give)
{
    constexpr int groups = 3;
    constexpr int outputs = 3;
    uint64_t random = 1;
    const Forest forest = random_forest(&random, ZEROS, FEATURES, outputs);
    Trees *trees = load_forest(&forest, nullptr);
    float features[groups][FEATURES][TREE_LANES];
    float want[groups * TREE_LANES][outputs];
    for (int i = 0; i < groups * TREE_LANES; ++i) {
        float single[FEATURES];
        for (int feature = 0; feature < FEATURES; ++feature)
            features[i / TREE_LANES][feature][i % TREE_LANES] = single[feature] = random_signed(&random);
        trees_predict(trees, single, want[i]);
    }
    float got[groups][outputs][TREE_LANES];
    trees_predict_lanes(trees, (float *)features, groups, (float *)got);
    for (int i = 0; i < groups * TREE_LANES; ++i)
        for (int output = 0; output < outputs; ++output)
            assert_near(got[i / TREE_LANES][output][i % TREE_LANES], want[i][output], 0);
    trees_free(trees);
}

/// One tree in which every split's first child is a leaf.
static Forest chain(int depth)
{
    Forest forest = {.output_count = 1, .tree_count = 1, .node_count = 2 * depth + 1, .sizes = {2 * depth + 1}};
    for (int node = 0; node <= 2 * depth; ++node) {
        const int level = (node + 1) / 2;
        forest.features[node] = node % 2 || node == 2 * depth ? -1 : level % FEATURES;
        forest.values[node] = forest.features[node] < 0 ? (float)node / 100 : -1;
        forest.covers[node] = node % 2 ? 1 : (float)(depth + 1 - level);
    }
    return forest;
}

TEST(the_deepest_tree_is_explained)
{
    const Forest forest = chain(TREES_MAX_DEPTH);
    Trees *trees = load_forest(&forest, nullptr);
    assert_non_null(trees);
    float got[FEATURES + 1];
    double want[FEATURES + 1] = {};
    trees_predict(trees, ZEROS, got);
    assert_near(got[0], 2 * TREES_MAX_DEPTH / 100.0, 1e-6);
    tree_shap(trees, ZEROS, 0, got);
    shapley_by_definition(trees, ZEROS, 0, want);
    assert_all_near(got, want, FEATURES + 1, 1e-6);
    trees_free(trees);
}

static void assert_refused(const Forest *forest, const char *cause)
{
    VoxlimeError error = {};
    assert_null(load_forest(forest, &error));
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" does not say \"%s\"", error.message, cause);
}

#define ASSERT_REFUSED_WITH(member, value, cause) \
    do {                                          \
        Forest damaged = chain(2);                \
        damaged.member = value;                   \
        assert_refused(&damaged, cause);          \
    } while (false)

TEST(damaged_trees_are_refused_with_the_cause)
{
    ASSERT_REFUSED_WITH(features[0], FEATURES, "tests feature 6");
    ASSERT_REFUSED_WITH(features[0], -2, "tests feature -2");
    ASSERT_REFUSED_WITH(features[0], -1, "no split leads to");
    ASSERT_REFUSED_WITH(features[4], 0, "without children");
    ASSERT_REFUSED_WITH(outputs[0], 1, "output that does not exist");
    ASSERT_REFUSED_WITH(outputs[0], -1, "output that does not exist");
    ASSERT_REFUSED_WITH(sizes[0], 6, "all in the file");
    ASSERT_REFUSED_WITH(sizes[0], 0, "all in the file");
    ASSERT_REFUSED_WITH(node_count, 6, "belong to no tree");
    ASSERT_REFUSED_WITH(values[1], NAN, "not finite");
    ASSERT_REFUSED_WITH(covers[1], 0, "not positive");
    const Forest deep = chain(TREES_MAX_DEPTH + 1);
    assert_refused(&deep, "deeper than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exported_models_agree_with_scikit_learn_and_xgboost),
        cmocka_unit_test(tree_shap_gives_the_shapley_values),
        cmocka_unit_test(lanes_give_what_single_cases_give),
        cmocka_unit_test(the_deepest_tree_is_explained),
        cmocka_unit_test(damaged_trees_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
