// SPDX-License-Identifier: GPL-3.0-or-later
// What an instance costs while it plays a song in real time: plugin SONG [ROW].
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugin/engine/system.h"
#include "tests/plugin/support/host.h"

constexpr uint32_t SONG_RATE = 48000;
constexpr uint32_t SONG_FRAMES = 16 * SONG_RATE;
constexpr uint32_t BLOCK = 64;

typedef struct {
    const char *name, *uri;
    uint32_t rate;
    double warm_up, seconds;
    VoxlimeDetector detector;
    VoxlimeKind kind;
    Listen listen;
    Timing timing;
    const char *grid;
} Row;

#define VOICE_ROW(name, detector, kind) {name, VOXLIME_STEREO_URI, 48000, 2, 6, detector, kind, .listen = LISTEN_OFF}

static const Row rows[] = {
    {"defaults", VOXLIME_STEREO_URI, 48000, 2, 16, VOXLIME_CNN, VOXLIME_TIME_FREQUENCY, .listen = LISTEN_OFF},
    {"detailed", VOXLIME_STEREO_URI, 48000, 2, 10, .grid = "12x9"},
    VOICE_ROW("cnn temporal", VOXLIME_CNN, VOXLIME_TEMPORAL),
    VOICE_ROW("cnn spectral", VOXLIME_CNN, VOXLIME_SPECTRAL),
    VOICE_ROW("forest time-frequency", VOXLIME_FOREST, VOXLIME_TIME_FREQUENCY),
    VOICE_ROW("forest temporal", VOXLIME_FOREST, VOXLIME_TEMPORAL),
    VOICE_ROW("forest spectral", VOXLIME_FOREST, VOXLIME_SPECTRAL),
    VOICE_ROW("tree time-frequency", VOXLIME_TREE, VOXLIME_TIME_FREQUENCY),
    VOICE_ROW("tree temporal", VOXLIME_TREE, VOXLIME_TEMPORAL),
    VOICE_ROW("tree spectral", VOXLIME_TREE, VOXLIME_SPECTRAL),
    {"listening", VOXLIME_STEREO_URI, 48000, 3, 6, VOXLIME_CNN, VOXLIME_TIME_FREQUENCY, .listen = LISTEN_SUPPORTING},
    {"192 kHz", VOXLIME_STEREO_URI, 192000, 2, 14, VOXLIME_CNN, VOXLIME_TIME_FREQUENCY, .listen = LISTEN_OFF},
    {"384 kHz", VOXLIME_STEREO_URI, 384000, 2, 14, VOXLIME_CNN, VOXLIME_TIME_FREQUENCY, .listen = LISTEN_OFF},
    {.name = "duck aligned", .uri = VOXLIME_DUCK_URI, .rate = 48000, .warm_up = 2, .seconds = 10},
    {"duck live", VOXLIME_DUCK_URI, 48000, 2, 10, .timing = TIMING_LIVE},
    {.name = "tags", .uri = VOXLIME_TAGS_URI, .rate = 48000, .warm_up = 27.5, .seconds = 10},
};

static float song[SONG_FRAMES];

static bool read_song(const char *path)
{
    SF_INFO info = {};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    const bool read = file && info.channels == 1 && sf_readf_float(file, song, SONG_FRAMES) == SONG_FRAMES;
    sf_close(file);
    return read;
}

static double get_cpu_seconds(clockid_t clock)
{
    struct timespec used;
    clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static double get_other_threads_seconds(void)
{
    return get_cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - get_cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
}

static double get_peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/// Keeps each block's time in `times`, unless that is null.
static void play_blocks(Host *host, size_t first, size_t count, double *times)
{
    const double start = get_monotonic_seconds();
    for (size_t i = 0; i < count; ++i) {
        float in[BLOCK], out[BLOCK];
        for (size_t j = 0; j < BLOCK; ++j)
            in[j] = song[((first + i) * BLOCK + j) * SONG_RATE / host->rate % SONG_FRAMES];
        sleep_for(start + (double)i * BLOCK / host->rate - get_monotonic_seconds());
        host_run(host, (float *[]){in, in}, (float *[]){out, out}, BLOCK);
        host_clear_lines(host);
        if (times)
            times[i] = host->run_seconds;
    }
}

static void measure_row(const Row *row)
{
    const size_t warm_up = (size_t)(row->warm_up * row->rate / BLOCK);
    const size_t count = (size_t)(row->seconds * row->rate / BLOCK);
    double *times = calloc(count, sizeof *times);
    if (!times)
        abort();
    lilv_plugin_get_num_ports(find_plugin(row->uri));
    const double megabytes = get_peak_megabytes();
    Host *host = host_new(row->uri, row->rate);
    if (host->table == &voice_ports) {
        host->ports[PORT_DETECTOR] = row->detector;
        host->ports[PORT_KIND] = row->kind;
        host->ports[PORT_LISTEN] = row->listen;
        host_connect_midi(host);
        VoxlimeSettings settings = voxlime_default_settings();
        if (row->grid && voxlime_grid_parse(row->grid, &settings.grid, nullptr)) {
            voxlime_settings_scale(&settings);
            host->ports[PORT_SAMPLES] = (float)settings.samples;
            host->ports[PORT_TOP] = (float)settings.top;
            host_set(host, PARAMETER_GRID, row->grid);
        }
    } else if (host->table == &duck_ports) {
        host->ports[PORT_DUCK_TIMING] = row->timing;
    }
    play_blocks(host, 0, warm_up, nullptr);
    double used = -get_other_threads_seconds();
    play_blocks(host, warm_up, count, times);
    used += get_other_threads_seconds();
    for (size_t i = 0; i < count; ++i)
        used += times[i];
    qsort(times, count, sizeof *times, compare_doubles);
    printf("| %-21s | %5.1f%% | %5.1f | %6.1f | %4.0f | %4.2f | %3.0f |\n", row->name, 100 * used / row->seconds,
           1e6 * times[count / 2], 1e6 * times[count * 999 / 1000], get_peak_megabytes() - megabytes,
           (double)host->ports[PORT_LAG], host->table == &voice_ports ? (double)host->ports[PORT_SKIPPED] : 0);
    host_free(host);
    free(times);
}

int main(int argc, char **argv)
{
    if (argc < 2 || !read_song(argv[1])) {
        fputs("plugin: needs a mono song at 48 kHz, of 16 s or more\n", stderr);
        return EXIT_FAILURE;
    }
    puts(
        "| Live, 64 frames a block | Share of a core | run() median, µs | 99.9th percentile | MB | Lag, s | Skipped |\n"
        "|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; ++i) {
        if (argc > 2 && !strstr(rows[i].name, argv[2]))
            continue;
        fflush(stdout);
        if (fork() == 0) { // A process for each, so that the peak memory is that row's.
            measure_row(&rows[i]);
            return EXIT_SUCCESS;
        }
        int status = 0;
        if (wait(&status) < 0 || status != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
