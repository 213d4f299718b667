# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

# get_feature_value COLUMN FILE
get_feature_value() { voxlime features --only "$1" "$2" | tail -n 1 | cut -d, -f2; }

test_a_row_has_the_file_and_62_numbers() {
    make_tone tone.wav 5
    voxlime features tone.wav >out.csv
    expect_equal "$(awk -F, '{ print NF }' out.csv | xargs)" "63 63"
    expect_equal "$(head -n 1 out.csv | cut -d, -f1,2,9,41,63)" file,Melody,Dominants,Danceability,Vocal-Instrumental
    tail -n 1 out.csv | grep -qE '^tone.wav(,-?[0-9.]+(e[-+][0-9]+)?){62}$'
}

test_the_header_names_the_papers_columns() {
    local table=$JAMENDO/../tagging/jamendo-features.csv
    [[ -f $table ]] || skip "no $table"
    make_tone tone.wav 3
    voxlime features tone.wav >out.csv
    expect_equal "$(head -n 1 out.csv | cut -d, -f2-)" "$(head -n 1 "$table" | tr -d '\r' | cut -d, -f2-10,67-)"
}

test_columns_can_be_chosen() {
    make_tone tone.wav 5
    voxlime features --only BPM,Length,mid-level --without 'mid-level' tone.wav >out.csv
    expect_equal "$(head -n 1 out.csv)" file,Length,BPM
    expect_text tone.wav,5, out.csv
    expect_error "'Tempo' is not" voxlime features --only Tempo tone.wav
    expect_error "no columns" voxlime features --chords --only BPM tone.wav
    expect_error "no column is left" voxlime features --only BPM --without signal tone.wav
}

test_extended_columns_are_printed_on_request() {
    make_tone tone.wav 4
    voxlime features --extended --without Majorness tone.wav >out.csv
    expect_equal "$(awk -F, '{ print NF }' out.csv | xargs)" "84 84"
    expect_equal "$(head -n 1 out.csv | cut -d, -f63,64,84)" Vocal-Instrumental,Beat-Regularity-Low,Tuning-Strength
    expect_equal "$(get_feature_value Tuning-Strength tone.wav)" "$(tail -n 1 out.csv | cut -d, -f84)"
}

test_a_pipe_and_another_rate_give_the_same() {
    make_tone tone.flac 5
    sox -R tone.flac -b 24 -r 96000 high.wav
    expect_equal "$(voxlime features - <tone.flac | cut -d, -f2-)" "$(voxlime features tone.flac | cut -d, -f2-)"
    local ratio
    ratio="$(get_feature_value Spectral-Centroid high.wav) / $(get_feature_value Spectral-Centroid tone.flac)"
    expect_true "$ratio > 0.99 && $ratio < 1.01"
}

test_chords_are_listed_with_their_times() {
    sox -R -n -r 44100 g.wav synth 3 pluck G2 pluck G3 pluck B3 pluck D4 remix - gain -6
    sox -R -n -r 44100 c.wav synth 3 pluck C3 pluck C4 pluck D#4 pluck G4 remix - gain -6
    sox g.wav c.wav cadence.wav
    voxlime features --chords cadence.wav >out.csv
    expect_equal "$(cut -d, -f4 out.csv | xargs)" "chord G:maj C:min"
    local change
    change=$(tail -n 1 out.csv | cut -d, -f2)
    expect_true "$change > 2.7 && $change < 3.3"
}

test_silent_or_short_input_gets_an_error_and_no_row() {
    make_tone '=a,b.wav' 4
    make_tone short.wav 1
    sox -n -r 44100 -b 16 silent.wav trim 0 5
    expect_error "short.wav: the audio is too short" voxlime features short.wav
    expect_error "silent.wav: the audio is silent" voxlime features --only Length silent.wav '=a,b.wav'
    expect_equal "$(tail -n +2 stdout)" "\"'=a,b.wav\",4"
}

test_a_song_is_vocal_and_noise_is_not() {
    need_real_songs
    sox -R -n -r 44100 noise.wav synth 10 pinknoise tremolo 2 90 gain -6
    expect_equal "$(get_feature_value Vocal-Instrumental "$(real_song)")" 1
    expect_equal "$(get_feature_value Vocal-Instrumental noise.wav)" 0
}
