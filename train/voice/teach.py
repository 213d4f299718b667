# SPDX-License-Identifier: GPL-3.0-or-later
"""Fine-tunes a large teacher on a directory, and writes its voice probability for every frame of the songs."""

import argparse
import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from train.common.errors import run
from train.common.library import DECISION_FRAMES, MEL_FLOOR, WINDOW_FRAMES
from train.voice.checkpoint import Checkpoint, load_checkpoint
from train.voice.corpus import Corpus, Role, get_filterbank, load_targets, write_frame_labels
from train.voice.device import initialise_device
from train.voice.mixer import Mixer, to_log_mel
from train.voice.optimiser import iterate_schedule
from train.voice.options import parse_positive_integer
from train.voice.teacher import CONTEXT_FRAMES, Teacher
from train.voice.trainer import iterate_batches

LEARNING_RATE = 1.5e-4
LABELLING_BATCH_SIZE = 6
STUDENT_WINDOW_COUNT = 100


def fine_tune_teacher(teacher: Teacher, mixer: Mixer, step_count: int, batch_size: int) -> None:
    optimiser = torch.optim.AdamW(teacher.parameters(), LEARNING_RATE, (0.9, 0.98), weight_decay=0.05, fused=True)
    batches = iterate_batches(mixer, batch_size)
    for step, (_, learning_rate_share) in enumerate(iterate_schedule(step_count, None)):
        batch = next(batches)
        loss = functional.binary_cross_entropy_with_logits(teacher(batch.log_mel), batch.voice)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(teacher.parameters(), 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * learning_rate_share
        optimiser.step()
        optimiser.zero_grad()
        if step % 200 == 0:
            print(f"step {step + 1}/{step_count}: loss {loss.item():.4f}", flush=True)


@torch.no_grad()
def compute_teacher_probabilities(teacher: Teacher, log_mel: Tensor, pass_count: int) -> Tensor:
    """At each frame of a recording: the Hann-weighted mean over `pass_count` overlapping contexts."""
    frame_count, device = len(log_mel), log_mel.device
    length = min(CONTEXT_FRAMES, frame_count)
    taper = torch.hann_window(length, device=device) + 1e-3
    context_count = pass_count * (math.ceil(frame_count / length) - 1) + 1
    starts = torch.linspace(0, frame_count - length, context_count, device=device)
    weighted_sums, weights = torch.zeros(2, frame_count, device=device)
    for chunk in starts.round().long().split(LABELLING_BATCH_SIZE):
        rows = chunk[:, None] + torch.arange(length, device=device)
        weighted_sums.index_add_(0, rows.flatten(), (teacher(log_mel[rows]).sigmoid() * taper).flatten())
        weights.index_add_(0, rows.flatten(), taper.repeat(len(rows)))
    return weighted_sums / weights


@torch.no_grad()
def compute_student_probabilities(student: Checkpoint, log_mel: Tensor) -> Tensor:
    """At each frame of a recording, by interpolation between its decisions."""
    padding = (0, 0, WINDOW_FRAMES // 2, WINDOW_FRAMES // 2 + DECISION_FRAMES)
    padded = functional.pad(log_mel, padding, value=math.log(MEL_FLOOR))[None]
    hop = STUDENT_WINDOW_COUNT * DECISION_FRAMES
    parts = [
        padded[:, start : start + hop + WINDOW_FRAMES - 1] for start in range(0, len(log_mel) + DECISION_FRAMES, hop)
    ]
    decisions = torch.cat([student.compute_logits(part)[0, :, 0] for part in parts]).sigmoid()
    positions = torch.arange(len(log_mel), device=log_mel.device) / DECISION_FRAMES
    return torch.lerp(decisions[positions.long()], decisions[positions.long() + 1], positions.frac())


def label_song(teacher: Teacher, student: Checkpoint | None, spectrum: Tensor, pass_count: int) -> Tensor:
    """The mean of the teacher's and the student's probabilities, whose errors differ."""
    log_mel = to_log_mel((spectrum.float() @ get_filterbank().to(spectrum.device)).square())
    probabilities = compute_teacher_probabilities(teacher, log_mel, pass_count)
    return (probabilities + compute_student_probabilities(student, log_mel)) / 2 if student else probabilities


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("directory", type=Path, help="audio files, some with a .lab file of the same name")
    add("whisper", type=Path, help="model.safetensors of openai/whisper-base, -small or -tiny")
    add("labels", type=Path, help="the .npz file to write")
    add("--student", type=Path, help="a checkpoint of train.voice.train, to average with the teacher")
    add("--steps", type=parse_positive_integer, default=750, help="updates")
    add("--batch", type=parse_positive_integer, default=6, help="crops in a step")
    add("--passes", type=parse_positive_integer, default=1, help="contexts that cover each frame")
    return parser.parse_args()


def main() -> None:
    options = _parse_options()
    device = initialise_device(seed=0)
    options.labels.parent.mkdir(parents=True, exist_ok=True)
    teacher = Teacher(options.whisper).to(device)
    student = load_checkpoint(options.student).to(device) if options.student else None
    corpus = Corpus(options.directory, device)
    fine_tune_teacher(teacher, Mixer(corpus, load_targets(corpus, None), CONTEXT_FRAMES), options.steps, options.batch)
    songs = [entry for entry in corpus.entries if entry.role == Role.SONGS]
    labels = {song.name: label_song(teacher, student, corpus.spectrum[song.frames], options.passes) for song in songs}
    write_frame_labels(options.labels, labels)


if __name__ == "__main__":
    run(main)
