// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/vocal_classifier.h"

#include <string.h>

#include "analysis/decision_smoother.h"
#include "analysis/window_stream.h"
#include "base/integers.h"
#include "base/memory.h"
#include "tagging/stft.h"

// The track is divided into slots, and a window is taken at the start of each. When all are full, every other one
// is dropped and the slots double in length, so the network runs no more often for an hour than for a minute.
constexpr int64_t SLOTS = 24;
constexpr int64_t FIRST_SLOT_LENGTH = 2 * FEATURE_RATE;
constexpr int64_t EXCERPT = 7 * FEATURE_RATE / 4; // Enough for one window, and too little for two.

constexpr double MIN_SUNG_SHARE = 0.2;

typedef struct {
    bool audible;
    float log_mel[VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS];
} Slot;

struct VocalClassifier {
    VoxlimeModel *model;
    VoxlimeSession *session;
    float *outputs;
    InputWindowStream *windows;
    int64_t position, slot_length;
    Slot slots[SLOTS];
};

static void keep_window(void *user, const Window *window)
{
    VocalClassifier *classifier = user;
    Slot *slot = &classifier->slots[classifier->position / classifier->slot_length];
    slot->audible = is_decision_audible(window->centre);
    memcpy(slot->log_mel, window->log_mel, sizeof slot->log_mel);
}

VocalClassifier *vocal_classifier_new(VoxlimeError *error)
{
    const VoxlimeSettings settings = voxlime_default_settings();
    VocalClassifier *classifier = nullptr;
    if (!ALLOCATE(classifier, 1, error) || !(classifier->model = voxlime_model_builtin(VOXLIME_CNN, error)) ||
        !(classifier->session = voxlime_session_new(classifier->model, &settings, (VoxlimeCancel){}, error)) ||
        !ALLOCATE(classifier->outputs, classifier->model->descriptor.output_count, error) ||
        !(classifier->windows = window_stream_new(FEATURE_RATE, 1, keep_window, classifier, error))) {
        vocal_classifier_free(classifier);
        return nullptr;
    }
    vocal_classifier_reset(classifier);
    return classifier;
}

void vocal_classifier_free(VocalClassifier *classifier)
{
    if (!classifier)
        return;
    voxlime_session_free(classifier->session);
    free(classifier->outputs);
    voxlime_model_free(classifier->model);
    window_stream_free(classifier->windows);
    free(classifier);
}

void vocal_classifier_reset(VocalClassifier *classifier)
{
    classifier->position = 0;
    classifier->slot_length = FIRST_SLOT_LENGTH;
    for (int64_t i = 0; i < SLOTS; ++i)
        classifier->slots[i].audible = false;
}

static void merge_slots(VocalClassifier *classifier)
{
    for (int64_t i = 1; i < SLOTS; ++i)
        if (2 * i < SLOTS)
            classifier->slots[i] = classifier->slots[2 * i];
        else
            classifier->slots[i].audible = false;
    classifier->slot_length *= 2;
}

void vocal_classifier_feed(VocalClassifier *classifier, const float *samples, size_t count)
{
    for (const float *end = samples + count; samples < end;) {
        if (classifier->position == SLOTS * classifier->slot_length)
            merge_slots(classifier);
        const int64_t offset = classifier->position % classifier->slot_length;
        const int64_t taken = MIN(end - samples, (offset < EXCERPT ? EXCERPT : classifier->slot_length) - offset);
        if (offset == 0)
            window_stream_begin(classifier->windows, -(int64_t)WINDOW_REACH * (FEATURE_RATE / VOXLIME_RATE), 0);
        if (offset < EXCERPT)
            window_stream_feed(classifier->windows, samples, taken);
        samples += taken;
        classifier->position += taken;
    }
}

static bool is_sung(VocalClassifier *classifier, const Slot *slot)
{
    return voxlime_session_set_input(classifier->session, slot->log_mel, nullptr) &&
           voxlime_session_predict(classifier->session, classifier->outputs, nullptr) &&
           classifier->outputs[voxlime_model_find_output(classifier->model, "voice")] >
               voxlime_default_settings().threshold;
}

bool vocal_classifier_finish(VocalClassifier *classifier)
{
    int left = 0;
    for (int64_t i = 0; i < SLOTS; ++i)
        left += classifier->slots[i].audible;
    int missing = (int)(MIN_SUNG_SHARE * left) + 1;
    // It stops once the rest cannot change the verdict. Intros are seldom sung, so they come last.
    for (int64_t i = SLOTS - 1; missing > 0 && missing <= left; --i)
        if (classifier->slots[i].audible) {
            missing -= is_sung(classifier, &classifier->slots[i]);
            --left;
        }
    return missing == 0;
}
