// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: what the components of an explanation sound like.
#pragma once

/// The first three divide the sound, so they add up to the fourth, which is the input.
typedef enum {
    VOXLIME_PART_SUPPORTING,
    VOXLIME_PART_OPPOSING,
    VOXLIME_PART_REST,
    VOXLIME_PART_ALL,
    VOXLIME_PART_COUNT,
} VoxlimePart;

/// "supporting", "opposing", "rest", "all".
extern const char *const voxlime_part_names[];

/// The seconds by which an analyser's input leads the earliest sound that its next explanation describes.
#define VOXLIME_AUDITION_WAIT (VOXLIME_SECONDS_AFTER + 0.83)

/// Masks the short-time spectrum of a stream, at its own rate. Where the ranked components of several explanations
/// overlap, the sum of their weights decides the part; sound that none covers belongs to the rest.
typedef struct VoxlimeAudition VoxlimeAudition;

/// The audio is held back for `wait_seconds` (0 to 10), so that its explanations can arrive. Live, that is
/// VOXLIME_AUDITION_WAIT plus the time allowed for computing one. All other functions but `free` are real-time safe.
VOXLIME_NODISCARD VoxlimeAudition *voxlime_audition_new(uint32_t rate, uint32_t channels, double wait_seconds,
                                                        VoxlimeError *error);
void voxlime_audition_free(VoxlimeAudition *audition);

/// In samples, exact and fixed: the wait plus about 50 ms.
uint32_t voxlime_audition_latency(const VoxlimeAudition *audition);

/// Forgets all audio and explanations. The next input sample lies at `position` on the timeline.
void voxlime_audition_begin(VoxlimeAudition *audition, int64_t position);
/// Takes an explanation and ignores other records. It keeps the last 128; a late one applies to the remaining audio.
/// A ranking is used only if voxlime_explanation_has_effect(), and the supporting one only if the record has voice.
void voxlime_audition_add(VoxlimeAudition *audition, const VoxlimeRecord *record);

/// Takes a buffer for each channel; an output may be any input. Non-finite samples count as silence. A change of
/// `part` fades over one frame.
void voxlime_audition_process(VoxlimeAudition *audition, VoxlimePart part, const float *const *inputs,
                              float *const *outputs, size_t frames);

/// Keeps one part of one explanation in interleaved audio that starts at `position`: in place, with no latency.
VOXLIME_NODISCARD bool voxlime_audition_render(const VoxlimeRecord *record, VoxlimePart part, uint32_t rate,
                                               uint32_t channels, int64_t position, float *samples, size_t frames,
                                               VoxlimeError *error);
