# SPDX-License-Identifier: GPL-3.0-or-later
"""Random chord progressions, arranged for a small band and written as MIDI."""

import random
import struct
from dataclasses import dataclass, field

TICKS = 480  # In a beat.
BEATS = 56
CHORD_CHANNEL, BASS_CHANNEL, MELODY_CHANNEL, DRUM_CHANNEL = 0, 1, 2, 9
KICK, SNARE, HAT = 36, 38, 42
SCALE = (0, 2, 4, 5, 7, 9, 11)
DIATONIC = ((0, False), (2, True), (4, True), (5, False), (7, False), (9, True))
STYLES = ("held", "struck", "broken")


@dataclass(frozen=True)
class Chord:
    start: int  # In beats.
    end: int
    root: int
    minor: bool

    def get_pitch_classes(self) -> list[int]:
        return [(self.root + interval) % 12 for interval in (0, 3 if self.minor else 4, 7)]


@dataclass
class Arrangement:
    seconds_per_beat: float
    chords: list[Chord]
    conditions: list[str] = field(default_factory=list)
    events: list[tuple[int, bytes]] = field(default_factory=list)

    def add_note(self, channel: int, pitch: int, start: float, beats: float, velocity: int) -> None:
        self.events.append((round(start * TICKS), bytes([0x90 | channel, pitch, velocity])))
        self.events.append((round((start + beats) * TICKS) - 10, bytes([0x80 | channel, pitch, 0])))

    def set_instrument(self, channel: int, program: int, cents: int) -> None:
        bend = 8192 + cents * 8192 // 200
        self.events += [(0, bytes([0xC0 | channel, program])), (0, bytes([0xE0 | channel, bend & 127, bend >> 7]))]

    def encode_midi(self) -> bytes:
        track = b"\0\xff\x51\3" + round(self.seconds_per_beat * 1e6).to_bytes(3)
        previous_tick = 0
        for tick, message in sorted(self.events, key=lambda event: event[0]):
            delta_ticks, previous_tick = tick - previous_tick, tick
            track += (
                (bytes([0x80 | delta_ticks >> 7]) if delta_ticks > 127 else b"") + bytes([delta_ticks & 127]) + message
            )
        track += b"\0\xff\x2f\0"
        return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, TICKS, b"MTrk", len(track)) + track


def draw_progression(generator: random.Random, key: int) -> list[Chord]:
    """Mostly chords of the key, and one in four of any root and quality."""
    chords: list[Chord] = []
    while (start := chords[-1].end if chords else 0) < BEATS:
        degree, minor = (
            generator.choice(DIATONIC)
            if generator.random() < 0.75
            else (generator.randrange(12), generator.random() < 0.5)
        )
        chords.append(Chord(start, start + generator.choice((2, 4, 4)), (key + degree) % 12, minor))
    return chords


def play_chord(arrangement: Arrangement, generator: random.Random, chord: Chord, style: str, lowest: int) -> None:
    lowest += generator.randrange(8)
    notes = [pitch for pitch in range(lowest, lowest + 16) if pitch % 12 in chord.get_pitch_classes()]
    if style == "broken":
        for step in range(2 * (chord.end - chord.start)):
            start = chord.start + step / 2
            arrangement.add_note(CHORD_CHANNEL, notes[step % len(notes)], start, min(1.5, chord.end - start), 90)
        return
    length = chord.end - chord.start if style == "held" else 1
    for start in range(chord.start, chord.end, length):
        for pitch in notes:
            arrangement.add_note(CHORD_CHANNEL, pitch, start, length, generator.randint(70, 100))


def play_bass(arrangement: Arrangement, generator: random.Random, chord: Chord) -> None:
    for beat in range(chord.start, chord.end):
        interval = 7 if beat > chord.start and generator.random() < 0.3 else 0
        arrangement.add_note(BASS_CHANNEL, 33 + (chord.root + interval - 33) % 12, beat, 1, 90)


def play_melody(arrangement: Arrangement, generator: random.Random, chord: Chord, key: int) -> None:
    """Notes of the chord on the beats, and of the scale between them."""
    for beat in range(chord.start, chord.end):
        arrangement.add_note(
            MELODY_CHANNEL, 67 + (generator.choice(chord.get_pitch_classes()) - 67) % 12, beat, 0.5, 85
        )
        arrangement.add_note(MELODY_CHANNEL, 67 + (key + generator.choice(SCALE) - 67) % 12, beat + 0.5, 0.5, 75)


def play_drums(arrangement: Arrangement, chord: Chord) -> None:
    for beat in range(chord.start, chord.end):
        arrangement.add_note(DRUM_CHANNEL, SNARE if beat % 2 else KICK, beat, 0.25, 110)
        arrangement.add_note(DRUM_CHANNEL, HAT, beat, 0.25, 90)
        arrangement.add_note(DRUM_CHANNEL, HAT, beat + 0.5, 0.25, 70)


def compose_arrangement(seed: int, program: int) -> Arrangement:
    """About 30 s, with the chords on one General MIDI program."""
    generator = random.Random(seed)
    key, style, lowest = generator.randrange(12), generator.choice(STYLES), generator.choice((45, 52, 57))
    cents = generator.choice((0, generator.randint(-25, 25), generator.choice((-1, 1)) * generator.randint(26, 40)))
    arrangement = Arrangement(60 / generator.uniform(80, 140), draw_progression(generator, key))
    parts = [part for part in ("bass", "drums", "melody") if generator.random() < 0.6]
    arrangement.conditions = ["all", f"{style} chords", *(f"with {part}" for part in parts)]
    arrangement.conditions.append(
        "in tune" if cents == 0 else f"detuned {'up to' if abs(cents) <= 25 else 'over'} 25 cents"
    )
    arrangement.set_instrument(CHORD_CHANNEL, program, cents)
    arrangement.set_instrument(BASS_CHANNEL, generator.randint(32, 35), cents)
    arrangement.set_instrument(MELODY_CHANNEL, generator.choice((40, 56, 65, 71, 73)), cents)
    for chord in arrangement.chords:
        play_chord(arrangement, generator, chord, style, lowest)
        if "bass" in parts:
            play_bass(arrangement, generator, chord)
        if "drums" in parts:
            play_drums(arrangement, chord)
        if "melody" in parts:
            play_melody(arrangement, generator, chord, key)
    return arrangement
