// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/lv2/inline_display.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "plugin/lv2/spectrogram_buffer.h"

constexpr int VISIBLE_STEPS = 32;
constexpr int VISIBLE_FRAMES = VISIBLE_STEPS * VOXLIME_DECISION_FRAMES;
constexpr uint32_t MAX_WIDTH = 1024;
constexpr uint32_t MIN_HEIGHT = 8;

constexpr int VOICE_BAR_HEIGHT = 4;

typedef struct {
    float reduction; ///< As a fraction of the depth.
    bool has_voice;
} GainColumn;

struct InlineDisplay {
    bool shows_gain;
    pthread_mutex_t lock;            ///< Guards `buffer` and `gains`.
    GainColumn gains[VISIBLE_STEPS]; ///< The oldest first.
    SpectrogramBuffer buffer;
    uint32_t spectrogram[VOXLIME_BANDS][VISIBLE_FRAMES];
    LV2_Inline_Display_Image_Surface surface;
};

InlineDisplay *inline_display_new(void)
{
    InlineDisplay *display = calloc(1, sizeof *display);
    if (display)
        display->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return display;
}

InlineDisplay *inline_display_new_for_gain(void)
{
    InlineDisplay *display = inline_display_new();
    if (display)
        display->shows_gain = true;
    return display;
}

void inline_display_free(InlineDisplay *display)
{
    if (!display)
        return;
    pthread_mutex_destroy(&display->lock);
    free(display->surface.data);
    free(display);
}

bool inline_display_push(InlineDisplay *display, const VoxlimeRecord *record)
{
    pthread_mutex_lock(&display->lock);
    const bool changed = spectrogram_add_record(&display->buffer, record) >= 0;
    pthread_mutex_unlock(&display->lock);
    return changed && record->type == VOXLIME_RECORD_DECISION;
}

bool inline_display_push_gain(InlineDisplay *display, float reduction_db, float depth_db, bool has_voice)
{
    const GainColumn column = {depth_db > 0 ? MIN(reduction_db / depth_db, 1) : 0, has_voice};
    pthread_mutex_lock(&display->lock);
    bool changed = false;
    for (int index = 0; index < VISIBLE_STEPS; ++index)
        changed |= display->gains[index].reduction != column.reduction || display->gains[index].has_voice != has_voice;
    memmove(display->gains, display->gains + 1, sizeof display->gains - sizeof column);
    display->gains[VISIBLE_STEPS - 1] = column;
    pthread_mutex_unlock(&display->lock);
    return changed;
}

static bool resize_surface(LV2_Inline_Display_Image_Surface *surface, int width, int height)
{
    if (surface->width == width && surface->height == height)
        return true;
    void *data = realloc(surface->data, sizeof(uint32_t) * width * height);
    if (data)
        *surface = (LV2_Inline_Display_Image_Surface){data, width, height, width * (int)sizeof(uint32_t)};
    return data != nullptr;
}

/// A column of the probability's graph, bright where there is voice.
static void paint_probability(const SpectrogramStep *step, uint32_t *column, int stride, int height)
{
    const float filled = step ? step->probability * (float)(height - 1) : 0;
    const uint32_t colour = colour_mix(PLOT_COLOUR, VOICE_COLOUR, step && step->voice ? 0.9F : 0.35F);
    for (int y = 0; y < height; ++y)
        column[y * stride] = 0xFF000000 | ((float)(height - y) <= filled + 0.5F ? colour : PLOT_COLOUR);
}

static void paint_spectrogram(InlineDisplay *display)
{
    const SpectrogramBuffer *buffer = &display->buffer;
    int64_t end = buffer->end;
    while (spectrogram_get_step(buffer, end - 1) && !spectrogram_get_step(buffer, end - 1)->has_decision)
        --end;
    const int64_t first = end - VISIBLE_STEPS;
    for (int i = 0; i < VISIBLE_STEPS; ++i)
        spectrogram_paint_step(buffer, first + i, &display->spectrogram[0][i * VOXLIME_DECISION_FRAMES],
                               VISIBLE_FRAMES);

    uint32_t *pixels = (void *)display->surface.data;
    const int width = display->surface.width;
    const int graph_height = display->surface.height / 4;
    const int spectrogram_height = display->surface.height - graph_height;
    for (int x = 0; x < width; ++x) {
        const int frame = x * VISIBLE_FRAMES / width;
        for (int y = 0; y < spectrogram_height; ++y)
            pixels[y * width + x] = display->spectrogram[y * VOXLIME_BANDS / spectrogram_height][frame];
        paint_probability(spectrogram_get_step(buffer, first + frame / VOXLIME_DECISION_FRAMES),
                          &pixels[spectrogram_height * width + x], width, graph_height);
    }
}

/// Paints the gain reduction downwards from the top, above a bar that marks the trigger's voice.
static void paint_gain_history(InlineDisplay *display)
{
    uint32_t *pixels = (void *)display->surface.data;
    const int width = display->surface.width, graph_height = display->surface.height - VOICE_BAR_HEIGHT;
    for (int x = 0; x < width; ++x) {
        const GainColumn column = display->gains[x * VISIBLE_STEPS / width];
        const int filled_height = (int)(column.reduction * (float)(graph_height - 2));
        for (int y = 0; y < display->surface.height; ++y) {
            const bool is_bar = y >= graph_height && column.has_voice;
            pixels[y * width + x] = 0xFF000000 | (is_bar              ? VOICE_COLOUR
                                                  : y < filled_height ? GAIN_REDUCTION_COLOUR
                                                                      : PLOT_COLOUR);
        }
    }
}

LV2_Inline_Display_Image_Surface *inline_display_render(InlineDisplay *display, uint32_t width, uint32_t max_height)
{
    width = MIN(width, MAX_WIDTH);
    const uint32_t height = MIN(display->shows_gain ? width / 3 : width * 3 / 4, max_height);
    if (height < MIN_HEIGHT || !resize_surface(&display->surface, (int)width, (int)height))
        return nullptr;
    pthread_mutex_lock(&display->lock);
    (display->shows_gain ? paint_gain_history : paint_spectrogram)(display);
    pthread_mutex_unlock(&display->lock);
    return &display->surface;
}
