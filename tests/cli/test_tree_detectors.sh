# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

# mean_of COLUMN DETECTOR FILE
mean_of() { voxlime detect --detector "$2" "$3" | awk -F, -v column="$1" 'NR > 1 { sum += $column } END { print sum / (NR - 1) }'; }

test_gain_changes_no_decision() {
    make_tone tone.wav 4
    sox -R tone.wav -e float -b 32 loud.wav synth pinknoise mix
    sox loud.wav quiet.wav gain -24
    for detector in tree forest; do
        expect_true "($(mean_of 2 $detector loud.wav) - $(mean_of 2 $detector quiet.wav)) ^ 2 < 1e-4"
    done
}

test_silence_noise_and_hum_are_not_voice() {
    sox -R -n -r 44100 silence.wav trim 0 5
    sox -R -n -r 44100 noise.wav synth 5 pinknoise gain -20
    sox -R -n -r 44100 hum.wav synth 5 sine 50 synth sine mix 150 gain -20
    for detector in tree forest; do
        for sound in silence noise hum; do
            expect_equal "$detector $sound $(mean_of 3 $detector $sound.wav)" "$detector $sound 0"
        done
    done
}

explain() { voxlime explain "$FIXTURES/tone.wav" --at 1.8 "$@" >record; }

prepare() { make_tone tone.wav 4; }

test_temporal_explanations_silence_ten_slots() {
    explain --detector forest --kind temporal
    expect_json '.[0] | .settings.fill == "silence" and .samples == 1024 and .edges_hertz == [0, 11025]
        and (.edges_seconds | map(. * 10 | round)) == [range(13; 24)]' record
}

test_other_kinds_divide_the_mel_frames() {
    explain --detector tree --kind spectral
    expect_json '.[0] | (.weights | length) == 10 and .edges_seconds == [1.3, 2.3]' record
    explain --detector forest --grid 11x30
    expect_json '.[0] | (.weights | length) == 330 and .edges_seconds[:3] == [1.3, 1.35, 1.45]' record
    expect_error '30 bands' explain --detector forest --grid 1x31
}
