// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/detector.h"

void detector_init(Detector *detector, EventPublisher *publisher, VoxlimeListener listener, uint32_t hold_decisions)
{
    *detector = (Detector){.publisher = publisher,
                           .listener = listener,
                           .trigger = {.queues = publisher->queues, .hold_decisions = hold_decisions}};
}

void detector_release(Detector *detector)
{
    voxlime_analyser_free(detector->analyser);
    voxlime_model_free(detector->model);
}

bool detector_configure(Detector *detector, VoxlimeModel *model, const VoxlimeSettings *settings, VoxlimeError *error)
{
    if (!model)
        return false;
    const uint32_t rate = detector->publisher->queues->rate;
    const bool accepted =
        detector->analyser
            ? voxlime_analyser_configure(detector->analyser, model, settings, error)
            : (detector->analyser = voxlime_analyser_new(rate, model, settings, detector->listener, error)) != nullptr;
    if (model != detector->model)
        voxlime_model_free(accepted ? detector->model : model);
    if (!accepted)
        return false;
    detector->model = model;
    detector->settings = *settings;
    detector->trigger.threshold = settings->threshold;
    publisher_set_status(detector->publisher, STATUS_MODEL_NAME, voxlime_model_identity(model)->name);
    publisher_clear_error(detector->publisher, ERROR_SETTINGS);
    return true;
}

void detector_begin(Detector *detector, const Pass *pass)
{
    detector->is_in_pass = detector->analyser != nullptr;
    if (detector->is_in_pass)
        trigger_source_begin(&detector->trigger, detector->analyser, pass);
}

void detector_feed(Detector *detector, const float *mono, size_t count)
{
    VoxlimeError error;
    if (detector->is_in_pass && !trigger_source_feed(&detector->trigger, detector->analyser, mono, count, &error))
        publisher_set_error(detector->publisher, ERROR_ANALYSIS, nullptr, error.message);
}

void detector_finish(Detector *detector)
{
    VoxlimeError error;
    if (detector->is_in_pass && !trigger_source_finish(&detector->trigger, detector->analyser, &error))
        publisher_set_error(detector->publisher, ERROR_ANALYSIS, nullptr, error.message);
    detector->is_in_pass = false;
}
