# SPDX-License-Identifier: GPL-3.0-or-later
"""Times `voxlime features` against Essentia, and `voxlime tag` against the clock, on one core. Fails on a miss."""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import essentia
import numpy as np
import soundfile

from train.common.audio import audio_files, read_mono
from train.common.errors import InputError, run
from train.common.library import resample
from train.features import peer
from train.features.accuracy import build_features_command, extract_rows

RATE = 44100
LEAST_SPEED_UP, LEAST_TAG_SPEED = 5, 100


def get_cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def measure_min_time(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = get_cpu_seconds()
        work()
        times.append(get_cpu_seconds() - start)
    return min(times)


def measure_command_time(command: list[str | Path], runs: int) -> float:
    return measure_min_time(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), runs)


def write_track(songs: Path, seconds: int, path: Path) -> None:
    """Songs back to back, as a CD would hold them."""
    samples = np.zeros(0, np.float32)
    for song in audio_files(songs):
        samples = np.concatenate([samples, resample(*read_mono(song), RATE)])
        if len(samples) >= seconds * RATE:
            mono = samples[: seconds * RATE].clip(-1, 1)
            soundfile.write(path, np.column_stack([mono, mono]), RATE, "PCM_16")
            return
    raise InputError(f"{songs}: less than {seconds} s of audio")


def compare_speed(voxlime: Path, track: Path, seconds: int, runs: int) -> bool:
    theirs: dict[str, float] = {}
    peer_time = measure_min_time(lambda: theirs.update(peer.extract_signal_features(track)), runs)
    ours = extract_rows(voxlime, [track])[0]
    difference = np.median([abs(float(ours[name]) / value - 1) for name, value in theirs.items()])
    signal_time = measure_command_time(build_features_command(voxlime, [track]), runs)
    tag_time = measure_command_time([voxlime, "tag", "--threads=1", track], runs)
    times = {
        f"Essentia {essentia.__version__}, {len(theirs)} signal features": peer_time,
        "`features`, the same": signal_time,
        "`features`, all 62": measure_command_time([voxlime, "features", "--threads=1", track], runs),
        "`tag`": tag_time,
    }
    print(f"\n| {seconds} s of audio | Seconds | Times real time |\n|---|---|---|")
    for name, time in times.items():
        print(f"| {name} | {time:.3f} | {seconds / time:.0f} |")
    print(f"\n{peer_time / signal_time:.1f} times as fast as Essentia; the median feature differs by {difference:.2%}")
    return peer_time / signal_time >= LEAST_SPEED_UP and seconds / tag_time >= LEAST_TAG_SPEED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voxlime", type=Path)
    parser.add_argument("songs", type=Path, help="a directory with a few minutes of music")
    parser.add_argument("--seconds", type=int, nargs="+", default=[30, 240])
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as directory:
        track = Path(directory) / "track.wav"
        for seconds in arguments.seconds:
            write_track(arguments.songs, seconds, track)
            met &= compare_speed(arguments.voxlime, track, seconds, arguments.runs)
    if not met:
        sys.exit(
            f"missed a target: {LEAST_SPEED_UP} times Essentia's speed, or tags at {LEAST_TAG_SPEED} times real time"
        )


if __name__ == "__main__":
    run(main)
