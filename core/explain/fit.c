// SPDX-License-Identifier: GPL-3.0-or-later
#include "explain/fit.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"

constexpr double RIDGE_ALPHA = 1;
constexpr double KERNEL_WIDTH = 0.25;
// Scores that vary by less than this share of their mean differ only by rounding, and explain nothing.
constexpr double FLAT_SCORES = 1e-5;

struct Fit {
    const Masks *masks;
    size_t components;
    uint32_t to_select;   ///< 0 when all components enter the fit.
    double *mask_weights; ///< The kernel's weight of each mask.
    double total_weight;
    double *gram;   ///< Of the centred masks; its lower triangle.
    double *factor; ///< Cholesky's, of the chosen components' penalised Gram matrix.
    double mean[VOXLIME_MAX_COMPONENTS];
    uint32_t chosen[VOXLIME_MAX_COMPONENTS];
    uint32_t chosen_count;
};

/// The scores' weighted mean, their sum of squares about it, and their sums of products with each component.
typedef struct {
    double mean, squares;
    double products[VOXLIME_MAX_COMPONENTS];
} Moments;

[[gnu::always_inline]] static inline void add_where_present(double *restrict sums, const uint8_t *mask, size_t count,
                                                            double amount)
{
    for (size_t i = 0; i < count; ++i)
        sums[i] += amount * mask[i];
}

static double compute_kernel_weight(const uint8_t *mask, size_t components)
{
    double present = 0;
    for (size_t i = 0; i < components; ++i)
        present += mask[i];
    const double cosine_distance = 1 - sqrt(present / (double)components);
    return exp(-0.5 * pow(cosine_distance / KERNEL_WIDTH, 2));
}

VECTORISED static void measure_masks(Fit *fit)
{
    const size_t n = fit->components;
    for (size_t i = 0; i < fit->masks->count; ++i) {
        const uint8_t *mask = fit->masks->present + i * n;
        fit->mask_weights[i] = fit->masks->multiplicity * compute_kernel_weight(mask, n);
        fit->total_weight += fit->mask_weights[i];
        for (size_t row = 0; row < n; ++row)
            if (mask[row])
                add_where_present(fit->gram + row * n, mask, row + 1, fit->mask_weights[i]);
    }
    for (size_t row = 0; row < n; ++row) {
        fit->mean[row] = fit->gram[row * n + row] / fit->total_weight;
        for (size_t column = 0; column <= row; ++column)
            fit->gram[row * n + column] -= fit->total_weight * fit->mean[row] * fit->mean[column];
    }
}

static double get_gram_entry(const Fit *fit, int64_t a, int64_t b)
{
    return fit->gram[MAX(a, b) * fit->components + MIN(a, b)];
}

static void factorise_gram(Fit *fit)
{
    const size_t n = fit->components;
    for (size_t row = 0; row < fit->chosen_count; ++row)
        for (size_t column = 0; column <= row; ++column) {
            double rest = get_gram_entry(fit, fit->chosen[row], fit->chosen[column]);
            for (size_t k = 0; k < column; ++k)
                rest -= fit->factor[row * n + k] * fit->factor[column * n + k];
            fit->factor[row * n + column] =
                column == row ? sqrt(rest + RIDGE_ALPHA) : rest / fit->factor[column * n + column];
        }
}

Fit *fit_new(const Masks *masks, VoxlimeSelection selection, uint32_t top, VoxlimeError *error)
{
    const size_t n = masks->components;
    Fit *fit = nullptr;
    if (!ALLOCATE(fit, 1, error) || !ALLOCATE(fit->mask_weights, masks->count, error) ||
        !ALLOCATE(fit->gram, n * n, error) || !ALLOCATE(fit->factor, n * n, error)) {
        fit_free(fit);
        return nullptr;
    }
    fit->masks = masks;
    fit->components = n;
    fit->to_select = selection == VOXLIME_SELECT_FORWARD ? MIN(top, masks->components) : 0;
    measure_masks(fit);
    for (; !fit->to_select && fit->chosen_count < n; ++fit->chosen_count)
        fit->chosen[fit->chosen_count] = fit->chosen_count;
    factorise_gram(fit);
    return fit;
}

void fit_free(Fit *fit)
{
    if (!fit)
        return;
    free(fit->mask_weights);
    free(fit->gram);
    free(fit->factor);
    free(fit);
}

VECTORISED static void measure_scores(const Fit *fit, const float *scores, Moments *moments)
{
    for (size_t i = 0; i < fit->masks->count; ++i)
        moments->mean += fit->mask_weights[i] * scores[i];
    moments->mean /= fit->total_weight;
    for (size_t i = 0; i < fit->masks->count; ++i) {
        const double deviation = scores[i] - moments->mean;
        moments->squares += fit->mask_weights[i] * deviation * deviation;
        add_where_present(moments->products, fit->masks->present + i * fit->components, fit->components,
                          fit->mask_weights[i] * deviation);
    }
}

/// Adds, one by one, the component that most improves an unpenalised fit. Each choice is projected out of the rest.
static void select_forward(Fit *fit, const Moments *moments)
{
    const size_t n = fit->components;
    double *projections = fit->factor; // Free until the choice is made.
    double variance[VOXLIME_MAX_COMPONENTS] = {};
    double covariance[VOXLIME_MAX_COMPONENTS] = {};
    memcpy(covariance, moments->products, sizeof covariance);
    for (size_t j = 0; j < n; ++j)
        variance[j] = fit->gram[j * n + j];
    for (fit->chosen_count = 0; fit->chosen_count < fit->to_select; ++fit->chosen_count) {
        size_t best = n;
        for (size_t j = 0; j < n; ++j)
            if (variance[j] > 1e-9 && (best == n || covariance[j] * covariance[j] * variance[best] >
                                                        covariance[best] * covariance[best] * variance[j]))
                best = j;
        if (best == n)
            break;
        const size_t step = fit->chosen_count;
        const double norm = sqrt(variance[best]);
        const double gain = covariance[best] / norm;
        fit->chosen[step] = best;
        for (size_t j = 0; j < n; ++j) {
            double shared = get_gram_entry(fit, (int64_t)best, (int64_t)j);
            for (size_t earlier = 0; earlier < step; ++earlier)
                shared -= projections[earlier * n + best] * projections[earlier * n + j];
            projections[step * n + j] = shared /= norm;
            variance[j] -= shared * shared;
            covariance[j] -= shared * gain;
        }
        variance[best] = 0;
    }
    factorise_gram(fit);
}

/// Solves the penalised normal equations. `products` is indexed by component, and `weights` in the order of selection.
static void solve_system(const Fit *fit, const double *products, double *weights)
{
    const size_t n = fit->components;
    for (size_t row = 0; row < fit->chosen_count; ++row) {
        weights[row] = products[fit->chosen[row]];
        for (size_t k = 0; k < row; ++k)
            weights[row] -= fit->factor[row * n + k] * weights[k];
        weights[row] /= fit->factor[row * n + row];
    }
    for (size_t row = fit->chosen_count; row-- > 0;) {
        weights[row] /= fit->factor[row * n + row];
        for (size_t k = 0; k < row; ++k)
            weights[k] -= fit->factor[row * n + k] * weights[row];
    }
}

void fit_solve(Fit *fit, const float *scores, VoxlimeExplanation *explanation)
{
    Moments moments = {};
    measure_scores(fit, scores, &moments);
    memset(explanation->weights, 0, sizeof explanation->weights);
    explanation->intercept = (float)moments.mean;
    explanation->r2 = 1;
    if (sqrt(moments.squares / fit->total_weight) <= FLAT_SCORES * fabs(moments.mean))
        return;
    if (fit->to_select)
        select_forward(fit, &moments);
    double weights[VOXLIME_MAX_COMPONENTS] = {};
    solve_system(fit, moments.products, weights);
    double intercept = moments.mean;
    double explained = 0; // The normal equations give the residual without another pass over the masks.
    for (size_t i = 0; i < fit->chosen_count; ++i) {
        const uint32_t component = fit->chosen[i];
        explanation->weights[component] = (float)weights[i];
        intercept -= weights[i] * fit->mean[component];
        explained += weights[i] * (moments.products[component] + RIDGE_ALPHA * weights[i]);
    }
    explanation->intercept = (float)intercept;
    explanation->r2 = (float)(explained / moments.squares);
}

/// Writes the weighted residuals, and the lower triangle of the covariance of their sums of products with the centred
/// masks.
VECTORISED static void measure_residuals(const Fit *fit, const float *scores, const VoxlimeExplanation *explanation,
                                         double *residuals, double *covariance)
{
    const size_t n = fit->components;
    double total = 0;
    for (size_t i = 0; i < fit->masks->count; ++i) {
        const uint8_t *mask = fit->masks->present + i * n;
        double residual = scores[i] - explanation->intercept;
        for (size_t j = 0; j < n; ++j)
            residual -= (double)explanation->weights[j] * mask[j];
        residuals[i] = fit->mask_weights[i] * residual;
        const double square = residuals[i] * residuals[i];
        total += square;
        for (size_t row = 0; row < n; ++row)
            if (mask[row])
                add_where_present(covariance + row * n, mask, row + 1, square);
    }
    double sums[VOXLIME_MAX_COMPONENTS] = {};
    for (size_t row = 0; row < n; ++row) {
        sums[row] = covariance[row * n + row];
        for (size_t column = 0; column <= row; ++column)
            covariance[row * n + column] += total * fit->mean[row] * fit->mean[column] - fit->mean[row] * sums[column] -
                                            fit->mean[column] * sums[row];
    }
}

/// The diagonal entry of the sandwich estimator for the selected component with this index.
static double compute_sandwich_variance(const Fit *fit, const double *covariance, size_t index)
{
    double unit[VOXLIME_MAX_COMPONENTS] = {};
    double inverse_row[VOXLIME_MAX_COMPONENTS] = {};
    unit[fit->chosen[index]] = 1;
    solve_system(fit, unit, inverse_row);
    double variance = 0;
    for (size_t a = 0; a < fit->chosen_count; ++a)
        for (size_t b = 0; b <= a; ++b)
            variance +=
                (a == b ? 1 : 2) * inverse_row[a] * inverse_row[b] *
                covariance[MAX(fit->chosen[a], fit->chosen[b]) * fit->components + MIN(fit->chosen[a], fit->chosen[b])];
    return variance;
}

bool fit_estimate_errors(const Fit *fit, const float *scores, const VoxlimeExplanation *explanation,
                         float *standard_errors, VoxlimeError *error)
{
    const size_t mask_count = fit->masks->count;
    memset(standard_errors, 0, fit->components * sizeof(float));
    double *residuals = nullptr;
    double *covariance = nullptr;
    double ratio = 0;
    bool is_estimated =
        ALLOCATE(residuals, mask_count, error) && ALLOCATE(covariance, fit->components * fit->components, error);
    if (is_estimated) {
        measure_residuals(fit, scores, explanation, residuals, covariance);
        is_estimated = masks_estimate_variance_ratio(fit->masks, residuals, &ratio, error);
    }
    // Without a degree of freedom, the residuals say nothing about the error.
    const double free_count = (double)mask_count - fit->chosen_count - 1;
    for (size_t i = 0; is_estimated && ratio > 0 && i < fit->chosen_count; ++i)
        if (explanation->weights[fit->chosen[i]] != 0) {
            const double variance = fmax(0, compute_sandwich_variance(fit, covariance, i));
            standard_errors[fit->chosen[i]] =
                free_count < 1 ? INFINITY : (float)sqrt(ratio * variance * (double)mask_count / free_count);
        }
    free(residuals);
    free(covariance);
    return is_estimated;
}
