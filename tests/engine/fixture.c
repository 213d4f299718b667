// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/engine/fixture.h"

#include <sndfile.h>
#include <stdlib.h>
#include <sys/param.h>

EngineFixture *fixture_new(EngineOptions options)
{
    EngineFixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture || !(fixture->engine = engine_new(&options)))
        abort();
    for (uint32_t port = 0; port < options.plugin->ports->port_count; ++port) {
        fixture->ports[port] = port_get_info(options.plugin->ports, port)->initial;
        fixture->buffers.controls[port] = &fixture->ports[port];
    }
    engine_activate(fixture->engine);
    return fixture;
}

void fixture_free(EngineFixture *fixture)
{
    engine_deactivate(fixture->engine);
    engine_free(fixture->engine);
    free(fixture);
}

void fixture_run(EngineFixture *fixture, const float *input, const float *sidechain, float *output, size_t frame_count,
                 uint32_t block_size)
{
    PortBuffers *buffers = &fixture->buffers;
    for (size_t done = 0; done < frame_count; done += block_size) {
        buffers->inputs[0] = buffers->inputs[1] = input ? input + done : nullptr;
        buffers->sidechain[0] = buffers->sidechain[1] = sidechain ? sidechain + done : nullptr;
        buffers->outputs[0] = output ? output + done : nullptr;
        engine_begin_block(fixture->engine, buffers, (uint32_t)MIN(frame_count - done, block_size));
        if (fixture->message)
            engine_handle_message(fixture->engine, 0, fixture->message);
        fixture->message = nullptr;
        engine_end_block(fixture->engine);
    }
}

void fixture_send(EngineFixture *fixture, Message message)
{
    engine_begin_block(fixture->engine, &fixture->buffers, 0);
    engine_handle_message(fixture->engine, 0, &message);
    engine_end_block(fixture->engine);
}

MonoAudio read_mono_audio(const char *path)
{
    SF_INFO info = {};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    float *samples = file ? malloc((size_t)info.frames * info.channels * sizeof *samples) : nullptr;
    if (!samples)
        abort();
    const size_t count = (size_t)sf_readf_float(file, samples, info.frames);
    if (count != (size_t)info.frames) // A partial read would go unnoticed in every figure.
        abort();
    sf_close(file);
    for (size_t i = 0; i < count; ++i)
        samples[i] = samples[i * info.channels];
    return (MonoAudio){samples, count, (uint32_t)info.samplerate};
}
