// SPDX-License-Identifier: GPL-3.0-or-later
// Detrended fluctuation analysis (Streich and Herrera, 2005) of the signal's standard deviation in each 10 ms.
#pragma once

#include <voxlime.h>

typedef struct Danceability Danceability;

/// The caller frees the result.
[[nodiscard]] Danceability *danceability_new(VoxlimeError *error);
void danceability_reset(Danceability *dance);
void danceability_add(Danceability *dance, float deviation);
double danceability_finish(Danceability *dance);
