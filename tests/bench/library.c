// SPDX-License-Identifier: GPL-3.0-or-later
// Usage: library detect|analyse|features|tag FILE
// Streams a file through one part of the C API and does nothing with the results, for tests/bench/command.sh to time.
#include <sndfile.h>
#include <string.h>
#include <voxlime.h>

constexpr sf_count_t BLOCK = 4096;

typedef struct {
    SNDFILE *file;
    SF_INFO info;
    float mono[BLOCK];
} Input;

static size_t read_block(Input *input)
{
    static float interleaved[BLOCK * VOXLIME_MAX_CHANNELS];
    const float *channels[VOXLIME_MAX_CHANNELS];
    for (int channel = 0; channel < input->info.channels; ++channel)
        channels[channel] = interleaved + channel;
    const size_t count = sf_readf_float(input->file, interleaved, BLOCK);
    voxlime_downmix(channels, input->info.channels, input->info.channels, count, input->mono);
    return count;
}

static void ignore([[maybe_unused]] void *user, [[maybe_unused]] const VoxlimeRecord *record)
{
}

static bool analyse(Input *input, bool explain, VoxlimeError *error)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.explain_every *= explain;
    VoxlimeModel *model = voxlime_model_builtin(VOXLIME_CNN, error);
    VoxlimeAnalyser *analyser = model ? voxlime_analyser_new(input->info.samplerate, model, &settings,
                                                             (VoxlimeListener){.record = ignore}, error)
                                      : nullptr;
    bool fine = analyser;
    if (fine)
        voxlime_analyser_begin(analyser, 0);
    for (size_t count = 0; fine && (count = read_block(input));)
        fine = voxlime_analyser_feed(analyser, input->mono, count, error);
    fine = fine && voxlime_analyser_finish(analyser, error);
    voxlime_analyser_free(analyser);
    voxlime_model_free(model);
    return fine;
}

static bool extract(Input *input, VoxlimeFeatureSet requested_features, VoxlimeFeatures *features, VoxlimeError *error)
{
    VoxlimeExtractor *extractor = voxlime_extractor_new(input->info.samplerate, requested_features, error);
    bool fine = extractor;
    for (size_t count = 0; fine && (count = read_block(input));)
        fine = voxlime_extractor_feed(extractor, input->mono, count, error);
    fine = fine && voxlime_extractor_finish(extractor, features, error);
    voxlime_extractor_free(extractor);
    return fine;
}

static bool tag(Input *input, VoxlimeError *error)
{
    static VoxlimeTags tags;
    VoxlimeFeatures features = {};
    VoxlimeTagger *tagger = voxlime_tagger_builtin(error);
    const bool fine = tagger && extract(input, voxlime_tagger_needs(tagger), &features, error) &&
                      voxlime_tag_features(tagger, &features, &tags, error);
    voxlime_tagger_free(tagger);
    return fine;
}

static bool run(const char *job, Input *input, VoxlimeError *error)
{
    if (strcmp(job, "features") == 0)
        return extract(input, VOXLIME_ALL_FEATURES, &(VoxlimeFeatures){}, error);
    return strcmp(job, "tag") == 0 ? tag(input, error) : analyse(input, strcmp(job, "analyse") == 0, error);
}

int main(int count, char **arguments)
{
    static Input input;
    VoxlimeError error = {.message = "usage: library detect|analyse|features|tag FILE"};
    input.file = count == 3 ? sf_open(arguments[2], SFM_READ, &input.info) : nullptr;
    const bool fine = input.file && input.info.channels <= VOXLIME_MAX_CHANNELS && run(arguments[1], &input, &error);
    if (!fine)
        (void)fprintf(stderr, "%s\n", error.message);
    sf_close(input.file);
    return !fine;
}
