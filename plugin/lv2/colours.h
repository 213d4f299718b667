// SPDX-License-Identifier: GPL-3.0-or-later
// The colours that mean the same in every view, as 0xRRGGBB.
#pragma once

#include <stdint.h>

/// Okabe and Ito's orange and sky blue, which every common kind of colour blindness tells apart.
constexpr uint32_t SUPPORTING_COLOUR = 0xE69F00;
constexpr uint32_t OPPOSING_COLOUR = 0x56B4E9;
constexpr uint32_t GAIN_REDUCTION_COLOUR = 0xD55E00;
constexpr uint32_t VOICE_COLOUR = 0xF2F0E6;
constexpr uint32_t SPEECH_COLOUR = 0xCC79A7;
constexpr uint32_t PLOT_COLOUR = 0x0B0D11;

/// `share` of the way from one to another.
static inline uint32_t colour_mix(uint32_t from, uint32_t to, float share)
{
    const uint32_t part = (uint32_t)(share * 256);
    const uint32_t red_blue = ((from & 0xFF00FF) * (256 - part) + (to & 0xFF00FF) * part) >> 8;
    const uint32_t green = ((from & 0xFF00) * (256 - part) + (to & 0xFF00) * part) >> 8;
    return (red_blue & 0xFF00FF) | (green & 0xFF00);
}
