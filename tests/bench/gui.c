// SPDX-License-Identifier: GPL-3.0-or-later
// Usage: gui SCALE SERVER_PID < LOG.jsonl
// Plays a log into the detector's window in real time, and prints the share of a core that it and the X server take.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "plugin/gui/window.h"
#include "tests/gui/fixture.h"

constexpr int FRAMES_PER_SECOND = 30;
/// The first part of the log fills the plot, and the next is measured.
constexpr double FILLING_SECONDS = 12;
constexpr int MEASURED_SECONDS = 8;

static double get_clock_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void send_until(GuiFixture *fixture, double seconds)
{
    static char line[VOXLIME_MAX_RECORD_BYTES];
    static VoxlimeRecord record;
    while (record.time < seconds && fgets(line, sizeof line, stdin) &&
           voxlime_record_parse(line, strlen(line), &record, nullptr)) {
        if (record.type == VOXLIME_RECORD_MEL)
            fixture_send(fixture, (Message){.type = MESSAGE_PREVIEW, .text = line});
        fixture_send(fixture, (Message){.type = MESSAGE_RECORD, .text = line});
    }
}

int main(int argc, char **argv)
{
    clockid_t server;
    if (argc != 3 || clock_getcpuclockid((pid_t)strtol(argv[2], nullptr, 10), &server) != 0)
        return EXIT_FAILURE;
    GuiFixture *fixture = fixture_new(&voice_view);
    GuiWindow *window = window_open(fixture->gui, 0, strtod(argv[1], nullptr));
    const struct timespec frame_time = {.tv_nsec = 1'000'000'000 / FRAMES_PER_SECOND};
    send_until(fixture, FILLING_SECONDS);
    for (int frame = 0; window && frame < FRAMES_PER_SECOND; ++frame) {
        nanosleep(&frame_time, nullptr);
        window_update(window);
    }

    const double start = get_clock_seconds(CLOCK_MONOTONIC);
    const double own_start = get_clock_seconds(CLOCK_PROCESS_CPUTIME_ID), server_start = get_clock_seconds(server);
    double elapsed = 0;
    while (window && elapsed < MEASURED_SECONDS) {
        nanosleep(&frame_time, nullptr);
        elapsed = get_clock_seconds(CLOCK_MONOTONIC) - start;
        send_until(fixture, FILLING_SECONDS + elapsed);
        window_update(window);
    }
    if (window)
        printf("window at scale %s: %.1f%% of a core, and the X server %.1f%%\n", argv[1],
               100 * (get_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - own_start) / elapsed,
               100 * (get_clock_seconds(server) - server_start) / elapsed);
    fixture_free(fixture);
    window_close(window);
    return elapsed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
