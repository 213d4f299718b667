// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: the masked inputs of a black-box model. A VoxlimeScorer renders them and runs the model.
#pragma once

/// An input divided into components. It copies what it needs of the arguments, is immutable, and may be shared.
typedef struct VoxlimeComponents VoxlimeComponents;

/// Writes the frame_count * band_count values that replace masked cells of `features`. The trailing mean is the window
/// mean. Fails for the training mean, which only a model file defines.
VOXLIME_NODISCARD bool voxlime_fill_features(VoxlimeFill fill, const float *features, uint32_t frame_count,
                                             uint32_t band_count, float *replacement, VoxlimeError *error);

/// Divides an array by a segmentation map: cell i belongs to component `segments[i]`, and is `replacement[i]` when that
/// is masked. Every index from 0 to the highest must occur.
VOXLIME_NODISCARD VoxlimeComponents *voxlime_components_from_segments(const float *features, const float *replacement,
                                                                      const uint16_t *segments, size_t cell_count,
                                                                      VoxlimeError *error);
/// The same for the blocks of a grid. Writes the edges of even blocks into `grid`.
VOXLIME_NODISCARD VoxlimeComponents *voxlime_components_from_grid(const float *features, const float *replacement,
                                                                  uint32_t frame_count, uint32_t band_count,
                                                                  VoxlimeGrid *grid, VoxlimeError *error);

/// Divides `mixture` into `stem_count` consecutive stems of `sample_count` values each, and each stem into
/// `time_blocks` even blocks. Component index = stem_count * time block + stem. A masked component is subtracted from
/// the mixture.
VOXLIME_NODISCARD VoxlimeComponents *voxlime_components_from_stems(const float *mixture, const float *stems,
                                                                   uint32_t stem_count, size_t sample_count,
                                                                   uint32_t time_blocks, VoxlimeError *error);

/// Blocks of a signal's short-time spectrum. Sound outside the outer edges is never masked.
typedef struct {
    uint32_t time_blocks, band_blocks;
    const double *seconds; ///< time_blocks + 1 ascending edges, from the first sample.
    const double *hertz;   ///< band_blocks + 1 ascending edges.
} VoxlimeSpectrumGrid;

/// Writes `band_blocks` + 1 edges from 0 to `max_hertz`, evenly spaced in mel.
void voxlime_compute_mel_edges(double max_hertz, uint32_t band_blocks, double *hertz);

/// Divides mono audio by masking its STFT: Hann windows of 32 to 64 ms, with 75% overlap. A masked cell is silent or,
/// with a window fill, keeps its phase and takes the geometric mean or the minimum of the magnitudes.
VOXLIME_NODISCARD VoxlimeComponents *voxlime_components_from_waveform(const float *samples, size_t sample_count,
                                                                      uint32_t rate, const VoxlimeSpectrumGrid *grid,
                                                                      VoxlimeFill fill, VoxlimeError *error);
void voxlime_components_free(VoxlimeComponents *components);

uint32_t voxlime_components_get_count(const VoxlimeComponents *components);
/// The number of values in one input.
size_t voxlime_components_get_input_size(const VoxlimeComponents *components);

/// Writes one input for each mask. A mask has a byte for each component: 1 present, 0 absent.
void voxlime_components_render(const VoxlimeComponents *components, const uint8_t *masks, size_t mask_count,
                               float *inputs);
