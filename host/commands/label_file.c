// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/commands/label_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "host/output/result_state.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

/// Sets `*path` to a new string: the first label file beside `audio_path` that exists, or null.
static bool find_label_file(const char *audio_path, char **path)
{
    static const char *const extensions[] = {".lab", ".LAB", ".txt", ".TXT", ".labels.txt", nullptr};
    for (const char *const *extension = extensions; *extension; ++extension) {
        if (!(*path = new_text("%.*s%s", (int)(extension_of(audio_path) - audio_path), audio_path, *extension)))
            return report_error(audio_path, "out of memory");
        if (access(*path, F_OK) == 0)
            return true;
        free(*path);
    }
    *path = nullptr;
    return true;
}

static bool load_labels(const char *path, VoxlimeLabels *labels)
{
    VoxlimeError error;
    if (!voxlime_labels_load(path, labels, &error))
        return report_library_error(path, &error);
    if (labels->label_count == 0)
        report_error(path, "warning: it holds no labels, so the song counts as having no voice");
    return true;
}

LabelStatus load_label_file(const char *audio_path, const char *consequence, bool warns_if_absent,
                            VoxlimeLabels *labels)
{
    char *path = nullptr;
    if (!find_label_file(audio_path, &path))
        return LABELS_INVALID;
    LabelStatus status = LABELS_ABSENT;
    if (path && is_generated_label_file(path))
        report_error(audio_path, "%s: %s is a detector's unedited output; correct it, or rename it to .lab",
                     consequence, path);
    else if (path)
        status = load_labels(path, labels) ? LABELS_LOADED : LABELS_INVALID;
    else if (warns_if_absent)
        report_error(audio_path, "%s: it has no label file (.lab, .txt or .labels.txt)", consequence);
    free(path);
    return status;
}

void warn_if_labels_exceed(const char *audio_path, const VoxlimeLabels *labels, double last_time)
{
    if (labels->last_start > last_time + 1)
        report_error(audio_path, "warning: the audio ends at %.1f s, but a label starts at %.1f; are they in seconds?",
                     last_time, labels->last_start);
}
