# SPDX-License-Identifier: GPL-3.0-or-later
"""Refits a network's `speech` output on mixes in which speech and singing have the same levels over the backing.

The last hidden layer gains units that only `speech` reads, so the other outputs do not change.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from train.common.errors import InputError, run
from train.voice.checkpoint import Checkpoint, load_checkpoint
from train.voice.corpus import Corpus, Role, load_targets
from train.voice.mixer import AUGMENTATIONS, AugmentationConfig, Mixer
from train.voice.network import build_network, compute_sliding_logits
from train.voice.trainer import Recipe, select_frames

SOLO_VOICE = AugmentationConfig(0.38, 0.0, 0.2, 0.35, 0.75, -15, 3)
MATCHED_AUGMENTATIONS = {
    Role.SONGS: replace(AUGMENTATIONS[Role.SONGS], share=0.2),
    Role.VOCALS: SOLO_VOICE,
    Role.INSTRUMENTALS: replace(AUGMENTATIONS[Role.INSTRUMENTALS], share=0.04),
    Role.SPEECH: SOLO_VOICE,
}
CROPS = Recipe(steps=450, batch=8, windows=24)
# The last hidden layer (linear, batch normalisation, activation) and the output layer.
HEAD_MODULE_COUNT = 4
EXTRA_UNIT_COUNT = 32
STEP_COUNT, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 3000, 512, 5e-3, 0.1


@torch.no_grad()
def sample_activations(model: Checkpoint, mixer: Mixer) -> tuple[Tensor, Tensor]:
    """The inputs of the last hidden layer for voiced windows, and each window's `speech` target."""
    activations, targets = [], []
    for _ in range(CROPS.steps):
        batch = mixer.sample_batch(CROPS.batch)
        values = compute_sliding_logits(
            model.network[:-HEAD_MODULE_COUNT], model.stage(batch.log_mel), model.layout.first_frame
        )
        is_voiced = select_frames(batch.voice) > 0.5
        activations.append(values[is_voiced])
        targets.append(select_frames(batch.is_speech)[is_voiced])
    return torch.cat(activations), torch.cat(targets)


def refit_speech_output(model: Checkpoint, activations: Tensor, targets: Tensor) -> Checkpoint:
    """Returns a copy of `model` with EXTRA_UNIT_COUNT more hidden units, fitted with equal weight on both classes."""
    if not 0 < targets.mean() < 1:
        raise InputError("the corpus needs both speech and singing")
    with torch.no_grad():
        shared = model.network[-HEAD_MODULE_COUNT:-1](activations)
    extra = build_network(replace(model.layout, dense=(*model.layout.dense[:-1], EXTRA_UNIT_COUNT)))
    extra, output = extra[-HEAD_MODULE_COUNT:-1], nn.Linear(shared.shape[1] + EXTRA_UNIT_COUNT, 1)
    optimiser = torch.optim.AdamW([*extra.parameters(), *output.parameters()], LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEP_COUNT)
    for rows in torch.randint(len(targets), (STEP_COUNT, BATCH_SIZE)):
        logits = output(torch.cat([shared[rows], extra(activations[rows])], 1))[:, 0]
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(logits, targets[rows], pos_weight=1 / targets.mean() - 1).backward()
        optimiser.step()
        schedule.step()

    state = model.network.state_dict()
    for name, values in extra.state_dict().items():
        if values.ndim:
            state[name] = torch.cat([state[name], values])
    layout = replace(model.layout, dense=(*model.layout.dense[:-1], output.in_features))
    network = build_network(layout).eval()
    weight_name = f"{len(network) - 1}.weight"
    state[weight_name] = functional.pad(state[weight_name], (0, EXTRA_UNIT_COUNT))
    network.load_state_dict(state)
    index = list(layout.outputs).index("speech")
    network[-1].weight.data[index], network[-1].bias.data[index] = output.weight.data[0], output.bias.data[0]
    return Checkpoint(layout, model.stage, network, model.provenance | {"speech_refit": True})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the output of train.voice.train or train.voice.bandwidth")
    parser.add_argument("corpus", type=Path, help="the training directory, with speech and vocals subdirectories")
    parser.add_argument("output", type=Path, help="the checkpoint to write")
    options = parser.parse_args()
    torch.manual_seed(CROPS.seed)
    model = load_checkpoint(options.checkpoint)
    if "speech" not in model.layout.outputs:
        raise InputError(f"{options.checkpoint}: the network has no speech output")
    corpus = Corpus(options.corpus, torch.device("cpu"))
    mixer = Mixer(corpus, load_targets(corpus, None), CROPS.frame_count, augmentations=MATCHED_AUGMENTATIONS)
    refit_speech_output(model, *sample_activations(model, mixer)).save(options.output)


if __name__ == "__main__":
    run(main)
