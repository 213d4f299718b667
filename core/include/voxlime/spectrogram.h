// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: the mapping from log-mel values to the intensity of a drawn spectrogram. Real-time safe.
#pragma once

/// Returns the reference level after `frame_count` frames of VOXLIME_BANDS log-mel values: their peak, or the decayed
/// `reference` if that is higher. Pass VOXLIME_LOG_FLOOR as the first `reference`. The result has a lower bound, so
/// that background noise is never drawn at full intensity.
float voxlime_spectrogram_update_reference(float reference, const float *log_mel, size_t frame_count);

/// Maps `frame_count` frames to intensities: 1 at `reference`, falling to 0 at 56 dB below it. Higher bands get up to
/// 12 dB of gain, since music has less treble than bass.
void voxlime_spectrogram_map_levels(float reference, const float *log_mel, size_t frame_count, float *intensities);
