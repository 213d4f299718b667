#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Makes demo/clip.opus: Festival's singing mode over a plucked backing from SoX, at 120 BPM. The words and the tune
# are the project's own. The voice sings from 4 to 12 s and from 16 to 24 s.
# Needs the Debian packages festival, festvox-kallpc16k, sox and opus-tools.
set -euo pipefail

clip=$(realpath "$(dirname "$0")")/clip.opus
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# sing OUTPUT WORD:NOTES:BEATS...: Festival sings an octave below the names of the notes.
sing() {
    local word notes beats
    {
        echo '<?xml version="1.0"?>'
        echo '<!DOCTYPE SINGING PUBLIC "-//SINGING//DTD SINGING mark up//EN" "Singing.v0_1.dtd" []>'
        # Festival takes this number for beats in 50 s.
        echo '<SINGING BPM="100">'
        for item in "${@:2}"; do
            IFS=: read -r word notes beats <<<"$item"
            echo "<PITCH NOTE=\"$notes\"><DURATION BEATS=\"$beats\">$word</DURATION></PITCH>"
        done
        echo '</SINGING>'
    } >verse.xml
    text2wave -mode singing verse.xml -o verse.wav
    # Festival holds each note dead straight. A chorus without its dry signal is a vibrato.
    sox -R -V1 verse.wav -r 48000 "$1" gain -6 rate 48000 chorus 0 1 20 1 5 1.5 -s highpass 120 treble 8 2500 \
        compand 0.01,0.1 -70,-70,-45,-25,0,-12 -3 gain -n -3 pad 0 8 trim 0 8
}

# bar OUTPUT BASS NOTE NOTE NOTE: two seconds of bass and broken chord.
bar() {
    local step=0 note
    for note in "$3" "$4" "$5" "$4" "$3" "$4" "$5" "$4"; do
        sox -R -n -r 48000 "step$step.wav" synth 1 pluck "$note" fade 0 1 0.5 gain -14 pad "$((step * 12000))s"
        step=$((step + 1))
    done
    sox -R -n -r 48000 bass.wav synth 1 triangle "$2" fade 0.01 1 0.8 gain -12 repeat 1
    sox -R -n -r 48000 hat.wav synth 0.06 whitenoise fade l 0 0.06 0.06 gain -14 highpass 5000 pad 0.25 0.19 repeat 3
    sox -R -m step?.wav bass.wav hat.wav "$1" trim 0 2 fade 0 2 0.02
}

sing first.wav show:G4:1 me:E4:1 where:G4:1 the:A4:1 morning:C5,A4:2,2 runs:A4:1 a:F4:1 long:A4:1 the:C5:1 line:B4:4
sing second.wav tell:C5:1 me:B4:1 why:G4:2 you:A4:1 hear:C5:1 me:A4:2 singing:F4,A4:1,1 all:C5:1 the:A4:1 time:G4:4
sox -R '|sox first.wav -p pad 4 4' '|sox second.wav -p pad 0 4' voice.wav reverb 15 gain -n -3

bar c.wav C2 C3 G3 E4
bar a.wav A1 A2 E3 C4
bar f.wav F2 F3 A3 C4
bar g.wav G2 G2 D3 B3
sox -R {f,g,c,a,f,g,c,g,c,a,f,g,c,c}.wav backing.wav lowpass 3000 gain -n -12

sox -R -m voice.wav backing.wav -b 16 mix.wav gain -n -2 fade 0 28 2
opusenc --quiet --bitrate 32 --serial 1 --padding 0 mix.wav "$clip"
