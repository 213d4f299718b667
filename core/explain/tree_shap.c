// SPDX-License-Identifier: GPL-3.0-or-later
// A leaf's part in a coalition's value is a product over the features on its path: `known` for those in the coalition
// and `unknown` for the rest. By Owen's multilinear extension, feature i's Shapley value in such a game is
//   (known_i - unknown_i) * integral from 0 to 1 of the product over j != i of (t known_j + (1 - t) unknown_j) dt.
// The integrand is a polynomial, so Gauss-Legendre quadrature gives it exactly.
#include "explain/tree_shap.h"

#include <math.h>

#include "base/integers.h"

constexpr int MAX_POINTS = TREES_MAX_DEPTH / 2 + 1;

typedef struct {
    uint32_t feature;
    double known;   ///< 1 if the case passes all of the path's tests on the feature, else 0.
    double unknown; ///< The share of the training weight that does.
} PathFeature;

typedef struct {
    const Trees *trees;
    const float *features;
    uint32_t root;
    int points;
    double position[MAX_POINTS], weight[MAX_POINTS];
    PathFeature path[TREES_MAX_DEPTH];
    double sums[TREES_MAX_FEATURES + 1];
} Walk;

/// The roots of the Legendre polynomial, by Newton's method, moved onto the interval from 0 to 1.
static void place_points(Walk *walk)
{
    const int order = walk->points;
    for (int point = 0; point < order; ++point) {
        double x = cos(M_PI * (point + 0.75) / (order + 0.5));
        double slope = 1;
        for (int step = 0; step < 8; ++step) {
            double value = 1;
            double lower = 0;
            for (int degree = 1; degree <= order; ++degree) {
                const double next = ((2 * degree - 1) * x * value - (degree - 1) * lower) / degree;
                lower = value;
                value = next;
            }
            slope = order * (x * value - lower) / (x * x - 1);
            x -= value / slope;
        }
        walk->position[point] = (1 + x) / 2;
        walk->weight[point] = 1 / ((1 - x * x) * slope * slope);
    }
}

static double blend(const PathFeature *feature, double t)
{
    return t * feature->known + (1 - t) * feature->unknown;
}

static void share_leaf(Walk *walk, int length, double value)
{
    const PathFeature *path = walk->path;
    double expected = value;
    for (int i = 0; i < length; ++i)
        expected *= path[i].unknown;
    walk->sums[walk->trees->feature_count] += expected;
    for (int point = 0; point < walk->points; ++point) {
        const double t = walk->position[point];
        double product = value * walk->weight[point];
        for (int i = 0; i < length; ++i)
            product *= blend(&path[i], t);
        for (int i = 0; i < length; ++i)
            walk->sums[path[i].feature] += (path[i].known - path[i].unknown) * product / blend(&path[i], t);
    }
}

static void visit(Walk *walk, uint32_t at, int length)
{
    const Trees *trees = walk->trees;
    const TreeNode node = trees->nodes[walk->root + at];
    if (tree_node_is_leaf(node)) {
        share_leaf(walk, length, trees->values[walk->root + at]);
        return;
    }
    int slot = 0;
    while (slot < length && walk->path[slot].feature != node.feature)
        ++slot;
    const PathFeature above = slot < length ? walk->path[slot] : (PathFeature){node.feature, 1, 1};
    const uint32_t taken = tree_node_next(node, walk->features[node.feature]);
    for (uint32_t child = node.child; child < node.child + 2U; ++child) {
        const double share = (double)trees->covers[walk->root + child] / trees->covers[walk->root + at];
        walk->path[slot] = (PathFeature){node.feature, child == taken ? above.known : 0, above.unknown * share};
        visit(walk, child, length + (slot == length));
    }
    walk->path[slot] = above;
}

void tree_shap(const Trees *trees, const float *features, size_t output, float *contributions)
{
    Walk walk = {.trees = trees, .features = features};
    for (size_t tree = 0; tree < trees->tree_count; ++tree)
        walk.points = MAX(walk.points, (trees->trees[tree].depth + 1) / 2);
    place_points(&walk);
    walk.sums[trees->feature_count] = trees->base[output];
    for (size_t tree = 0; tree < trees->tree_count; ++tree)
        if (trees->trees[tree].output == output) {
            walk.root = trees->trees[tree].root;
            visit(&walk, 0, 0);
        }
    for (size_t i = 0; i <= trees->feature_count; ++i)
        contributions[i] = (float)walk.sums[i];
}
