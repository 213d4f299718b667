# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads each public data set into recordings with a role and voice labels. The model card credits the sets."""

import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from train.common import library
from train.common.audio import Samples, audio_files, read_channels, read_mono
from train.common.labels import Span, bridge, voice_spans

# A pause shorter than this belongs to the phrase.
PHRASE_GAP = 0.5
# A few long game soundtracks would outweigh the rest.
GAME_MUSIC_SECONDS = 140
HELD_OUT_GAMES = {"lincity-ng-data", "singularity-music"}
MAX_SPEAKER_SECONDS = 300
HELD_OUT_SPEECH = {"asterisk-core-sounds-it-g722", "codec2-examples", "pocketsphinx-testdata"}
# Selects a package's speech files by path. The groups name the speaker. Other packages have one speaker.
SPEAKER_PATTERNS = {
    "codec2-examples": r"/(all|speech_orig_16k|ve9qrp|vk5qi|wia_16kHz)\.wav",
    "fillets-ng-data-cs": r"-(m|v)-|$",
    "fillets-ng-data-nl": r"-(m|v)-|$",
    "ktuberling-data": r"/sounds/([a-z]+)/",
    "pocketsphinx-testdata": r"/(librivox|cards)/",
    "tuxpaint-stamps-default": r"_desc(?:_(\w+))?\.ogg",
}


@dataclass(frozen=True)
class Recording:
    """Mono audio at the front end's rate, its path in the corpus without a suffix, and its voice spans if known."""

    name: str
    samples: Samples
    voice: list[Span] | None


type Job = Callable[[], list[Recording]]


def decode_mono(path: Path) -> Samples:
    return library.resample(*read_mono(path))


def decode_channels(path: Path) -> list[Samples]:
    samples, rate = read_channels(path)
    return [library.resample(channel, rate) for channel in samples.T]


def _find_runs(active: Samples, step: float) -> list[Span]:
    edges = np.flatnonzero(np.diff(active.astype(np.int8), prepend=0, append=0)) * step
    return [(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def _label_by_level(vocal: Samples) -> list[Span]:
    """Labels a solo voice by its level: within 26 dB of its loud passages."""
    block = library.SAMPLE_RATE // 50
    power = np.square(vocal[: len(vocal) // block * block]).reshape(-1, block).mean(1)
    runs = _find_runs(power > max(np.percentile(power, 97) / 400, 1e-9), 1 / 50)
    return bridge([(start, end) for start, end in runs if end - start > 0.07], PHRASE_GAP)


def _sum_tracks(tracks: list[Samples]) -> Samples:
    total = np.zeros(max(map(len, tracks)), np.float32)
    for track in tracks:
        total[: len(track)] += track
    return total


def _hash_text(text: str) -> int:
    return zlib.crc32(text.encode())


def _create_file_job(name: str, path: Path, label: Callable[[Samples], list[Span] | None], seconds: int = 3600) -> Job:
    def job() -> list[Recording]:
        samples = decode_mono(path)[: seconds * library.SAMPLE_RATE]
        return [Recording(name, samples, label(samples))]

    return job


def _create_constant_labeller(voice: list[Span] | None) -> Callable[[Samples], list[Span] | None]:
    return lambda _: voice


def _flatten_name(path: Path, directory: Path) -> str:
    return "-".join(path.relative_to(directory).with_suffix("").parts)


def _read_jamendo(directory: Path) -> Iterator[Job]:
    for path in audio_files(directory / "train"):
        yield _create_file_job(
            f"train/songs/jamendo/{path.stem}", path, _create_constant_labeller(voice_spans(path.with_suffix(".lab")))
        )


def _read_ultrastar(directory: Path) -> Iterator[Job]:
    for path in sorted(directory.glob("*/audio.*")):
        text = path.with_name("song.txt").read_text(errors="replace").replace(",", ".")
        header = dict(re.findall(r"#(BPM|GAP):([\d.]+)", text))
        origin, beat = float(header["GAP"]) / 1000 + 0.08, 15 / float(header["BPM"])
        notes = [(int(start), int(length)) for start, length in re.findall(r"^[:*F] +(-?\d+) +(\d+)", text, re.M)]
        spans = [(origin + start * beat, origin + (start + length) * beat) for start, length in notes]
        yield _create_file_job(
            f"held-out/songs/{path.parent.name}", path, _create_constant_labeller(bridge(spans, PHRASE_GAP))
        )


def _read_unlabelled(directory: Path) -> Iterator[Job]:
    for path in audio_files(directory):
        yield _create_file_job(f"train/songs/{directory.name}/{path.stem}", path, _create_constant_labeller(None))


def _read_irmas(directory: Path) -> Iterator[Job]:
    """Joins the 3 s clips of each recording. A tenth of the instrumental recordings is held out."""

    def job(name: str, paths: list[Path], voice: list[Span] | None) -> list[Recording]:
        return [Recording(name, np.concatenate([decode_mono(path) for path in paths]), voice)]

    clips: dict[tuple[str, str], list[Path]] = {}
    for path in audio_files(directory):
        clips.setdefault((path.parent.name, path.stem.rpartition("__")[0][-4:]), []).append(path)
    for (lead, recording), paths in clips.items():
        if lead == "voi":
            # The voice leads these clips, so its pauses are few.
            yield partial(job, f"train/songs/irmas/{recording}", paths, [(0, 3 * len(paths))])
        else:
            split = "held-out" if _hash_text(recording) % 10 == 0 else "train"
            yield partial(job, f"{split}/instrumentals/irmas-{lead}/{recording}", paths, [])


def _read_game_music(directory: Path) -> Iterator[Job]:
    for path in audio_files(directory):
        split = "held-out" if path.parent.name in HELD_OUT_GAMES else "train"
        yield _create_file_job(
            f"{split}/instrumentals/games/{_flatten_name(path, directory)}",
            path,
            _create_constant_labeller([]),
            GAME_MUSIC_SECONDS,
        )


def _read_real_instrumentals(directory: Path) -> Iterator[Job]:
    for path in audio_files(directory):
        yield _create_file_job(f"held-out/instrumentals/examples/{path.stem}", path, _create_constant_labeller([]))


def _read_solo_voices(directory: Path) -> Iterator[Job]:
    for path in audio_files(directory):
        yield _create_file_job(f"train/vocals/{directory.name}/{_flatten_name(path, directory)}", path, _label_by_level)


def _read_ssvd(directory: Path) -> Iterator[Job]:
    for path in audio_files(directory):
        notes = np.loadtxt(path.with_suffix(".txt"), usecols=(0, 1), ndmin=2).tolist()
        spans = bridge([(start, end) for start, end in notes], PHRASE_GAP)
        yield _create_file_job(f"train/vocals/{directory.name}/{path.stem}", path, _create_constant_labeller(spans))


def _read_mir_1k(directory: Path) -> Iterator[Job]:
    def job(path: Path) -> list[Recording]:
        backing, vocal = decode_channels(path)
        frames = np.loadtxt(directory / "vocal-nonvocalLabel" / f"{path.stem}.vocal", dtype=np.float32)
        voice = bridge([(start + 0.01, end + 0.01) for start, end in _find_runs(frames, 0.02)], PHRASE_GAP)
        recordings = [
            Recording(f"train/vocals/mir-1k/{path.stem}", vocal, voice),
            Recording(f"train/instrumentals/mir-1k/{path.stem}", backing, []),
        ]
        if _hash_text(path.stem) % 3 == 0:
            recordings.append(Recording(f"train/songs/mir-1k/{path.stem}", 0.7 * vocal + backing, voice))
        return recordings

    for path in audio_files(directory):
        yield partial(job, path)


def _mix_stems(name: str, vocal_paths: list[Path], other_paths: list[Path], has_bleed: bool = False) -> list[Recording]:
    """A multitrack song as its vocals, its mix and, unless the voice bleeds into it, its backing."""
    vocal, backing = (_sum_tracks([decode_mono(path) for path in paths]) for paths in (vocal_paths, other_paths))
    voice = _label_by_level(vocal)
    # Raw tracks are not balanced, so the voice is set 3 dB under the backing.
    mix = _sum_tracks([vocal * (0.7 * backing.std() / vocal.std()), backing])
    recordings = [
        Recording(f"train/vocals/stems/{name}", vocal, voice),
        Recording(f"train/songs/stems/{name}", mix, voice),
    ]
    return recordings if has_bleed else [*recordings, Recording(f"train/instrumentals/stems/{name}", backing, [])]


def _read_multitracks(directory: Path) -> Iterator[Job]:
    for song in sorted(path for path in directory.iterdir() if path.is_dir()):
        # The effect returns of everything-is-free may carry the voice.
        tracks = [path for path in audio_files(song) if "EFFECT" not in path.name]
        vocals = [path for path in tracks if re.search("vox|vocal", path.name, re.I)]
        others = [path for path in tracks if path not in vocals]
        yield partial(_mix_stems, song.name, vocals, others, has_bleed=directory.name == "mt5-multitracks")


def _read_musdb(directory: Path) -> Iterator[Job]:
    def from_mixture(target: Path) -> list[Recording]:
        vocal = decode_mono(target)
        mixture = decode_mono(directory / "gensvs/Mixture" / target.name.replace("target", "mixture"))
        voice = _label_by_level(vocal)
        return [
            Recording(f"train/vocals/stems/{target.stem}", vocal, voice),
            Recording(f"train/songs/stems/{target.stem}", mixture, voice),
        ]

    for vocal in sorted([*directory.glob("cvssp-sisec18/*/ref_vocals.flac"), *directory.glob("*/*/vocals_true.mp3")]):
        backing = vocal.with_name(vocal.name.replace("vocals", "accompaniment"))
        yield partial(_mix_stems, vocal.parent.name, [vocal], [backing])
    for vocal in sorted(directory.glob("cvssp-dsd100/vocals-*/ref.flac")):
        yield _create_file_job(f"train/vocals/stems/{vocal.parent.name}", vocal, _label_by_level)
    for target in sorted(directory.glob("gensvs/Target/*.wav")):
        yield partial(from_mixture, target)


def _read_music_delta(directory: Path) -> Iterator[Job]:
    def job(metadata: Path) -> list[Recording]:
        tracks: dict[bool, list[Samples]] = {True: [], False: []}
        for stem in yaml.safe_load(metadata.read_text())["stems"].values():
            for raw in stem["raw"].values():
                tracks["singer" in raw["instrument"]].append(decode_mono(metadata.with_name(raw["filename"])))
        if not tracks[True]:
            return []
        vocal, name = _sum_tracks(tracks[True]), metadata.parent.name
        return [
            Recording(f"held-out/vocals/{name}", vocal, _label_by_level(vocal)),
            Recording(f"held-out/backings/{name}", _sum_tracks(tracks[False]), []),
        ]

    for metadata in sorted(directory.glob("*/*_METADATA.yaml")):
        yield partial(job, metadata)


def _join_utterances(name: str, paths: list[Path]) -> list[Recording]:
    """One speaker's recordings, trimmed and joined with random pauses, up to MAX_SPEAKER_SECONDS."""
    random = np.random.default_rng(_hash_text(name))
    segments: list[Samples] = []
    for index in random.permutation(len(paths)):
        samples = decode_mono(paths[index])
        if len(samples) > library.SAMPLE_RATE // 5 and (spans := _label_by_level(samples)):
            start, end = (int(seconds * library.SAMPLE_RATE) for seconds in (spans[0][0] - 0.03, spans[-1][1] + 0.05))
            utterance = samples[max(start, 0) : end]
            pause_seconds = random.uniform(0.7, 3) if random.random() < 0.15 else random.uniform(0, 0.25)
            pause = np.zeros(int(pause_seconds * library.SAMPLE_RATE), np.float32)
            segments += [utterance / utterance.std(), pause]
        if sum(map(len, segments)) > MAX_SPEAKER_SECONDS * library.SAMPLE_RATE:
            break
    samples = np.concatenate(segments)
    return [Recording(name, samples, _label_by_level(samples))]


def _read_speech_packages(directory: Path) -> Iterator[Job]:
    """Reads a directory for each Debian package, grouping the files by speaker, or by language where none is named."""
    speakers: dict[str, list[Path]] = {}
    for path in audio_files(directory):
        relative_path = path.relative_to(directory)
        package = relative_path.parts[0]
        if match := re.search(SPEAKER_PATTERNS.get(package, ""), relative_path.as_posix()):
            split = "held-out" if package in HELD_OUT_SPEECH else "train"
            speaker = "-".join([package, *filter(None, match.groups())])
            speakers.setdefault(f"{split}/speech/{speaker}/utterances", []).append(path)
    for name, paths in speakers.items():
        yield partial(_join_utterances, name, paths)


# The slowest jobs come first, so that the threads finish together.
READERS: dict[str, Callable[[Path], Iterator[Job]]] = {
    "everything-is-free": _read_multitracks,
    "mt5-multitracks": _read_multitracks,
    "musicdelta": _read_music_delta,
    "jamendo": _read_jamendo,
    "ultrastar-cc": _read_ultrastar,
    "instrumental-debian": _read_game_music,
    "instrumental-real": _read_real_instrumentals,
    "musdb-excerpts": _read_musdb,
    "4q-emotion": _read_unlabelled,
    "gtzan": _read_unlabelled,
    "soundtracks": _read_unlabelled,
    "acapella-gtsinger-demo": _read_solo_voices,
    "acapella-nus-pesnq": _read_solo_voices,
    "acapella-turkish": _read_solo_voices,
    "acapella-ssvd": _read_ssvd,
    "mir-1k": _read_mir_1k,
    "irmas": _read_irmas,
    "speech-debian": _read_speech_packages,
    "speech-packages": _read_speech_packages,
}
