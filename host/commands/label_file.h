// SPDX-License-Identifier: GPL-3.0-or-later
// The label file beside an audio file, for the commands that score a detector.
#pragma once

#include <voxlime.h>

typedef enum { LABELS_LOADED, LABELS_ABSENT, LABELS_INVALID } LabelStatus;

/// Loads NAME.lab, NAME.txt or NAME.labels.txt. A detector's unedited output counts as absent, with a warning that
/// starts with `consequence`. Reports its errors, but not a missing file unless `warns_if_absent`.
LabelStatus load_label_file(const char *audio_path, const char *consequence, bool warns_if_absent,
                            VoxlimeLabels *labels);

/// Warns if a label starts after the last decision, as happens when times are not in seconds.
void warn_if_labels_exceed(const char *audio_path, const VoxlimeLabels *labels, double last_time);
