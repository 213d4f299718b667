# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash

# A soft held chord, and bursts of noise over a buzzing bass.
prepare() {
    sox -R -n -r 44100 -c 1 -b 16 calm.wav synth 12 sine 262 sine 330 sine 392 remix - tremolo 0.2 40 gain -12
    sox -R -n -r 44100 -c 1 -b 16 busy.wav synth 0.2 pinknoise saw 82 remix - fade 0 0.2 0.15 repeat 59 gain -6
}

test_json_has_every_tag_with_its_reasons() {
    voxlime tag --json "$FIXTURES/calm.wav" "$FIXTURES/busy.wav" >tags.jsonl
    expect_json 'length == 2 and (.[0].file | endswith("calm.wav")) and .[0].end == 12' tags.jsonl
    expect_json 'all(.genre | length == 11 and has("electronic") and (add - 1 | fabs) < 1e-5) and all(.mood | length == 56)' tags.jsonl
    expect_json 'all(.[].groups[].tags[]; (.reasons | length) == 5 and .reliability > 0)' tags.jsonl
    expect_json '.[0].mood.calm > .[1].mood.calm and .[0].mood.energetic < .[1].mood.energetic' tags.jsonl
    expect_json '.[0].genre.classical > .[1].genre.classical' tags.jsonl
}

test_text_has_the_headlines_alone() {
    voxlime tag "$FIXTURES/busy.wav" >tags.txt
    voxlime tag --json - <"$FIXTURES/busy.wav" >tags.jsonl
    expect_json 'any(.[0].groups[].tags[]; .headline)' tags.jsonl
    expect_equal "$(awk '/reliability/ { print $1 }' tags.txt | sort)" \
        "$(jq -r '.groups[].tags[] | select(.headline) | .name' tags.jsonl | sort)"
    grep -qE '^ +\+[0-9.]+ [a-z, -]+$' tags.txt
    voxlime tag --all "$FIXTURES/busy.wav" >all.txt
    expect_equal "$(grep -c reliability all.txt)" 67
    expect_text "near chance" all.txt
}

test_noise_gets_no_headline() {
    sox -R -n -r 44100 -b 16 noise.wav synth 8 pinknoise gain -10
    sox -R -n -r 44100 -b 16 white.wav synth 8 whitenoise gain -10
    voxlime tag --json noise.wav white.wav >tags.jsonl
    expect_json 'length == 2 and all(.[].groups[].tags[]; .headline | not)' tags.jsonl
}

test_level_rate_and_padding_hardly_matter() {
    sox -R "$FIXTURES/busy.wav" -r 48000 -c 2 -b 24 quiet.flac gain -20
    sox -R "$FIXTURES/busy.wav" padded.wav pad 20 40
    voxlime tag --json "$FIXTURES/busy.wav" quiet.flac padded.wav >tags.jsonl
    # shellcheck disable=SC2016
    expect_json '.[0].mood as $plain | all(.[].mood | to_entries[]; (.value - $plain[.key] | fabs) < 0.08)' tags.jsonl
    expect_json '.[2].end == 72' tags.jsonl
}

test_silence_and_short_clips_get_a_message() {
    sox -R -n -r 44100 -b 16 silent.wav trim 0 10
    sox -R "$FIXTURES/busy.wav" short.wav trim 0 2
    sox -R "$FIXTURES/busy.wav" blip.wav trim 0 1 pad 5 5
    expect_error "silent" voxlime tag silent.wav
    expect_error "too short" voxlime tag blip.wav
    expect_error "too short" voxlime tag --json short.wav "$FIXTURES/calm.wav"
    expect_json 'length == 1 and (.[0].file | endswith("calm.wav"))' stdout
}

test_loads_another_model() {
    voxlime tag --json "$FIXTURES/calm.wav" >tags.jsonl
    voxlime tag --json --model "$ROOT/models/mood.safetensors" "$FIXTURES/calm.wav" >>tags.jsonl
    expect_json '.[0].mood == .[1].mood and .[1].genre == null' tags.jsonl
    head -c 100000 "$ROOT/models/mood.safetensors" >cut.safetensors
    expect_error "truncated" voxlime tag --model cut.safetensors "$FIXTURES/calm.wav"
    expect_error "not a tagger" voxlime tag --model "$ROOT/models/mid-level.safetensors" "$FIXTURES/calm.wav"
}

test_writes_a_page_but_never_over_a_song() {
    cp "$FIXTURES"/*.wav .
    voxlime tag --html page.html calm.wav >/dev/null
    expect_text "classical" page.html
    expect_error "must end in .html" voxlime tag --html busy.wav calm.wav
    cmp busy.wav "$FIXTURES/busy.wav"
    expect_error "missing/page.html: " voxlime tag --html missing/page.html calm.wav
}
