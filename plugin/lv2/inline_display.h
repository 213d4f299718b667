// SPDX-License-Identifier: GPL-3.0-or-later
// The image in Ardour's mixer strip: a detector's spectrogram above its probability, or the ducker's gain reduction.
#pragma once

#include <lv2/core/lv2.h>
#include <voxlime.h>

// Ardour's extension, whose header LV2 does not ship.
#define LV2_INLINE_DISPLAY_PREFIX "http://harrisonconsoles.com/lv2/inlinedisplay#"
#define LV2_INLINE_DISPLAY__interface LV2_INLINE_DISPLAY_PREFIX "interface"
#define LV2_INLINE_DISPLAY__queue_draw LV2_INLINE_DISPLAY_PREFIX "queue_draw"

/// Pixels are ARGB in the machine's byte order; `stride` counts bytes.
typedef struct {
    unsigned char *data;
    int width, height, stride;
} LV2_Inline_Display_Image_Surface;

/// The host's feature.
typedef struct {
    void *handle;
    void (*queue_draw)(void *handle);
} LV2_Inline_Display;

/// The plugin's extension data.
typedef struct {
    LV2_Inline_Display_Image_Surface *(*render)(LV2_Handle instance, uint32_t width, uint32_t max_height);
} LV2_Inline_Display_Interface;

/// One thread may push while another renders. Nothing here is real-time safe.
typedef struct InlineDisplay InlineDisplay;

/// Each returns null if allocation fails. The first display takes records, and the second gain reductions.
InlineDisplay *inline_display_new(void);
InlineDisplay *inline_display_new_for_gain(void);
void inline_display_free(InlineDisplay *display);

/// True if the host should be asked to draw again.
bool inline_display_push(InlineDisplay *display, const VoxlimeRecord *record);

/// Appends one column; the display shows the last 32. Both levels are in positive dB. Returns true if the image
/// changed.
bool inline_display_push_gain(InlineDisplay *display, float reduction_db, float depth_db, bool has_voice);

/// The image is valid until the next call. Returns null if `width` or `max_height` is too small.
LV2_Inline_Display_Image_Surface *inline_display_render(InlineDisplay *display, uint32_t width, uint32_t max_height);
