// SPDX-License-Identifier: GPL-3.0-or-later
// The scrolling part of the detector's view: spectrogram, probability, time axis and the overview of 30 seconds.
#pragma once

#include "plugin/gui/history.h"
#include "plugin/gui/paint.h"

typedef struct Gui Gui;

void draw_spectrogram_view(Gui *gui, cairo_t *cr, Box box, History *history);
/// Returns the part of `box` that changes while scrolling.
Box get_scrolling_box(Box box);
