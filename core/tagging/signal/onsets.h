// SPDX-License-Identifier: GPL-3.0-or-later
// Onset-Rate: peaks of the high-frequency content and the complex-domain novelty (Brossier, Bello and Plumbley, 2004).
#pragma once

#include <voxlime.h>

typedef struct Onsets Onsets;

[[nodiscard]] Onsets *onsets_new(VoxlimeError *error);
void onsets_free(Onsets *onsets);
void onsets_reset(Onsets *onsets);
void onsets_feed(Onsets *onsets, const float *samples, size_t count);
[[nodiscard]] bool onsets_finish(Onsets *onsets, size_t *count, VoxlimeError *error);
