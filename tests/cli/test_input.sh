# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Formats, pipes and damaged files.

prepare() {
    make_clip clip.wav 2 5 -r 44100 -c 2
    voxlime detect clip.wav >clip.csv
    for format in rf64 w64 aiff caf flac; do sndfile-convert clip.wav "clip.$format"; done
    sox -R clip.wav -C 8 clip.ogg
    lame --quiet -V 0 clip.wav clip.mp3
    sox -R clip.wav -r 48000 48k.wav
    sndfile-convert -opus 48k.wav clip.opus
    run_ffmpeg -i clip.wav -b:a 256k clip.m4a -b:a 256k clip.aac -b:a 256k clip.mp2 clip.wma clip.webm \
        -c:a alac alac.m4a -c:a flac clip.oga -ar 22050 -ac 1 mono.mp3 -ar 22050 -ac 1 mono.ogg \
        -b:a 128k -write_xing 0 -id3v2_version 0 bare.mp3
    run_ffmpeg -f lavfi -i color=s=16x16:r=1:d=5 -i clip.wav -c:v mpeg4 -c:a flac video.mkv
    make_clip long.wav 2 21 -r 22050 -c 2
    run_ffmpeg -i long.wav long.flac long.mp3 long.ogg long.opus long.m4a
}

run_ffmpeg() { ffmpeg -nostdin -v error "$@"; }

# expect_duration FILE SECONDS: it is read for that long, within the delay of an encoder. Leaves stderr.
expect_duration() {
    local duration
    duration=$(voxlime regions --summary "$1" 2>stderr | tail -n 1 | cut -d , -f 2)
    expect_true "$duration > $2 - 0.06 && $duration < $2 + 0.12"
}

# overwrite_bytes FILE OFFSET: writes standard input there.
overwrite_bytes() { dd of="$1" bs=4096 oflag=seek_bytes seek="$2" conv=notrunc status=none; }

# expect_quiet_and_close FILE TOLERANCE
expect_quiet_and_close() {
    voxlime detect "$1" >actual.csv 2>stderr
    expect_equal "$(<stderr)" ''
    expect_close actual.csv "$FIXTURES/clip.csv" "$2"
}

test_lossless_formats_give_the_same_result() {
    for format in rf64 w64 aiff caf flac; do expect_quiet_and_close "$FIXTURES/clip.$format" 0; done
    sox "$FIXTURES/clip.wav" -b 24 'Ünï côdé & space.wav'
    sndfile-convert -endian=big "$FIXTURES/clip.wav" big-endian.wav
    sox "$FIXTURES/clip.wav" -b 64 -e float double.wav
    for file in ./*.wav; do expect_quiet_and_close "$file" 0; done
}

test_lossy_formats_and_other_rates_give_nearly_the_same() {
    sox -R "$FIXTURES/clip.wav" -r 96000 96k.wav
    for file in "$FIXTURES"/clip.{ogg,opus,mp3} 96k.wav; do expect_quiet_and_close "$file" 0.04; done
}

test_other_containers_and_codecs_are_read() {
    for file in "$FIXTURES"/{alac.m4a,clip.oga,video.mkv}; do expect_quiet_and_close "$file" 0; done
    for file in "$FIXTURES"/clip.{m4a,aac,mp2,wma,webm}; do
        expect_duration "$file" 5
        expect_equal "$(<stderr)" ''
    done
}

test_concatenated_files_are_read_in_full() {
    for names in clip.{wav,flac,opus,m4a,webm,aac}' ' 'clip.mp3 mono.mp3' 'mono.ogg clip.opus'; do
        read -r first second <<<"$names"
        cat "$FIXTURES/$first" "$FIXTURES/${second:-$first}" >"joined.$first"
        expect_duration "joined.$first" 10
        expect_equal "$(<stderr)" ''
    done
}

test_junk_before_an_mp3_on_a_pipe_is_skipped() {
    expect_same_output voxlime detect "$FIXTURES/bare.mp3" --versus voxlime detect - < <(seq 900 && cat "$FIXTURES/bare.mp3")
}

test_a_wav_file_is_read_past_a_placeholder_size() {
    # The header that SoX writes to a pipe, then 4 GiB of silence as a hole, then the clip.
    sox -V1 -t s16 -r 44100 -c 2 <(:) -t wav - | cat >huge.wav
    truncate -s $((44 + 24354 * 44100 * 4)) huge.wav
    sox "$FIXTURES/clip.wav" -t s16 - >>huge.wav
    expect_equal "$(voxlime explain huge.wav --at 24357.6 | jq .probability)" \
        "$(voxlime explain <(sox "$FIXTURES/clip.wav" -t wav - pad 9 0) --at 12.6 | jq .probability)"
}

test_damage_is_reported_and_keeps_the_timeline() {
    for name in bare.mp3 clip.{aac,flac,ogg,opus,m4a,webm}; do
        cp "$FIXTURES/$name" .
        seq 777 | overwrite_bytes "$name" $(($(stat -c %s "$name") * 4 / 10))
        expect_duration "$name" 5
        expect_text "$name: warning: it is damaged at " stderr
        expect_equal "$(wc -l <stderr)" 1
    done
    voxlime analyze clip.flac --explain-every 0 >/dev/null 2>&1
    expect_json '.[-1] | .truncated == false and (.damaged | length == 1 and .[0][0] > 1.5 and .[0][1] < 3)' clip.jsonl
    voxlime report clip.jsonl -o again.html >/dev/null 2>stderr
    expect_equal "$(<stderr)" ''
    expect_equal "$(voxlime detect clip.flac 2>/dev/null | tail -n 5)" "$(tail -n 5 "$FIXTURES/clip.csv")"
}

test_explain_and_threads_agree_with_a_sequential_read() {
    run_ffmpeg -ss 3 -i "$FIXTURES/long.flac" -c copy cut.flac
    cp "$FIXTURES/long.mp3" damaged.mp3
    head -c 3000 /dev/zero | overwrite_bytes damaged.mp3 30000
    for file in "$FIXTURES"/long.{wav,flac,mp3,ogg,opus,m4a} cut.flac damaged.mp3; do
        voxlime detect "$file" --threads 1 >sequential.csv 2>stderr
        [[ $file == damaged.mp3 ]] || expect_equal "$(<stderr)" ''
        voxlime explain "$file" --at 14.4 --samples 32 >moment.json 2>stderr
        expect_json ".[0].probability == $(grep ^14.4000 sequential.csv | cut -d , -f 2)" moment.json
    done
    expect_same_output cat sequential.csv --versus voxlime detect damaged.mp3 --threads 2 2>stderr
}

test_channel_layouts_give_the_same_result() {
    sox -R "$FIXTURES/clip.wav" mono.wav remix 1
    sox -R "$FIXTURES/clip.wav" right.wav remix 0 1
    sox -R "$FIXTURES/clip.wav" surround.wav remix 0 0 1 0 0 0
    for file in ./*.wav; do expect_quiet_and_close "$file" 0.01; done
}

test_pipes_give_what_files_give() {
    for file in "$FIXTURES"/clip.{wav,caf,flac,opus,mp3}; do
        expect_same_output voxlime detect "$file" --versus voxlime detect - < <(cat "$file")
    done
    # Written without knowing the length.
    for format in aiff w64; do run_ffmpeg -i "$FIXTURES/clip.wav" -f $format - | expect_quiet_and_close - 0; done
    sox "$FIXTURES/clip.wav" -t s16 - | sox -V1 -t s16 -r 44100 -c 2 - -t wav - | expect_quiet_and_close - 0
}

test_an_mp3_that_states_no_length_is_read_to_its_end() {
    # It starts loud, so an estimate from its first frame is far too short.
    sox -R "$FIXTURES/clip.wav" padded.wav pad 0 20
    lame --quiet -t -V 4 padded.wav padded.mp3
    voxlime detect padded.mp3 2>stderr >actual.csv
    expect_equal "$(<stderr)" ''
    expect_true "$(tail -n 1 actual.csv | cut -d , -f 1) > 24.8"
}

test_a_header_that_was_never_finished() {
    cp "$FIXTURES/clip.wav" crashed.wav
    for offset in 4 40; do dd if=/dev/zero of=crashed.wav bs=1 seek=$offset count=4 conv=notrunc status=none; done
    cp crashed.wav before.wav
    expect_quiet_and_close crashed.wav 0
    cmp crashed.wav before.wav
    # The size that a recorder wrote some time before it crashed.
    printf '\0\0\1\0' | overwrite_bytes crashed.wav 40
    expect_quiet_and_close crashed.wav 0
}

test_truncated_files_are_read_as_far_as_they_go() {
    for format in wav rf64 w64 aiff caf flac ogg opus mp3; do
        head -c $(($(stat -c %s "$FIXTURES/clip.$format") * 7 / 10)) "$FIXTURES/clip.$format" >"cut.$format"
        voxlime detect "cut.$format" >actual.csv 2>stderr
        expect_text "cut.$format: warning: it is truncated" stderr
        expect_equal "$(wc -l <stderr)" 1
        expect_true "$(wc -l <actual.csv) > 15 && $(wc -l <actual.csv) < 35"
    done
}

test_non_finite_samples_count_as_silence() {
    sox "$FIXTURES/clip.wav" -b 32 -e float zeros.wav
    cp zeros.wav nans.wav
    head -c 8000 /dev/zero | dd of=zeros.wav bs=1 seek=400058 conv=notrunc status=none
    head -c 8000 /dev/zero | tr '\0' '\377' | dd of=nans.wav bs=1 seek=400058 conv=notrunc status=none
    expect_same_output voxlime detect zeros.wav --versus voxlime detect nans.wav
}

test_bad_files_are_named_with_the_cause() {
    touch empty.wav
    seq 5000 | tee text.mp3 >text.wav
    head -c 44 "$FIXTURES/clip.wav" >header.wav
    expect_error 'missing.wav: No such file' voxlime detect missing.wav
    expect_error 'empty.wav: it is empty' voxlime detect empty.wav
    expect_error 'text.wav: not readable as audio' voxlime detect text.wav
    expect_error 'text.mp3: not readable as audio' voxlime explain text.mp3 --at 1
    expect_error 'header.wav: it holds no audio' voxlime detect header.wav
    expect_error '.: it is a directory' voxlime detect .
    expect_error 'standard input: it is empty' voxlime detect -
    expect_error 'two?lines: No such file' voxlime detect $'two\nlines'
    expect_error 'standard input: not readable' voxlime detect - < <(yes)
    expect_equal "$(<stdout)" ''
}

test_playlists_are_refused() {
    cp "$FIXTURES/clip.mp3" .
    printf 'ffconcat version 1.0\nfile clip.mp3\n' >concat.wav
    printf '#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\nclip.mp3\n#EXT-X-ENDLIST\n' >playlist.m3u8
    for file in concat.wav playlist.m3u8; do expect_error 'refers to other files' voxlime detect "$file"; done
    # A name is a path, never a protocol.
    cp "$FIXTURES/clip.wav" concat:clip.mp3
    expect_quiet_and_close concat:clip.mp3 0
}

test_a_directory_scan_lists_each_file_once() {
    mkdir -p music/album outside
    cp "$FIXTURES/clip.m4a" music/album/book.m4b
    cp "$FIXTURES/clip.mp2" music/
    cp "$FIXTURES/clip.wav" outside/
    ln -s clip.mp2 music/again.mp2
    ln music/clip.mp2 music/hard-link.mp2
    ln -s . music/loop
    ln -s album music/alias
    ln -s ../outside music/external
    ln -s ../outside music/external-again
    expect_equal "$(voxlime regions --summary music music/album | cut -d , -f 1 | xargs)" \
        'file music/album/book.m4b music/clip.mp2 music/external/clip.wav'
}

test_an_inverted_channel_changes_no_decision() {
    run_ffmpeg -i "$FIXTURES/clip.wav" -af 'pan=stereo|c0=c0|c1=-1*c1' inverted.wav
    expect_quiet_and_close inverted.wav 0.002
    expect_equal "$(cut -d , -f 3 actual.csv)" "$(cut -d , -f 3 "$FIXTURES/clip.csv")"
}

test_explain_adds_the_time_reference_of_its_input() {
    run_ffmpeg -i "$FIXTURES/clip.wav" -write_bext 1 -metadata time_reference=5000000000 bwf.wav
    get_time_reference() {
        voxlime explain "$1" --at 3 --audio part.wav >/dev/null
        ffprobe -v error -show_entries format_tags=time_reference -of csv=p=0 part.wav
    }
    expect_equal "$(get_time_reference bwf.wav)" $(($(get_time_reference "$FIXTURES/clip.wav") + 5000000000))
}

test_a_declared_duration_beyond_the_limit_is_refused() {
    # 25 hours of 8-bit mono at 8 kHz, as a sparse file. Decoding them would take minutes.
    printf 'RIFF\x24\x54\xea\x2aWAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x40\x1f\0\0\1\0\x08\0data\0\x54\xea\x2a' >long.wav
    truncate -s $((44 + 25 * 3600 * 8000)) long.wav
    expect_error 'declared duration of 25.0 hours exceeds' voxlime features long.wav
}

test_limits_are_refused_under_a_memory_cap() {
    make_tone slow.wav 0.1 -r 7999
    make_tone fast.wav 0.1 -r 384001
    make_tone wide.wav 0.1 -c 65
    truncate -s 2G huge.safetensors
    # Sanitizers and emulators reserve more than this for themselves.
    [[ $VOXLIME == *address* || $VOXLIME == *thread* || ${EMULATOR-} ]] || ulimit -v 600000
    expect_error '7999 Hz, is outside' voxlime detect slow.wav
    expect_error '384001 Hz, is outside' voxlime analyze fast.wav
    expect_error '65 channels' voxlime detect wide.wav
    expect_error 'huge.safetensors: ' voxlime detect "$FIXTURES/clip.wav" --model huge.safetensors
    expect_error 'from 32 to 65536' voxlime explain "$FIXTURES/clip.wav" --at 1 --samples 65537
    expect_error 512 voxlime analyze "$FIXTURES/clip.wav" --grid 115x80
}
