# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# `tag --csv`, `--tempo-range`, `--write-tags` and `--html` on several files.

run_ffmpeg() { ffmpeg -nostdin -v error -y "$@"; }

# get_field NAME FILE: the metadata value, as FFmpeg reads it.
get_field() { ffprobe -v error -show_entries format_tags:stream_tags -of default=nw=1 "$2" | sed -n "s/^TAG:$1=//Ip" | sort -u; }

hash_audio_packets() { run_ffmpeg -i "$1" -map 0:a -c copy -f md5 -; }

# get_cell COLUMN FILE: from the last row of a CSV file.
get_cell() { awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; ++i) column[$i] = i } END { print $column[name] }' "$2"; }

# A plucked C# minor triad on every beat at 120 BPM.
prepare() {
    sox -R -n -r 44100 -c 1 -b 16 song.wav synth 0.5 pluck C#3 pluck C#4 pluck E4 pluck G#4 remix - fade 0 0.5 0.3 repeat 11 gain -6
    sox -R song.wav song.flac
}

test_csv_has_a_row_for_each_file_and_agrees_with_the_other_commands() {
    make_clip clip.wav 0 14
    voxlime tag --csv clip.wav >clip.csv
    expect_equal "$(head -n 1 clip.csv)" \
        file,genre,mood,bpm,key,voice_share,genre_confidence,mood_confidence,bpm_confidence,key_confidence
    expect_true "$(get_cell bpm clip.csv) > 119.5 && $(get_cell bpm clip.csv) < 120.5"
    voxlime regions --summary clip.wav >regions.csv
    expect_equal "$(get_cell voice_share clip.csv)" "$(get_cell voice_share regions.csv)"
    expect_true "$(get_cell voice_share clip.csv) > 0.4"
    voxlime tag --json clip.wav >clip.jsonl
    expect_equal "$(get_cell genre clip.csv)" \
        "$(jq -r '.groups[0].tags | map(select(.headline)) | max_by(.probability).name // ""' clip.jsonl)"
    expect_error 'cannot be combined' voxlime tag --csv --json clip.wav
}

test_csv_cells_stay_text_and_are_empty_where_undefined() {
    sox -R -n -r 44100 -b 16 '=a,b.wav' synth 6 pinknoise gain -12
    voxlime tag --csv '=a,b.wav' >noise.csv
    grep -qE "^\"'=a,b.wav\",[a-z]*,[a-z]*,,,0\.[0-9]{3},[0-9.]*,[0-9.]*,,$" noise.csv || fail "$(<noise.csv)"
}

test_tempo_range_chooses_the_octave() {
    voxlime tag "$FIXTURES/song.wav" >plain.txt
    expect_text 'tempo: 120.0 BPM' plain.txt
    expect_text 'key: C# minor' plain.txt
    voxlime tag --tempo-range 50-100 --json "$FIXTURES/song.wav" >slow.jsonl
    expect_json '.[0] | (.bpm | round) == 60 and .key == "C# minor"' slow.jsonl
    expect_error 'takes LOW-HIGH' voxlime tag --tempo-range 120 "$FIXTURES/song.wav"
    expect_error 'HIGH of --tempo-range' voxlime tag --tempo-range 180-90 "$FIXTURES/song.wav"
}

test_html_on_a_directory_is_one_table() {
    mkdir music
    cp "$FIXTURES/song.wav" 'music/<b>.wav'
    cp "$FIXTURES/song.flac" music/
    echo 'my notes' >page.html
    expect_error '--force replaces it' voxlime tag --html page.html music
    voxlime tag --force --html page.html music >/dev/null
    voxlime tag --html page.html music >/dev/null
    expect_equal "$(grep -o 'C# minor' page.html | wc -l)" 2
    expect_text 'music/&#60;b&#62;.wav' page.html
}

test_every_format_gets_the_tags_and_keeps_its_audio_and_other_fields() {
    local name key_field hash
    for name in flac:INITIALKEY ogg:INITIALKEY opus:INITIALKEY wv:INITIALKEY mp3:TKEY aiff:TKEY m4a:initialkey \
        wma:WM.InitialKey; do
        key_field=${name#*:} name=song.${name%:*}
        run_ffmpeg -i "$FIXTURES/song.wav" -b:a 96k -metadata title=Título "$name"
        hash=$(hash_audio_packets "$name")
        voxlime tag --write-tags --csv "$name" >row.csv
        expect_equal "$name $(get_field "$key_field" "$name")" "$name C#m"
        expect_equal "$name $(get_field genre "$name")" "$name $(get_cell genre row.csv)"
        expect_equal "$name $(get_field VOICE_SHARE "$name")" "$name $(get_cell voice_share row.csv)"
        expect_equal "$name $(get_field title "$name")" "$name Título"
        expect_equal "$name $(hash_audio_packets "$name")" "$name $hash"
    done
}

test_wav_gets_an_id3_chunk() {
    cp "$FIXTURES/song.wav" .
    voxlime tag --write-tags song.wav >/dev/null
    expect_equal "$(get_field TKEY song.wav) $(get_field TBPM song.wav)" 'C#m 120'
    expect_same_output sox song.wav -t raw - --versus sox "$FIXTURES/song.wav" -t raw -
}

test_existing_values_are_kept_without_force() {
    run_ffmpeg -i "$FIXTURES/song.wav" -id3v2_version 3 -metadata TBPM=77 -metadata genre=Mine song.mp3
    cp song.mp3 original.mp3
    voxlime tag --csv song.mp3 >/dev/null
    cmp song.mp3 original.mp3
    voxlime tag --write-tags song.mp3 >first.txt
    expect_text 'kept the existing BPM' first.txt
    expect_equal "$(get_field TBPM song.mp3) $(get_field genre song.mp3) $(get_field TKEY song.mp3)" '77 Mine C#m'
    cmp -n 4 song.mp3 original.mp3 # Still ID3v2.3.
    local inode
    inode=$(stat -c %i song.mp3)
    voxlime tag --write-tags song.mp3 >/dev/null
    expect_equal "$(stat -c %i song.mp3)" "$inode"
    voxlime tag --write-tags --force song.mp3 >/dev/null
    expect_equal "$(get_field TBPM song.mp3)" 120
}

test_permissions_and_links_are_respected() {
    cp "$FIXTURES/song.flac" .
    chmod 444 song.flac
    expect_error 'read-only' voxlime tag --write-tags --force song.flac
    chmod 640 song.flac
    ln song.flac hard.flac
    expect_error 'hard links' voxlime tag --write-tags song.flac
    cmp song.flac "$FIXTURES/song.flac"
    rm hard.flac
    ln -s song.flac link.flac
    voxlime tag --write-tags link.flac >/dev/null
    expect_equal "$(readlink link.flac) $(stat -c %a song.flac) $(get_field BPM song.flac)" 'song.flac 640 120'
}

test_a_file_that_cannot_be_tagged_is_unchanged_and_keeps_its_row() {
    sox -R "$FIXTURES/song.wav" song.au
    cp song.au original.au
    expect_error 'does not support' voxlime tag --write-tags --csv song.au
    expect_equal "$(get_cell key stdout)" 'C# minor'
    cmp song.au original.au
    cp "$FIXTURES/song.flac" misnamed.mp3
    expect_error 'does not support' voxlime tag --write-tags misnamed.mp3
    expect_error 'standard input' voxlime tag --write-tags - <song.au
    # The header has no length, so TagLib does not find the audio.
    run_ffmpeg -i "$FIXTURES/song.wav" -f wav - | tee original.wav >unfinished.wav
    expect_error 'the tags were not written' voxlime tag --write-tags unfinished.wav
    cmp unfinished.wav original.wav
}

test_a_full_disk_leaves_the_file_unchanged() {
    mkdir music
    # Exactly 400 blocks of 1024 bytes: one limit stops the copy, and the other stops TagLib.
    sox -R "$FIXTURES/song.wav" original.wav trim 0 "$(((400 * 1024 - 44) / 2))s"
    cp original.wav music/song.wav
    tag_with_size_limit() (ulimit -f "$1" && voxlime tag --write-tags music/song.wav)
    for blocks in 100 400; do
        expect_error 'File too large' tag_with_size_limit $blocks
        cmp music/song.wav original.wav
        expect_equal "$(ls -A music)" song.wav
    done
}

test_sigkill_leaves_the_file_unchanged() {
    mkdir music
    sox -R "$FIXTURES/song.wav" -c 2 original.flac repeat 9
    # An attempt counts if the process is stopped while its unnamed copy is open.
    for _ in {1..10}; do
        cp original.flac music/song.flac
        "$VOXLIME" tag --write-tags --threads 1 music/song.flac >/dev/null &
        has_copy() { [[ $(find "/proc/$!/fd" -lname "$(pwd -P)/music/#*" 2>/dev/null) ]]; }
        until has_copy || ! kill -0 $! 2>/dev/null; do :; done
        if kill -STOP $! 2>/dev/null && has_copy; then
            kill -KILL $!
            wait $! || true
            cmp music/song.flac original.flac
            expect_equal "$(ls -A music)" song.flac
            voxlime tag --write-tags music/song.flac >/dev/null
            expect_equal "$(get_field BPM music/song.flac)" 120
            return
        fi
        kill -CONT $! 2>/dev/null || true
        wait $!
    done
    fail 'the process never had an unnamed copy open'
}
