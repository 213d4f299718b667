// SPDX-License-Identifier: GPL-3.0-or-later
#include "features/mel_scale.h"

#include <math.h>
#include <voxlime.h>

constexpr double LOWEST_HZ = 27.5;
constexpr double HIGHEST_HZ = 8000;

double mel_point_hz(double point)
{
    const double low = log1p(LOWEST_HZ / 700);
    const double high = log1p(HIGHEST_HZ / 700);
    return 700 * expm1(low + (high - low) * point / (VOXLIME_BANDS + 1));
}

double voxlime_band_edge_hz(double edge)
{
    // Neighbours meet halfway between their peaks; the outer bands reach to their feet.
    return edge <= 0 ? LOWEST_HZ : edge >= VOXLIME_BANDS ? HIGHEST_HZ : mel_point_hz(edge + 0.5);
}

double voxlime_band_at_hz(double hertz)
{
    int low = 0;
    int high = VOXLIME_BANDS;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(hertz < voxlime_band_edge_hz(middle) ? &high : &low) = middle;
    }
    const double bottom = voxlime_band_edge_hz(low);
    return low + fmin(fmax((hertz - bottom) / (voxlime_band_edge_hz(high) - bottom), 0), 1);
}
