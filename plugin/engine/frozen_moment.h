// SPDX-License-Identifier: GPL-3.0-or-later
// Explains and plays a past decision from the audio history, without disturbing the current pass.
#pragma once

#include "plugin/engine/audio_history.h"
#include "plugin/engine/detector.h"
#include "plugin/engine/monitor.h"

/// Sends a MESSAGE_MOMENT with the explanation of the decision nearest to `position`, under the detector's settings.
void explain_frozen_moment(const Detector *detector, const AudioHistory *history, int64_t position);
/// Queues that decision's window for playback: all of it, or the part that `listen` selects.
void play_frozen_moment(const Detector *detector, const AudioHistory *history, int64_t position, Monitor *monitor,
                        Listen listen);
