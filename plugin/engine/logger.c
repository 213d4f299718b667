// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/logger.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// The minimum pass duration in seconds before a log file is created.
/// Excludes the single block that Ardour processes after a latency change.
constexpr double MIN_SECONDS = 0.1;
/// For silence. Excludes a host's trial run.
constexpr double MIN_SILENT_SECONDS = 2;
/// For a stopped transport. Excludes the pre-roll of Ardour's export.
constexpr double MIN_STOPPED_SECONDS = 3;

/// A loop's turns differ by up to one block at each end.
constexpr double LOOP_TOLERANCE_SECONDS = 0.25;

/// Records are omitted after this much input under AUDIBLE_LEVEL. While rolling, a pause in a song must fit.
constexpr double MAX_IDLE_SILENCE_SECONDS = 10;
constexpr double MAX_ROLLING_SILENCE_SECONDS = 300;
constexpr float AUDIBLE_LEVEL = 3e-4F; // -70 dBFS, the peak of noise at the detector's silence gate.

static void use_directory(Logger *logger, const char *directory)
{
    snprintf(logger->directory, sizeof logger->directory, "%s", directory);
    publisher_set_status(logger->publisher, STATUS_LOG_DIRECTORY, directory);
}

void logger_init(Logger *logger, EventPublisher *publisher, uint32_t rate)
{
    *logger = (Logger){.publisher = publisher, .rate = rate};
    const char *chosen = getenv("VOXLIME_LOG_DIR"), *home = getenv("HOME");
    if (chosen && *chosen)
        snprintf(logger->default_directory, sizeof logger->default_directory, "%s", chosen);
    else
        snprintf(logger->default_directory, sizeof logger->default_directory, "%s/Voxlime", home && *home ? home : "~");
    use_directory(logger, logger->default_directory);
}

static void clear_pending_text(Logger *logger)
{
    free(logger->pending_text);
    logger->pending_text = nullptr;
    logger->pending_size = 0;
}

/// Closes an open log without its labels and markers.
void logger_release(Logger *logger)
{
    if (logger->files.stream)
        log_files_close(&logger->files, nullptr, nullptr);
    voxlime_regions_release(&logger->regions);
    clear_pending_text(logger);
    logger->state = LOG_NONE;
}

static void abort_log(Logger *logger, const VoxlimeError *error)
{
    const char *subject = logger->state == LOG_OPEN ? logger->files.path : logger->directory;
    publisher_set_error(logger->publisher, ERROR_LOG, subject, error->message);
    logger_release(logger);
}

/// Reports an unusable directory at once, not after the bounce.
static void check_directory(Logger *logger)
{
    VoxlimeError error;
    if (logger->is_enabled && !log_directory_check(logger->directory, &error))
        publisher_set_error(logger->publisher, ERROR_LOG, logger->directory, error.message);
}

bool logger_set_directory(Logger *logger, const char *directory, VoxlimeError *error)
{
    if (*directory && *directory != '/')
        return log_directory_check(directory, error);
    // A directory that is missing now, on a drive that is not mounted, is kept: logs must not go elsewhere unasked.
    use_directory(logger, *directory ? directory : logger->default_directory);
    check_directory(logger);
    return true;
}

void logger_set_label(Logger *logger, const char *label)
{
    snprintf(logger->label, sizeof logger->label, "%s", label);
}

void logger_set_enabled(Logger *logger, bool is_enabled)
{
    if (is_enabled == logger->is_enabled)
        return;
    logger->is_enabled = is_enabled;
    publisher_clear_error(logger->publisher, ERROR_LOG);
    check_directory(logger);
}

void logger_begin_pass(Logger *logger, const Pass *pass)
{
    const bool is_rolling = pass->transport == TRANSPORT_ROLLING;
    const bool has_jumped_back = is_rolling && pass->after_jump && !pass->is_bounce &&
                                 logger->pass.transport == TRANSPORT_ROLLING && !logger->pass.is_bounce;
    logger->is_repetition = has_jumped_back && pass->position < logger->logged_end &&
                            (double)(logger->logged_start - pass->position) <= LOOP_TOLERANCE_SECONDS * logger->rate;
    if (!logger->is_repetition)
        logger->logged_start = logger->logged_end = pass->position;
    logger->has_transport_rolled |= is_rolling;
    // Where the transport is in use, the input between takes is only reverb and open microphones.
    const bool is_between_takes =
        pass->transport == TRANSPORT_STOPPED && logger->has_transport_rolled && !pass->is_freewheeling;
    logger->state = logger->is_enabled && !is_between_takes ? LOG_PENDING : LOG_NONE;
    logger->pass = *pass;
    logger->end_position = logger->audible_end_position = pass->position;
    logger->has_signal = false;
    logger->frame_count = 0;
}

static bool meets_minimum_duration(const Logger *logger)
{
    const double seconds = (double)logger->frame_count / logger->rate;
    // A loop is logged once. A later turn gets a file only if it continues past the loop's end.
    if (logger->is_repetition)
        return (double)(logger->end_position - logger->logged_end) > LOOP_TOLERANCE_SECONDS * logger->rate;
    if (logger->pass.transport == TRANSPORT_STOPPED)
        return seconds >= MIN_STOPPED_SECONDS;
    return seconds >= (logger->has_signal ? MIN_SECONDS : MIN_SILENT_SECONDS);
}

static bool open_file(Logger *logger, VoxlimeError *error)
{
    if (!log_files_open(&logger->files, logger->directory, logger->label, error))
        return false;
    logger->state = LOG_OPEN;
    publisher_clear_error(logger->publisher, ERROR_LOG);
    publisher_set_status(logger->publisher, STATUS_LOG_FILE, logger->files.path);
    const bool written =
        !logger->pending_text || log_files_write(&logger->files, logger->pending_text, logger->pending_size, error);
    clear_pending_text(logger);
    return written;
}

void logger_observe_audio(Logger *logger, const float *mono, size_t count)
{
    if (logger->state == LOG_NONE)
        return;
    size_t audible_count = count;
    while (audible_count > 0 && fabsf(mono[audible_count - 1]) < AUDIBLE_LEVEL)
        --audible_count;
    if (audible_count > 0)
        logger->audible_end_position = logger->end_position + (int64_t)audible_count;
    logger->end_position += (int64_t)count;

    size_t silent_count = 0;
    while (!logger->has_signal && silent_count < count && mono[silent_count] == 0)
        ++silent_count;
    logger->has_signal |= silent_count < count;
    logger->frame_count += logger->pass.transport == TRANSPORT_STOPPED ? count - silent_count : count;
    VoxlimeError error;
    if (logger->state == LOG_PENDING && meets_minimum_duration(logger) && !open_file(logger, &error))
        abort_log(logger, &error);
    if (logger->state == LOG_OPEN)
        logger->logged_end = MAX(logger->logged_end, logger->end_position);
}

static bool append_text(Logger *logger, const char *text, VoxlimeError *error)
{
    const size_t size = strlen(text);
    if (logger->state == LOG_OPEN)
        return log_files_write(&logger->files, text, size, error);
    char *grown = realloc(logger->pending_text, logger->pending_size + size + 1);
    if (!grown)
        return false;
    memcpy(grown + logger->pending_size, text, size + 1);
    logger->pending_text = grown;
    logger->pending_size += size;
    return true;
}

static bool is_idle_silence(const Logger *logger, const VoxlimeRecord *record)
{
    const Pass *pass = &logger->pass;
    if (record->type == VOXLIME_RECORD_HEADER || record->type == VOXLIME_RECORD_END)
        return false;
    if (pass->transport == TRANSPORT_STOPPED && !logger->has_signal)
        return true;
    if (pass->is_freewheeling || pass->is_bounce)
        return false;
    const double limit = pass->transport == TRANSPORT_ROLLING ? MAX_ROLLING_SILENCE_SECONDS : MAX_IDLE_SILENCE_SECONDS;
    return (double)(record->position - logger->audible_end_position) > limit * logger->rate;
}

void logger_add_record(Logger *logger, const VoxlimeRecord *record, const char *line)
{
    if (logger->state == LOG_NONE || is_idle_silence(logger, record))
        return;
    VoxlimeError error = {.message = "out of memory"};
    if (!line || !append_text(logger, line, &error) || !append_text(logger, "\n", &error) ||
        !voxlime_regions_add(&logger->regions, record, &error))
        abort_log(logger, &error);
}

void logger_end_pass(Logger *logger)
{
    VoxlimeError error;
    if (logger->state == LOG_OPEN && !log_files_close(&logger->files, &logger->regions, &error))
        abort_log(logger, &error);
    logger_release(logger);
}
