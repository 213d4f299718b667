# SPDX-License-Identifier: GPL-3.0-or-later
"""Generates random mixes from a corpus: crops shifted in pitch and tempo, layered and processed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from train.common.errors import InputError
from train.common.library import FRAME_RATE, MEL_FLOOR
from train.voice import effects
from train.voice.corpus import Corpus, Role, Targets, get_filterbank
from train.voice.effects import from_decibels, sample_bernoulli, sample_uniform

STRETCHES = torch.linspace(-1, 1, 81).mul(0.26).exp()
MAX_LOG_TEMPO = 0.22
# A collection is drawn in proportion to its length to this power, so that small ones are sampled too.
COLLECTION_POWER = 0.75
# How much more often a collection that the user emphasises is drawn.
EMPHASIS = 3
# The mel magnitude of a mastered song's loud frames, which the corpus scales to 1.
TYPICAL_MAGNITUDE = 10.0


@dataclass(frozen=True)
class AugmentationConfig:
    """The share of crops whose lead has a role, the probability of each effect, and the range of the backing level."""

    share: float
    doubled: float
    gated: float
    reverberated: float
    backed: float
    quietest_backing_db: float
    loudest_backing_db: float


AUGMENTATIONS = {
    Role.SONGS: AugmentationConfig(0.53, 0.0, 0.02, 0.12, 0.25, -16, -2),
    Role.VOCALS: AugmentationConfig(0.19, 0.2, 0.3, 0.6, 0.88, -8, 9),
    Role.INSTRUMENTALS: AugmentationConfig(0.21, 0.08, 0.1, 0.25, 0.5, -12, 5),
    Role.SPEECH: AugmentationConfig(0.07, 0.0, 0.2, 0.35, 0.8, -18, 5),
}


class Batch(NamedTuple):
    """`log_mel` is (crops, frames, bands). `voice` and `is_speech` are (crops, frames), from 0 to 1."""

    log_mel: Tensor
    voice: Tensor
    is_speech: Tensor


def to_log_mel(power: Tensor) -> Tensor:
    return (power.sqrt() * TYPICAL_MAGNITUDE).clamp(min=MEL_FLOOR).log()


class Mixer:
    def __init__(
        self,
        corpus: Corpus,
        targets: Targets,
        frames: int,
        emphasised: Sequence[str] = (),
        augmentations: Mapping[Role, AugmentationConfig] = AUGMENTATIONS,
    ) -> None:
        self._spectrum, self._voice, self._frames = corpus.spectrum, targets.voice, frames
        device = self._voice.device
        self._span = int(frames * torch.e**MAX_LOG_TEMPO) + 2
        if sum(entry.length for entry in targets.entries) < 2 * self._span:
            raise InputError(f"training needs at least {2 * self._span / FRAME_RATE:.0f} s of labelled audio")
        self._filterbanks = torch.stack([get_filterbank(stretch) for stretch in STRETCHES.tolist()]).to(device)
        self._augmentations = torch.tensor([list(vars(augmentations[role]).values()) for role in Role], device=device)
        self._roles = torch.zeros(len(self._voice), dtype=torch.long, device=device)
        weights = self._compute_frame_weights(targets, augmentations)
        for directory in emphasised:
            matches = [entry for entry in targets.entries if directory in entry.collection.split("/")]
            if not matches:
                raise InputError(f"no labelled recording is under a directory named {directory}")
            for entry in matches:
                weights[entry.frames] *= EMPHASIS
        # A crop must not run on into a recording without labels, nor a backing into a voice.
        usable = self._compute_span_maximum((weights == 0).float()) == 0
        voiceless = usable * (self._compute_span_maximum(self._voice) < 0.25)
        self._lead_cumulative_weights = (weights * usable).cumsum(0)
        self._backing_cumulative_weights = (weights * voiceless).cumsum(0)
        self._has_backing = bool(self._backing_cumulative_weights[-1] > 0)
        if not self._lead_cumulative_weights[-1] > 0:
            raise InputError(f"training needs a labelled recording of {self._span / FRAME_RATE:.0f} s or more")

    def _compute_frame_weights(self, targets: Targets, augmentations: Mapping[Role, AugmentationConfig]) -> Tensor:
        lengths: Counter[tuple[Role, str]] = Counter()
        for entry in targets.entries:
            lengths[entry.role, entry.collection] += entry.length
        totals = {role: sum(n**COLLECTION_POWER for (other, _), n in lengths.items() if other == role) for role in Role}
        weights = torch.zeros_like(self._voice, dtype=torch.double)
        for entry in targets.entries:
            density = lengths[entry.role, entry.collection] ** (COLLECTION_POWER - 1) / totals[entry.role]
            weights[entry.frames] = augmentations[entry.role].share * density
            self._roles[entry.frames] = entry.role.value
        return weights

    def _compute_span_maximum(self, values: Tensor) -> Tensor:
        """The maximum over the span that starts at each frame; 1 where that passes the end."""
        return functional.max_pool1d(functional.pad(values, (0, self._span - 1), value=1)[None], self._span, 1)[0]

    def _sample_starts(self, cumulative_weights: Tensor, count: int) -> Tensor:
        points = (
            torch.rand(count, dtype=cumulative_weights.dtype, device=cumulative_weights.device) * cumulative_weights[-1]
        )
        return torch.searchsorted(cumulative_weights, points, right=True).clamp(
            max=len(cumulative_weights) - self._span
        )

    def _sample_positions(self, starts: Tensor) -> Tensor:
        """Where each frame of a crop lies in its span, shaped (crops, frames, 1)."""
        rate = torch.exp(sample_uniform(starts, -MAX_LOG_TEMPO, MAX_LOG_TEMPO) * sample_bernoulli(starts, 0.8))
        return rate * torch.arange(self._frames, device=starts.device)[:, None]

    def _extract_crops(self, starts: Tensor, positions: Tensor) -> Tensor:
        """Mel power at a random pitch."""
        pitch = (sample_uniform(starts, 0, 0.5) + sample_uniform(starts, 0, 0.5)).flatten() * (len(STRETCHES) - 1)
        rows = starts[:, None] + torch.arange(self._span, device=starts.device)
        mel = self._spectrum[rows].float() @ self._filterbanks[pitch.round().long()]
        before = positions.long().expand(-1, -1, mel.shape[2])
        return torch.lerp(mel.gather(1, before), mel.gather(1, before + 1), positions.frac()).square()

    def sample_batch(self, count: int) -> Batch:
        starts = self._sample_starts(self._lead_cumulative_weights, count)
        positions = self._sample_positions(starts)
        indices = starts[:, None, None] + positions.round().long()
        voice, is_speech = self._voice[indices], self._roles[indices] == Role.SPEECH.value
        augmentation = self._augmentations[self._roles[starts + self._span // 2]].T[..., None, None]
        _, doubled, gated, reverberated, backed, quietest, loudest = augmentation

        power = self._extract_crops(starts, positions)
        harmony = self._extract_crops((starts - torch.randint_like(starts, 3)).clamp(min=0), positions)
        power = power + harmony * (sample_bernoulli(power, doubled) * from_decibels(sample_uniform(power, -10, 0)))
        power = effects.apply_equaliser(effects.apply_compressor(effects.apply_gate(power, gated), 0.3), 6)
        power = effects.add_reverb(effects.add_echo(power, 0.1), reverberated)
        if self._has_backing:
            starts = self._sample_starts(self._backing_cumulative_weights, count)
            backing = effects.apply_equaliser(self._extract_crops(starts, self._sample_positions(starts)), 6)
            decibels = torch.lerp(quietest, loudest, sample_uniform(power, 0, 1))
            power = power + backing * (sample_bernoulli(power, backed) * from_decibels(decibels))
        power = effects.limit_bands(effects.add_noise(effects.apply_compressor(power, 0.2), 0.12), 0.15)
        power, voice = effects.apply_fade(power, voice, 0.06)
        power = power * from_decibels(sample_uniform(power, -24, 8) * sample_bernoulli(power, 0.3))
        return Batch(to_log_mel(power), voice[..., 0], is_speech[..., 0].float())
