// SPDX-License-Identifier: GPL-3.0-or-later
// Write log, with the transport moving as it was seen to in Ardour and Carla.
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "tests/plugin/support/ardour.h"
#include "tests/plugin/support/test_signals.h"

/// Longer than the plugin's ring, so that it must make the host wait.
constexpr size_t SONG_SECONDS = 16;

static Host *create_logging_host(bool freewheeling)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host->ports[PORT_FREEWHEEL] = freewheeling;
    host->ports[PORT_WRITE_LOG] = 1;
    return host;
}

/// The log must be what the atom port gives a plain freewheeling host, as it gives `voxlime analyze`.
static void expect_log_of_song(size_t rank, double seconds, int64_t position)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host_locate(host, position, 1);
    play_song(host, seconds, 4096);
    host_finish(host);
    char *log = read_match("*.jsonl", rank);
    assert_string_equal(log, host->lines[MESSAGE_RECORD]);
    free(log);
    host_free(host);
}

/// A trial run, then a stopped transport.
static void open_project(Host *host, int64_t playhead)
{
    play_silence(host, 0.1, 1024);
    host_reactivate(host);
    host_locate(host, playhead, 0);
    play_silence(host, 0.2, 256);
}

static Ardour open_ardour(ArdourVersion version, Listen listen)
{
    Ardour ardour = {.host = create_logging_host(false), .version = version};
    ardour.host->ports[PORT_LISTEN] = listen;
    play_silence(ardour.host, 0.1, 1024);
    host_reactivate(ardour.host);
    ardour_run(&ardour, nullptr, 4 * ARDOUR_PERIOD);
    return ardour;
}

static void run_song(Ardour *ardour, double seconds)
{
    float *song = make_song(RATE, seconds);
    ardour_run(ardour, song, (size_t)(seconds * RATE));
    free(song);
}

static void export_song(Ardour *ardour, int64_t start, double seconds)
{
    ardour->host->ports[PORT_FREEWHEEL] = 1;
    ardour_stop(ardour, start);
    run_song(ardour, 2); // The pre-roll, which need not be silent.
    ardour_start(ardour);
    run_song(ardour, seconds);
    host_reactivate(ardour->host);
    ardour->host->ports[PORT_FREEWHEEL] = 0;
    ardour_stop(ardour, start);
    run_song(ardour, 0.25);
}

static Summary summarise_log(size_t rank)
{
    char *log = read_match("*.jsonl", rank);
    const Summary summary = summarise_records(log);
    free(log);
    return summary;
}

TEST(an_export_writes_one_complete_log_with_labels_and_markers)
{
    Ardour ardour = open_ardour(ARDOUR_9, LISTEN_OFF);
    export_song(&ardour, 0, 5);
    host_free(ardour.host); // At once, as a command-line export does.
    assert_int_equal(count_files("*"), 3);
    assert_int_equal(count_files("voxlime-*.labels.txt"), 1);
    assert_int_equal(count_files("voxlime-*.markers.mid"), 1);
    expect_log_of_song(0, 5, 0);
}

TEST(logs_keep_input_time_while_listening_in_each_ardour)
{
    float *song = make_song(RATE, 3);
    for (ArdourVersion version = 0; version < ARDOUR_VERSION_COUNT; ++version) {
        Ardour ardour = open_ardour(version, LISTEN_SUPPORTING);
        export_song(&ardour, 0, 3);
        export_song(&ardour, 10 * RATE, 3);
        ardour_bounce(&ardour, 0, song, 3 * RATE);
        ardour_stop(&ardour, 20 * RATE);
        ardour_run(&ardour, nullptr, ARDOUR_PERIOD);
        ardour_start(&ardour);
        run_song(&ardour, 1);
        host_free(ardour.host);
        const size_t first = 4 * version;
        assert_int_equal(count_files("*.jsonl"), first + 4);
        expect_log_of_song(first, 3, 0);
        expect_log_of_song(first + 1, 3, 10 * RATE);
        expect_log_of_song(first + 2, 3, 0);
        assert_int_equal(summarise_log(first + 3).starts[0], 20 * RATE);
    }
    free(song);
}

TEST(a_latency_change_during_playback_starts_a_log_at_the_input_position)
{
    for (ArdourVersion version = 0; version < ARDOUR_VERSION_COUNT; ++version) {
        Ardour ardour = open_ardour(version, LISTEN_OFF);
        ardour_stop(&ardour, 10 * RATE);
        ardour_start(&ardour);
        run_song(&ardour, 1);
        ardour.host->ports[PORT_LISTEN] = LISTEN_REST;
        run_song(&ardour, 1);
        host_finish(ardour.host);
        // The disk reader then skips ahead by the latency, to stay aligned with the playhead.
        const Summary summary = summarise_log(2 * version + 1);
        assert_int_equal(summary.ends[0], ardour.playhead + ardour.route_latency);
        assert_int_equal(summarise_log(2 * version).ends[0], 11 * RATE);
        host_free(ardour.host);
    }
}

TEST(a_stopped_transport_at_a_negative_frame_is_one_pass)
{
    Ardour ardour = open_ardour(ARDOUR_9, LISTEN_REST);
    run_song(&ardour, 8);
    host_finish(ardour.host);
    assert_int_equal(count_files("*.jsonl"), 1);
    assert_in_range(summarise_log(0).counts[VOXLIME_RECORD_DECISION], 62, 64);
    host_free(ardour.host);
}

TEST(another_speed_is_logged_in_timeline_time)
{
    Host *host = create_logging_host(true);
    for (int64_t block = 0; block < 80; ++block) {
        host_locate(host, RATE + block * 1020, 1.02F);
        play_song(host, 1000.0 / RATE, 1000);
    }
    host_free(host);
    assert_int_equal(count_files("*.jsonl"), 1);
    assert_near(summarise_log(0).ends[0], RATE + 80 * 1020, 2);
}

TEST(a_loop_is_logged_once_until_playback_leaves_it)
{
    Host *host = create_logging_host(true);
    for (int turn = 0; turn < 6; ++turn) {
        host_locate(host, RATE, 1);
        play_song(host, turn < 5 ? 0.5 : 2, 512);
    }
    host_free(host);
    assert_int_equal(count_files("*.jsonl"), 2);
    expect_log_of_song(0, 0.5, RATE);
    expect_log_of_song(1, 2, RATE);
}

TEST(idle_silence_is_omitted_until_the_signal_returns)
{
    Host *host = create_logging_host(false);
    host->ports[PORT_EXPLAIN_EVERY] = 0;
    play_song(host, 1, 512);
    play_silence(host, 60, 512);
    play_song(host, 1, 512);
    host_free(host);
    const Summary summary = summarise_log(0);
    assert_int_equal(summary.ends[0], 62 * RATE);
    assert_near((double)summary.counts[VOXLIME_RECORD_DECISION] * VOXLIME_DECISION_SECONDS, 1 + 10 + 1 + 1.25, 0.5);
}

TEST(a_stall_does_not_split_a_log)
{
    Host *host = create_logging_host(false);
    play_song(host, 1, 512);
    sleep_for(2.5);
    play_song(host, 1, 512);
    host_free(host);
    assert_int_equal(count_files("*.jsonl"), 1);
    assert_int_equal(summarise_log(0).ends[0], 2 * RATE);
}

TEST(the_label_names_the_files_and_a_new_threshold_is_recorded)
{
    Host *host = create_logging_host(true);
    host->ports[PORT_EXPLAIN_EVERY] = 0;
    host_set(host, PARAMETER_LABEL, "Lead vox/../é");
    play_song(host, 2, 512);
    host->ports[PORT_THRESHOLD] = 0.75F;
    play_song(host, 2, 512);
    host_free(host);
    assert_int_equal(count_files("voxlime-*-01-Lead_vox____é.*"), 3);
    char *log = read_match("*.jsonl", 0);
    assert_non_null(strstr(log, "\"threshold\":0.75"));
    free(log);
}

TEST(a_bounce_that_is_not_announced_skips_nothing)
{
    Host *host = create_logging_host(false);
    float *song = make_song(RATE, SONG_SECONDS);
    open_project(host, 12345);
    host_locate(host, 0, 1);
    host_play(host, song, nullptr, SONG_SECONDS * RATE, 8192);
    host_locate(host, 12345, 0);
    play_silence(host, 0.2, 256);
    host_finish(host);
    assert_int_equal(count_files("*.jsonl"), 1);
    expect_log_of_song(0, SONG_SECONDS, 0);
    host_free(host);
    free(song);
}

TEST(a_stopped_transport_is_logged_only_for_sound_that_is_meant)
{
    Host *host = create_logging_host(false);
    open_project(host, 0);
    play_silence(host, 10, 256);
    host_finish(host);
    assert_int_equal(count_files("*"), 0);

    host_locate(host, 0, 0); // A host whose transport is not in use.
    play_silence(host, 5, 256);
    play_song(host, 4, 256);
    host_locate(host, 0, 1);
    play_song(host, 1, 256);
    host_locate(host, RATE, 0); // Now it is, so this is only a microphone between takes.
    play_song(host, 4, 256);
    host_free(host);
    assert_int_equal(count_files("*.jsonl"), 2);
    char *log = read_match("*.jsonl", 0);
    const Summary summary = summarise_records(log);
    assert_int_equal(summary.ends[0], 9 * RATE);
    assert_in_range(summary.counts[VOXLIME_RECORD_DECISION], 31, 45);
    free(log);
}

TEST(instances_keep_their_logs_apart_and_overwrite_nothing)
{
    // Whichever of the next seconds the logs are named after, its first two names are taken.
    for (time_t moment = time(nullptr), last = moment + 120; moment < last; ++moment) {
        char name[64];
        strftime(name, sizeof name, "voxlime-%Y-%m-%d-%H%M%S-01.jsonl", localtime(&moment));
        write_file(get_test_path(name), "mine", 4);
        strftime(name, sizeof name, "voxlime-%Y-%m-%d-%H%M%S-02.labels.txt", localtime(&moment));
        write_file(get_test_path(name), "mine", 4);
    }
    Host *hosts[] = {create_logging_host(true), create_logging_host(true)};
    for (int i = 0; i < 2; ++i)
        play_song(hosts[i], 1 + i, 512);
    for (int i = 0; i < 2; ++i) {
        host_finish(hosts[i]);
        char *log = read_match(strrchr(hosts[i]->status[STATUS_LOG_FILE], '/') + 1, 0);
        assert_string_equal(log, hosts[i]->lines[MESSAGE_RECORD]);
        assert_string_equal(hosts[i]->status[STATUS_ERROR], "");
        free(log);
        host_free(hosts[i]);
    }
    assert_int_equal(count_files("*"), 2 * 120 + 2 * 3);
}

static void expect_log_error(Host *host, const char *cause)
{
    play_song(host, 3, 512);
    host_finish(host);
    assert_near(host->ports[PORT_ERROR], cause ? ERROR_LOG : ERROR_NONE, 0);
    assert_non_null(strstr(host->status[STATUS_ERROR], cause ? cause : ""));
    assert_int_equal(summarise_records(host->lines[MESSAGE_RECORD]).counts[VOXLIME_RECORD_DECISION], 24);
    host_clear_lines(host);
}

TEST(a_bad_directory_or_a_full_disk_shows_while_the_analysis_goes_on)
{
    Host *host = create_logging_host(true);
    write_file(get_test_path("file"), "", 0);
    host_set(host, PARAMETER_LOG_DIRECTORY, get_test_path("file"));
    expect_log_error(host, "not a directory");
    host_set(host, PARAMETER_LOG_DIRECTORY, get_test_path("no/such"));
    expect_log_error(host, "no/such: No such file");
    host_set(host, PARAMETER_LOG_DIRECTORY, "relative");
    expect_log_error(host, "No such file"); // Refused, so the directory before it still holds.
    host_set(host, PARAMETER_LOG_DIRECTORY, get_test_path("new"));
    expect_log_error(host, nullptr);
    assert_string_equal(host->status[STATUS_LOG_DIRECTORY], get_test_path("new"));
    assert_int_equal(count_files("new/*"), 3);

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, limit.rlim_max});
    play_song(host, 3, 512);
    host_finish(host);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_non_null(strstr(host->status[STATUS_ERROR], ".jsonl: File too large"));
    assert_int_equal(count_files("new/*"), 4);
    host_clear_lines(host);
    expect_log_error(host, nullptr);
    host_free(host);
}

TEST(a_decimal_comma_locale_changes_nothing)
{
    assert_non_null(setlocale(LC_ALL, "de_DE.UTF-8"));
    assert_string_equal(nl_langinfo(RADIXCHAR), ",");
    Host *host = create_logging_host(true);
    play_song(host, 3, 512);
    host_finish(host);
    host->ports[PORT_THRESHOLD] = 0; // All is voice, so there is a label.
    play_song(host, 3, 512);
    host_free(host);
    setlocale(LC_ALL, "C");
    expect_log_of_song(0, 3, 0);
    char *labels = read_match("*.labels.txt", 1);
    assert_true(strchr(labels, '.') && !strchr(labels, ','));
    free(labels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIRECTORY_TEST(an_export_writes_one_complete_log_with_labels_and_markers),
        DIRECTORY_TEST(logs_keep_input_time_while_listening_in_each_ardour),
        DIRECTORY_TEST(a_latency_change_during_playback_starts_a_log_at_the_input_position),
        DIRECTORY_TEST(a_stopped_transport_at_a_negative_frame_is_one_pass),
        DIRECTORY_TEST(another_speed_is_logged_in_timeline_time),
        DIRECTORY_TEST(a_loop_is_logged_once_until_playback_leaves_it),
        DIRECTORY_TEST(idle_silence_is_omitted_until_the_signal_returns),
        DIRECTORY_TEST(a_stall_does_not_split_a_log),
        DIRECTORY_TEST(the_label_names_the_files_and_a_new_threshold_is_recorded),
        DIRECTORY_TEST(a_bounce_that_is_not_announced_skips_nothing),
        DIRECTORY_TEST(a_stopped_transport_is_logged_only_for_sound_that_is_meant),
        DIRECTORY_TEST(instances_keep_their_logs_apart_and_overwrite_nothing),
        DIRECTORY_TEST(a_bad_directory_or_a_full_disk_shows_while_the_analysis_goes_on),
        DIRECTORY_TEST(a_decimal_comma_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
