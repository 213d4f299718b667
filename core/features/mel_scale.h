// SPDX-License-Identifier: GPL-3.0-or-later
// The frequencies of the bands. Apart from the filters, so that a program that only draws them needs no FFT.
#pragma once

/// The triangles stand on VOXLIME_BANDS + 2 points, evenly spaced in mel.
double mel_point_hz(double point);
