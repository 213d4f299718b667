// SPDX-License-Identifier: GPL-3.0-or-later
// Features of a finished envelope.
#pragma once

#include "tagging/signal/envelope.h"

/// Sets `gain` to the paper's normalisation factor. Fails for silence. Sorts `envelope->weighted_powers`.
[[nodiscard]] bool level_compute_gain(Envelope *envelope, double *gain, VoxlimeError *error);

double level_compute_loudness(const Envelope *envelope);
double level_compute_dynamic_complexity(const Envelope *envelope, double gain);
