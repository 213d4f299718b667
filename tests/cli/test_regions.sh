# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# `voxlime regions` and `detect --columns`.

prepare() {
    # Singing from 2.2 to 9.6 s and from 14.1 s to the end.
    make_clip song.wav 2 16 -r 22050 -c 1
    make_clip intro.wav 0 3 -r 22050 -c 1
}

test_rows_give_each_region() {
    voxlime regions "$FIXTURES"/{intro,song}.wav --merge-gap 1 --min-duration 1 >regions.csv
    expect_equal "$(cut -d , -f 1,4 regions.csv | xargs)" "file,type $FIXTURES/song.wav,singing $FIXTURES/song.wav,singing"
    IFS=, read -r _ start end _ < <(sed -n 2p regions.csv)
    expect_true "$start > 1.9 && $start < 2.5 && $end > 9.2 && $end < 10"
}

test_the_summary_leaves_undefined_cells_empty() {
    cp "$FIXTURES/intro.wav" '=1+1,"a".wav'
    voxlime regions --summary --merge-gap 9 =*.wav "$FIXTURES/song.wav" >summary.csv
    expect_equal "$(head -n 2 summary.csv)" 'file,duration,first_voice,last_voice,voice_share,region_count,longest_region
"'\''=1+1,""a"".wav",3.000,,,0.000,0,'
    IFS=, read -r _ duration first last share count longest < <(tail -n 1 summary.csv)
    expect_equal "$duration $last $count" '16.000 16.000 1'
    expect_true "($longest + $first - 16) ^ 2 < 1e-5 && ($share - $longest / 16) ^ 2 < 1e-5"
}

test_fail_on_voice_sets_the_exit_status() {
    get_status() { voxlime regions --fail-on-voice "$@" >stdout 2>stderr && echo 0 || echo $?; }
    expect_equal "$(get_status "$FIXTURES/intro.wav")" 0
    expect_equal "$(get_status "$FIXTURES")" 3
    expect_equal "$(get_status "$FIXTURES" --min-duration 12)" 0
    expect_equal "$(get_status "$FIXTURES" missing.wav)" 1
    expect_text song.wav stdout
    expect_error '--merge-gap' voxlime regions "$FIXTURES" --merge-gap -1
}

test_detect_prints_the_chosen_columns() {
    voxlime detect "$FIXTURES/intro.wav" >default.csv
    expect_same_output awk -F , '{ print $3 "," $1 }' default.csv \
        --versus voxlime detect "$FIXTURES/intro.wav" --columns voice,time
    voxlime detect "$FIXTURES/intro.wav" --columns time,speech,voice_early --detector tree >tree.csv
    expect_equal "$(head -n 2 tree.csv | xargs)" 'time,speech,voice_early 0.0000,,'
    expect_error 'voice_early' voxlime detect "$FIXTURES/intro.wav" --columns time,pitch
    expect_error 'lists time twice' voxlime detect "$FIXTURES/intro.wav" --columns time,time
}
