# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2317

test_rows_cover_the_file_to_both_ends() {
    make_clip clip.wav 3 4
    voxlime detect clip.wav >got.csv
    expect_equal "$(head -n 1 got.csv)" time,probability,voice
    expect_equal "$(grep -cE '^[0-9.]+,[01]\.[0-9]+,[01]$' got.csv)" 32
    expect_equal "$(sed -n '2p; $p' got.csv | cut -d , -f 1 | xargs)" '0.0000 3.9857'
    make_tone blip.wav 1s
    expect_equal "$(voxlime detect blip.wav | wc -l)" 2
}

test_the_threshold_moves_only_the_flag() {
    make_clip clip.wav 5 3
    voxlime detect clip.wav --threshold 0 >low.csv
    voxlime detect clip.wav --threshold 1 >high.csv
    expect_close low.csv high.csv 0
    expect_true "$(grep -c ',1$' low.csv) > 20 && $(grep -c ',1$' high.csv) == 0"
}

test_threads_do_not_change_the_result() {
    make_clip clip.wav 0 21 -r 44100
    sox clip.wav clip.ogg
    sox clip.wav clip.flac repeat 1
    lame --quiet -V 4 clip.wav clip.mp3
    head -c $(($(stat -c %s clip.flac) / 3)) clip.flac >cut.flac
    for file in clip.{wav,ogg,mp3} cut.flac "$ROOT/demo/clip.opus"; do
        voxlime detect "$file" --threads 1 >one.csv
        voxlime detect "$file" --threads 4 >four.csv
        expect_close one.csv four.csv 1e-6
        expect_same_output cut -d , -f 3 one.csv --versus cut -d , -f 3 four.csv
    done
}

test_real_songs_are_read_whole_and_heard() {
    need_real_songs
    local song length
    for number in 1 2 3; do
        song=$(real_song $number)
        voxlime detect "$song" >got.csv 2>stderr
        expect_equal "$(<stderr)" ''
        length=$(awk 'NF { end = $2 } END { print end }' "${song%opus}lab")
        expect_true "$(tail -n 1 got.csv | cut -d , -f 1) > $length - 1"
        awk -F '[ ,\t\r]+' 'NR == FNR { end[NR] = $2; sung[NR] = $3 == "sing"; next }
            FNR > 1 { for (i = 1; i in end && end[i] < $1; i++); print $3 == sung[i] }' "${song%opus}lab" got.csv
    done >hits
    expect_true "$(grep -c 1 hits) / $(wc -l <hits) > 0.85"
}

test_a_failed_write_is_an_error() {
    make_tone tone.wav 1
    to_full_disk() { voxlime "$@" >/dev/full; }
    expect_error 'standard output: No space left' to_full_disk detect tone.wav
    expect_error 'standard output: No space left' to_full_disk explain tone.wav --at 0
    expect_error 'standard output: No space left' to_full_disk --help
}

test_mistakes_in_the_arguments() {
    expect_error 'no command given' voxlime
    expect_error "unknown command 'listen'" voxlime listen
    expect_error 'no input given' voxlime detect
    expect_error 'takes one input' voxlime detect a.wav b.wav
    expect_error "--detector takes cnn, forest or tree, not 'svm'" voxlime detect a.wav --detector svm
    expect_error "not 'nan'" voxlime detect a.wav --threshold nan
    expect_error "not '2x'" voxlime detect a.wav --threads 2x
    [[ $(voxlime --version) =~ ^voxlime\ [0-9]+\.[0-9]+ ]]
}
