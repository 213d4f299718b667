// SPDX-License-Identifier: GPL-3.0-or-later
// Scores the gain at the ducker's output against the labels beside each song: duck SONG.wav...
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/engine/fixture.h"

constexpr double STEP_SECONDS = 0.01;
constexpr size_t PADDING_SECONDS = 2;
/// A phrase follows at least this long without voice.
constexpr double MIN_PAUSE_SECONDS = 0.5;

typedef struct {
    size_t step_count, correct_count, phrase_count;
    double reactions[16384];
} Score;

static void score_song(Score *score, const float *gains, const MonoAudio *song, const VoxlimeLabels *labels)
{
    const float half_depth = powf(10, -port_get_info(&duck_ports, PORT_DUCK_DEPTH)->initial / 40);
    const size_t step = (size_t)(STEP_SECONDS * song->rate);
    for (size_t i = 0; i < song->count; i += step) {
        ++score->step_count;
        score->correct_count += (gains[i] < half_depth) == voxlime_labels_have_voice(labels, (double)i / song->rate);
    }
    for (size_t p = 0; p < labels->count && score->phrase_count < sizeof score->reactions / sizeof(double); ++p) {
        const size_t start = (size_t)(labels->voice[p].start * song->rate);
        if (labels->voice[p].start - (p ? labels->voice[p - 1].end : 0) < MIN_PAUSE_SECONDS || start >= song->count)
            continue;
        size_t i = start;
        while (i < song->count && gains[i] >= half_depth)
            ++i;
        score->reactions[score->phrase_count++] = (double)(i - start) / song->rate;
    }
}

typedef struct {
    const MonoAudio *song;
    float *gains;
} DetectorOutput;

static void write_decision(void *user, const VoxlimeRecord *record)
{
    const DetectorOutput *output = user;
    const int64_t half = (int64_t)(VOXLIME_DECISION_SECONDS * output->song->rate / 2) + 1;
    for (int64_t i = record->position - half; record->type == VOXLIME_RECORD_DECISION && i < record->position + half;
         ++i)
        if (i >= 0)
            output->gains[i] = !record->decision.voice;
}

static void render_detector(DetectorOutput output)
{
    VoxlimeModel *model = voxlime_model_builtin(VOXLIME_CNN, nullptr);
    VoxlimeSettings settings = voxlime_default_settings();
    settings.explain_every = 0;
    const VoxlimeListener listener = {.user = &output, .record = write_decision};
    VoxlimeAnalyser *analyser = voxlime_analyser_new(output.song->rate, model, &settings, listener, nullptr);
    voxlime_analyser_begin(analyser, 0);
    voxlime_analyser_feed(analyser, output.song->samples, output.song->count, nullptr);
    voxlime_analyser_finish(analyser, nullptr);
    voxlime_analyser_free(analyser);
    voxlime_model_free(model);
}

/// Ducks a constant signal by the song, and returns the latency.
static size_t render_ducker(const MonoAudio *song, Timing timing, float *gains, size_t padded_count)
{
    EngineFixture *fixture = fixture_new((EngineOptions){.plugin = &plugin_table[PLUGIN_DUCK], .rate = song->rate});
    fixture->ports[PORT_FREEWHEEL] = 1;
    fixture->ports[PORT_DUCK_TIMING] = timing;
    for (size_t i = 0; i < padded_count; ++i)
        gains[i] = 1;
    fixture_run(fixture, gains, song->samples, gains, song->count, 512);
    fixture->ports[PORT_DUCK_KEY] = KEY_SIDECHAIN;
    fixture_run(fixture, gains + song->count, nullptr, gains + song->count, padded_count - song->count, 512);
    const size_t latency = (size_t)fixture->ports[PORT_DUCK_LATENCY];
    fixture_free(fixture);
    return latency;
}

static int compare_doubles(const void *a, const void *b)
{
    const double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static void print_score(const char *name, Score *score)
{
    qsort(score->reactions, score->phrase_count, sizeof(double), compare_doubles);
    size_t early_count = 0;
    while (early_count < score->phrase_count && score->reactions[early_count] == 0)
        ++early_count;
    printf("| %-7s | %.1f%% | %zu | %zu | %.0f | %.0f |\n", name,
           100.0 * (double)score->correct_count / (double)score->step_count, score->phrase_count, early_count,
           1000 * score->reactions[score->phrase_count / 2],
           1000 * score->reactions[(early_count + score->phrase_count) / 2]);
}

int main(int argc, char **argv)
{
    static Score scores[TIMING_COUNT + 1];
    for (int argument = 1; argument < argc; ++argument) {
        char path[4096];
        const char *suffix = strrchr(argv[argument], '.');
        snprintf(path, sizeof path, "%.*s.lab", suffix ? (int)(suffix - argv[argument]) : 0, argv[argument]);
        VoxlimeLabels labels;
        VoxlimeError error;
        if (!voxlime_labels_load(path, &labels, &error)) {
            fprintf(stderr, "duck: %s: %s\n", path, error.message);
            return EXIT_FAILURE;
        }
        const MonoAudio song = read_mono_audio(argv[argument]);
        const size_t padded_count = song.count + PADDING_SECONDS * song.rate;
        float *gains = calloc(padded_count, sizeof *gains);
        if (!gains)
            abort();
        render_detector((DetectorOutput){&song, gains});
        score_song(&scores[TIMING_COUNT], gains, &song, &labels);
        for (Timing timing = 0; timing < TIMING_COUNT; ++timing)
            score_song(&scores[timing], gains + render_ducker(&song, timing, gains, padded_count), &song, &labels);
        free(gains);
        free(song.samples);
        voxlime_labels_release(&labels);
    }
    puts("| | Accuracy | Phrases | Ducked at their start | Median reaction, ms | The same, of the others |\n"
         "|---|---|---|---|---|---|");
    print_score("detect", &scores[TIMING_COUNT]);
    print_score("aligned", &scores[TIMING_ALIGNED]);
    print_score("live", &scores[TIMING_LIVE]);
    return EXIT_SUCCESS;
}
