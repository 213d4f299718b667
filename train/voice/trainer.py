# SPDX-License-Identifier: GPL-3.0-or-later
"""The loss and the training loop of the voice network."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from train.common.library import DECISION_FRAMES, WINDOW_FRAMES
from train.voice.checkpoint import Checkpoint
from train.voice.masking import compute_trailing_mean, sample_mask
from train.voice.mixer import Batch, Mixer
from train.voice.network import (
    CENTRE_FRAME,
    OUTPUT_OFFSETS,
    InputStage,
    Layout,
    build_network,
    compute_sliding_logits,
    constrain_weights,
    count_windows,
)
from train.voice.optimiser import Muon, iterate_schedule
from train.voice.sparsity import SparsityPenalty

DYNAMIC_RANGE = 8.0
# Mixing several batches at once keeps a GPU busy.
BATCHES_PER_MIX = 8
DENSITY_INTERVAL_STEPS = 50
REPORT_COUNT = 20
EARLY_LOSS_WEIGHT = 0.3
SPEECH_LOSS_WEIGHT = 0.3
CONSISTENCY_LOSS_WEIGHT = 0.3
# A window counts as voiceless if its target is below this.
MAX_VOICELESS_TARGET = 0.3
# `voice_early` is held until the next decision, so its target leads its nominal frame.
EARLY_LEAD_FRAMES = 2


@dataclass(frozen=True)
class Recipe:
    steps: int = 6000
    minutes: float | None = None
    batch: int = 12
    windows: int = 14
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    masked_share: float = 0.4
    seed: int = 0

    @property
    def frame_count(self) -> int:
        return WINDOW_FRAMES + DECISION_FRAMES * (self.windows - 1)


def create_model(layout: Layout, mixer: Mixer) -> Checkpoint:
    """An untrained network, with an input stage fitted to the mixer's output."""
    log_mel = mixer.sample_batch(512).log_mel.flatten(0, 1)
    # The median ignores the silences. One deviation for all bands lets a change of gain cancel.
    centre = log_mel.median(0).values
    stage = InputStage(centre, (log_mel - centre).abs().median().clamp(min=0.5) * 1.5, DYNAMIC_RANGE)
    return Checkpoint(layout, stage, build_network(layout), {})


def select_frames(values: Tensor, offset: int = 0) -> Tensor:
    """From (crops, frames), the value `offset` frames after the centre of each window."""
    return values[:, CENTRE_FRAME + offset :: DECISION_FRAMES][:, : count_windows(values.shape[1])]


def compute_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy of `logits` (crops, windows, outputs)."""
    cross_entropy = functional.binary_cross_entropy_with_logits
    voice = select_frames(batch.voice)
    loss = cross_entropy(logits[..., 0], voice)
    if logits.shape[2] == 1:
        return loss
    early_voice = select_frames(batch.voice, OUTPUT_OFFSETS["voice_early"] + EARLY_LEAD_FRAMES)
    # `speech` is trained only where there is voice, and its two classes have equal total weight.
    is_speech = select_frames(batch.is_speech)
    class_weights = torch.stack([is_speech, 1 - is_speech]) * (voice > 0.5)
    weights = (class_weights / class_weights.sum((1, 2), keepdim=True).clamp(min=voice.shape[1])).sum(0) / 2
    speech_loss = cross_entropy(logits[..., 2], is_speech, weights, reduction="sum")
    return loss + EARLY_LOSS_WEIGHT * cross_entropy(logits[..., 1], early_voice) + SPEECH_LOSS_WEIGHT * speech_loss


def compute_consistency_loss(logits: Tensor, voice: Tensor) -> Tensor:
    """Penalises any effect of masking on voiceless windows, where explanations would report it as evidence.

    `logits` has a row for each row of `voice`, then rows for masked copies of the first crops.
    """
    masked = logits[len(voice) :]
    losses = functional.smooth_l1_loss(masked, logits[: len(masked)].detach(), reduction="none")
    return (losses * (voice[: len(masked)] < MAX_VOICELESS_TARGET)).sum() / max(masked.numel(), 1)


def _create_optimisers(network: nn.Sequential, recipe: Recipe) -> list[torch.optim.Optimizer]:
    hidden = [layer.weight for layer in network[1:-1] if isinstance(layer, nn.Conv2d | nn.Linear)]
    others = [parameter for parameter in network.parameters() if all(parameter is not other for other in hidden)]
    return [
        Muon(hidden, recipe.learning_rate, recipe.weight_decay),
        torch.optim.AdamW(others, recipe.learning_rate, weight_decay=0, fused=True),
    ]


def iterate_batches(mixer: Mixer, batch_size: int) -> Iterator[Batch]:
    while True:
        batch = mixer.sample_batch(batch_size * BATCHES_PER_MIX)
        yield from map(Batch, *(values.chunk(BATCHES_PER_MIX) for values in batch))


def train_network(model: Checkpoint, mixer: Mixer, recipe: Recipe, output_path: Path) -> None:
    """Trains `model` in place, and saves it to `output_path` REPORT_COUNT times."""
    network = model.network.train()
    constrain_weights(network)
    optimisers = _create_optimisers(network, recipe)
    penalty = SparsityPenalty(network, model.layout)
    batches = iterate_batches(mixer, recipe.batch)
    losses: list[Tensor] = []
    start_time, report_count = time.monotonic(), 1
    for step, (progress, learning_rate_share) in enumerate(iterate_schedule(recipe.steps, recipe.minutes)):
        batch = next(batches)
        frames = model.stage(batch.log_mel)
        if step % DENSITY_INTERVAL_STEPS == 0:
            penalty.measure_densities(frames)
        copies = frames[: round(recipe.masked_share * len(frames))]
        copies = torch.where(sample_mask(copies), compute_trailing_mean(copies), copies)
        logits = compute_sliding_logits(network, torch.cat([frames, copies]), model.layout.first_frame)
        loss = compute_loss(logits, Batch(*(torch.cat([values, values[: len(copies)]]) for values in batch)))
        loss += CONSISTENCY_LOSS_WEIGHT * compute_consistency_loss(logits[..., 0], select_frames(batch.voice))
        # A leaky activation has no zeros to skip.
        (loss if model.layout.slope else loss + penalty()).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * learning_rate_share
            optimiser.step()
            optimiser.zero_grad()
        constrain_weights(network)
        losses.append(loss.detach())
        model.provenance["completed_steps"] = step + 1
        if progress * REPORT_COUNT >= report_count:
            explanation_cost, detection_cost = penalty.compute_costs(penalty.densities).tolist()
            print(
                f"step {step + 1}, {time.monotonic() - start_time:.0f} s: loss {torch.stack(losses).mean():.4f}, "
                f"{explanation_cost:.1f} M per explanation, {detection_cost:.2f} M per decision",
                flush=True,
            )
            losses, report_count = [], report_count + 1
            model.save(output_path)
    network.eval()
    model.save(output_path)
