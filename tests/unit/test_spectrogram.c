// SPDX-License-Identifier: GPL-3.0-or-later
#include <voxlime.h>

#include "tests/support/check.h"

/// Maps one frame whose band 0 is at `level` and whose other bands are silent. Returns the intensity of band 0.
static float map_frame(float level, float *reference)
{
    float log_mel[VOXLIME_BANDS] = {level};
    float intensities[VOXLIME_BANDS];
    for (int band = 1; band < VOXLIME_BANDS; ++band)
        log_mel[band] = VOXLIME_LOG_FLOOR;
    *reference = voxlime_spectrogram_update_reference(*reference, log_mel, 1);
    voxlime_spectrogram_map_levels(*reference, log_mel, 1, intensities);
    assert_near(intensities[VOXLIME_BANDS - 1], 0, 0);
    return intensities[0];
}

TEST(intensity_is_relative_to_a_decaying_peak)
{
    float reference = VOXLIME_LOG_FLOOR;
    assert_near(map_frame(3, &reference), 1, 1e-6);
    assert_near(map_frame(3 - 3.25F, &reference), 0.25, 1e-3);
    assert_near(map_frame(3 - 6.6F, &reference), 0, 0);
    for (int frame = 0; frame < 2000; ++frame)
        map_frame(0, &reference);
    assert_near(map_frame(0, &reference), 1, 1e-6);
}

TEST(background_noise_stays_dark)
{
    assert_near(map_frame(-8, &(float){VOXLIME_LOG_FLOOR}), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intensity_is_relative_to_a_decaying_peak),
        cmocka_unit_test(background_noise_stays_dark),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
