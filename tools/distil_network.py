"""Train the small network whose features tell the calibrated model of faces, people and things.

usage: python tools/distil_network.py OUTPUT.npz PICTURE_OR_VIDEO...

It starts as the first three stages of ResNet-18 with under half of each block's inner channels.
It is then taught to give the principal components of DINOv2's features, while keeping close to the
whole ResNet's, which stops a few hundred pictures from narrowing it. No gaze is used.
docs/calibrated.md lists the pictures of the shipped weights.
Needs torch and transformers.
"""

import itertools
import sys

import cv2
import numpy as np
import scipy.linalg
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional
from transformers import AutoModel

import ecogaze

BLOCKS = [f"layer{stage}.{block}" for stage in (1, 2, 3) for block in (0, 1)]
INNER_WIDTHS = (32, 16, 48, 48, 96, 80)
TAPS = {"fine": 3, "coarse": 5}  # the blocks that feed the two heads
TEACHER_LAYERS = (6, 9)
FEATURES = 64
SIDE, TEACHER_SIDE = 161, 224
CROPS, BATCH, STEPS = 1200, 16, 1100
MEAN, SPREAD = torch.tensor([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]])[..., None, None]


def random_crops(paths, random):
    """Return [crop, channel, row, column] parts of pictures, of many sizes, some of them grey."""
    pictures = []
    for path in paths:
        if path.endswith((".avi", ".mp4")):
            frames = itertools.islice(ecogaze.open_video(path), 0, 300, 12)
            pictures += [frame.rgb() for frame in frames]
        else:
            pictures.append(cv2.imread(path)[..., ::-1])
    pictures = [picture for picture in pictures if min(picture.shape[:2]) >= 140]
    crops = []
    for index in random.permutation(CROPS) % len(pictures):
        picture = pictures[index]
        side = int(min(picture.shape[:2]) * random.uniform(0.45, 1))
        top, left = (random.integers(extent - side + 1) for extent in picture.shape[:2])
        crop = picture[top : top + side, left : left + side]
        crop = cv2.resize(crop, (TEACHER_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        crop = crop * random.uniform(0.9, 1.1, 3) * random.uniform(0.6, 1.15)
        crops.append(crop.mean(2, keepdims=True).repeat(3, 2) if random.random() < 0.08 else crop)
    return torch.tensor(np.clip(crops, 0, 255), dtype=torch.float32).permute(0, 3, 1, 2)


def teacher_components(crops):
    """Return the leading components of DINOv2's features, less their mean at each place."""
    model = AutoModel.from_pretrained("facebook/dinov2-small").eval().bfloat16()
    model.encoder.layer = model.encoder.layer[: max(TEACHER_LAYERS) + 1]
    tokens = []
    for batch in crops.split(4):
        states = model(batch.bfloat16(), output_hidden_states=True).hidden_states
        layers = [functional.layer_norm(states[n][:, 1:], (384,)) for n in TEACHER_LAYERS]
        tokens.append(torch.cat(layers, -1).float())
    tokens = torch.cat(tokens)
    tokens -= tokens.mean(0)
    sample = tokens.flatten(0, 1)[::7]
    variances, axes = torch.linalg.eigh(sample.T @ sample / len(sample))
    components = tokens @ (axes[:, -FEATURES:] / variances[-FEATURES:] ** 0.25).flip(1)
    return (components / components.std()).unflatten(1, (16, 16)).permute(0, 3, 1, 2)


def resnet_layers():
    """Return {name: [weights, bias]}, with batch normalisation folded in."""
    stored = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))

    def folded(convolution, norm):
        gain = stored[f"{norm}.weight"] / (stored[f"{norm}.running_var"] + 1e-5).sqrt()
        bias = stored[f"{norm}.bias"] - gain * stored[f"{norm}.running_mean"]
        return [stored[f"{convolution}.weight"] * gain[:, None, None, None], bias]

    layers = {"stem": folded("conv1", "bn1")}
    for index, block in enumerate(BLOCKS):
        layers[f"in{index}"] = folded(f"{block}.conv1", f"{block}.bn1")
        layers[f"out{index}"] = folded(f"{block}.conv2", f"{block}.bn2")
        if f"{block}.downsample.0.weight" in stored:
            layers[f"skip{index}"] = folded(f"{block}.downsample.0", f"{block}.downsample.1")
    return layers


def convolve(values, layer, stride=1):
    # Zero padding would tell the network where the centre is, which the centre prior alone should.
    margin = layer[0].shape[-1] // 2
    padded = functional.pad(values, [margin] * 4, "replicate") if margin else values
    return functional.conv2d(padded.contiguous(memory_format=torch.channels_last), *layer, stride)


def run_blocks(layers, pictures):
    """Return each block's inner and outer activations."""
    values = functional.max_pool2d(convolve(pictures, layers["stem"], 2).relu(), 3, 2, 1)
    inner, outer = [], []
    for index in range(len(BLOCKS)):
        skip = layers.get(f"skip{index}")
        inner.append(convolve(values, layers[f"in{index}"], 2 if skip else 1).relu())
        passed = convolve(values, skip, 2) if skip else values
        values = (convolve(inner[-1], layers[f"out{index}"]) + passed).relu()
        outer.append(values)
    return inner, outer


def on_teacher_grid(values):
    return functional.interpolate(functional.avg_pool2d(values, 2, 1), (16, 16), mode="bilinear")


def as_rows(values):
    return values.permute(0, 2, 3, 1).flatten(0, 2)


def regress(inputs, targets, ridge):
    """Return the (inputs, targets) weights and the bias of a ridge regression."""
    centred = inputs - inputs.mean(0)
    gram = (centred.T @ centred).double()
    gram += ridge * gram.diag().mean() * torch.eye(len(gram))
    weights = torch.linalg.solve(gram, (centred.T @ targets).double()).float()
    return weights, targets.mean(0) - inputs.mean(0) @ weights


def pruned(whole, pictures):
    """Keep the inner channels that best stand in for the others."""
    layers = {name: [part.clone() for part in layer] for name, layer in whole.items()}
    for index, inner in enumerate(run_blocks(whole, pictures)[0]):
        rows, (weights, bias) = as_rows(inner)[::3], layers[f"out{index}"]
        effect = (rows - rows.mean(0)) * weights.square().sum((0, 2, 3)).sqrt()
        kept = scipy.linalg.qr(effect[-8000:], mode="r", pivoting=True)[1][: INNER_WIDTHS[index]]
        mix, offset = regress(rows[:, kept], rows, 1e-4)
        layers[f"in{index}"] = [part[kept] for part in layers[f"in{index}"]]
        layers[f"out{index}"] = [
            torch.einsum("oiyx,ki->okyx", weights, mix),
            bias + weights.sum((2, 3)) @ offset,
        ]
    return layers


def fit_heads(layers, pictures, components):
    taps = [[], []]
    for batch in pictures.split(BATCH):
        outer = run_blocks(layers, batch)[1]
        for rows, block in zip(taps, TAPS.values(), strict=True):
            rows.append(as_rows(on_teacher_grid(outer[block])))
    fine, coarse = map(torch.cat, taps)
    weights, bias = regress(torch.cat([fine, coarse], 1), as_rows(components), 0.03)
    for name, part in zip(TAPS, weights.split([fine.shape[1], coarse.shape[1]]), strict=True):
        layers[name] = [part.T[..., None, None].contiguous(), bias / 2]


def train(layers, whole, pictures, components, random):
    parts = [part.requires_grad_() for layer in layers.values() for part in layer]
    rates = [0.006 * part.std().item() for part in parts]
    optimiser = torch.optim.Adam([{"params": [part]} for part in parts])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, STEPS, pct_start=0.1)
    for step in range(STEPS):
        chosen = random.choice(len(pictures), BATCH, replace=False)
        batch, wanted = pictures[chosen], components[chosen]
        if step % 2:
            batch, wanted = batch.flip(3), wanted.flip(3)
        with torch.autocast("cpu", torch.bfloat16):
            anchors, outer = run_blocks(whole, batch)[1], run_blocks(layers, batch)[1]
            heads = [convolve(outer[block], layers[name]) for name, block in TAPS.items()]
        error = functional.mse_loss(sum(on_teacher_grid(head.float()) for head in heads), wanted)
        drift = sum(
            functional.mse_loss(outer[n].float(), anchors[n].float()) / anchors[n].float().var()
            for n in TAPS.values()
        )
        optimiser.zero_grad()
        (error + drift).backward()
        optimiser.step()
        schedule.step()
        if step % 50 == 0:
            print(f"step {step}: error {error.item():.3f}, drift {drift.item():.3f}", flush=True)


def save(layers, path):
    """Write [row, column, input, output] weights as bytes with a scale for each output."""
    weights, bias = layers["stem"]
    layers["stem"] = [weights / SPREAD, bias - (weights * MEAN / SPREAD).sum((1, 2, 3))]
    arrays = {}
    for name, (weights, bias) in layers.items():
        kernel = weights.permute(2, 3, 1, 0).detach().numpy()
        scale = np.abs(kernel).max((0, 1, 2)).clip(min=1e-12) / 127
        # The stem sees values far from 0, so its rounding errors would not cancel.
        stored = kernel / scale if name == "stem" else np.round(kernel / scale).astype(np.int8)
        arrays |= {name: stored, f"{name}_scale": scale, f"{name}_bias": bias.detach().numpy()}
    np.savez_compressed(path, **arrays)


def main(output, *paths):
    random = np.random.default_rng(0)
    with torch.no_grad():
        crops = (random_crops(paths, random) - MEAN) / SPREAD
        components = teacher_components(crops)
        pictures = functional.interpolate(crops, (SIDE, SIDE), mode="bilinear", antialias=True)
        whole = resnet_layers()
        layers = pruned(whole, pictures[:160])
        fit_heads(layers, pictures[:400], components[:400])
    train(layers, whole, pictures, components, random)
    save(layers, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
