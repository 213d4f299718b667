// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/trees.h"

/// Exact path-dependent Shapley values of one output, laid out like XGBoost's pred_contribs: a value per feature, then
/// the expected output, so feature_count + 1 in all. They sum to the output. The trees must have covers.
void tree_shap(const Trees *trees, const float *features, size_t output, float *contributions);
