# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What the command's tests share.

readonly SKIPPED=77

voxlime() { "$VOXLIME" "$@"; }

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit $SKIPPED
}

# expect_equal ACTUAL EXPECTED
expect_equal() { [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"; }

# expect_true 'ARITHMETIC': a condition on real numbers, as in expect_true "$accuracy > 0.9".
expect_true() { awk "BEGIN { exit !($1) }" || fail "not true: $1"; }

# expect_text TEXT FILE
expect_text() { grep -qF -- "$1" "$2" || fail "'$1' is not in $2: $(head -c 500 "$2")"; }

# expect_json FILTER FILE: the filter, given the array of the file's lines, is true.
expect_json() { jq -es "$1" "$2" >/dev/null || fail "not true of $2: $1"; }

# expect_same_output COMMAND... --versus COMMAND...: both succeed and print the same, non-empty, bytes.
expect_same_output() {
    local first_command=() first=$FIXTURES.first second=$FIXTURES.second
    while [[ $1 != --versus ]]; do
        first_command+=("$1")
        shift || fail 'expect_same_output: --versus is missing'
    done
    shift
    "${first_command[@]}" >"$first" || fail "failed: ${first_command[*]}"
    "$@" >"$second" || fail "failed: $*"
    [[ -s $first ]] || fail "no output: ${first_command[*]}"
    cmp "$first" "$second" || fail "the outputs differ: ${first_command[*]}; $*"
}

# expect_error TEXT COMMAND...: it fails without crashing, with one line that holds TEXT. Leaves stdout and stderr.
expect_error() {
    local text=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    ((status == 1 || status == 2)) || fail "$* exited with $status: $(<stderr)"
    expect_text "$text" stderr
    [[ $(sed '/^Try `/,$d' stderr | wc -l) == 1 ]] || fail "not one line: $(<stderr)"
}

# make_tone FILE SECONDS [SOX OPTION...]: a chord with tremolo, in stereo at 44.1 kHz unless the options say otherwise.
make_tone() { sox -R -n -r 44100 -c 2 -b 16 "${@:3}" "$1" synth "$2" saw 220 square 330 tremolo 3 80 gain -12; }

# real_song [N]: prints the path of a validation song, whose labels lie beside it. Call need_real_songs first.
real_song() { find "$JAMENDO/valid" -name '*.opus' | sort | sed -n "${1-1}p"; }
need_real_songs() { [[ -d $JAMENDO/valid ]] || skip "no songs in $JAMENDO/valid"; }

# make_clip FILE START SECONDS [SOX OPTION...]: part of the demo clip, which has singing from 4 to 12 and 16 to 24 s.
make_clip() {
    [[ -e $FIXTURES.wav ]] || sndfile-convert -pcm16 "$ROOT/demo/clip.opus" "$FIXTURES.wav"
    sox -R "$FIXTURES.wav" "${@:4}" "$1" trim "$2" "$3"
}

# expect_close A.csv B.csv TOLERANCE: two outputs of detect, whose probabilities differ by no more on average.
expect_close() {
    (($(wc -l <"$1") > 1)) || fail "$1 has no rows"
    expect_equal "$(cut -d , -f 1 "$1")" "$(cut -d , -f 1 "$2")"
    expect_true "$(paste -d , "$1" "$2" | awk -F , 'NR > 1 { d = $2 - $5; sum += d < 0 ? -d : d } END { print sum / NR }') <= $3"
}
