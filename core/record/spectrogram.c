// SPDX-License-Identifier: GPL-3.0-or-later
#include <sys/param.h>
#include <voxlime.h>

// All in nepers, the unit of log-mel values.
constexpr float DYNAMIC_RANGE = 6.5F;
constexpr float MIN_REFERENCE = VOXLIME_LOG_FLOOR + 15;
constexpr float TILT_PER_BAND = 0.0175F;
constexpr float REFERENCE_DECAY_PER_FRAME = 0.015F / VOXLIME_DECISION_FRAMES;

float voxlime_spectrogram_update_reference(float reference, const float *log_mel, size_t frame_count)
{
    float peaks[VOXLIME_BANDS];
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        peaks[band] = VOXLIME_LOG_FLOOR;
    for (size_t frame = 0; frame < frame_count; ++frame, log_mel += VOXLIME_BANDS)
        for (int band = 0; band < VOXLIME_BANDS; ++band)
            peaks[band] = MAX(log_mel[band], peaks[band]);
    reference = MAX(reference - REFERENCE_DECAY_PER_FRAME * (float)frame_count, MIN_REFERENCE);
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        reference = MAX(peaks[band] + TILT_PER_BAND * (float)band, reference);
    return reference;
}

void voxlime_spectrogram_map_levels(float reference, const float *log_mel, size_t frame_count, float *intensities)
{
    for (size_t frame = 0; frame < frame_count; ++frame, log_mel += VOXLIME_BANDS, intensities += VOXLIME_BANDS)
        for (int band = 0; band < VOXLIME_BANDS; ++band) {
            const float level = 1 + (log_mel[band] + TILT_PER_BAND * (float)band - reference) * (1 / DYNAMIC_RANGE);
            const float clamped = MIN(MAX(level, 0), 1);
            intensities[band] = clamped * clamped;
        }
}
