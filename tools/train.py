"""Retrain every shipped weight: the two networks, the landscapes and the eye movements.

Usage, in a clone after `pip install -e ".[train]"`:

    python tools/train.py DATA WORK [--only networks|landscapes|eyes] [--effort 1]

DATA has stills/SET/fixations.csv beside the photographs, and clips/SET/ with videos and gaze. The
weights go into the package. WORK/left_out gets, for each clip, a parameter file from fits that did
not see it; bench/attention_accuracy.py scores those. It takes about 45 minutes on one core.
"""

import argparse
import dataclasses
import json
from pathlib import Path

import torch
from training import landscape
from training.captions import train_captions
from training.drawings import drawings
from training.export import Unbatched, export
from training.eyes import fit_eyes
from training.head import Head, fit_kinds, lesson, train_member
from training.mobilenet import train_mobilenet
from training.photographs import Photograph, read_photographs
from training.scenes import scene

from ecogaze.calibration.measuring import measure_clip
from ecogaze.calibration.validation import assign_folds
from ecogaze.dataset import Clip, open_dataset
from ecogaze.model import CalibratedParameters, calibrated, load_parameters, save_parameters
from ecogaze.model.parameters import to_record
from ecogaze.saliency.attention.dinov2 import DEFAULT_MODEL, find_checkpoint
from ecogaze.saliency.attention.networks import DATA, NETWORKS
from ecogaze.video import Frame

DEFAULTS = Path(calibrated.__file__).with_name("defaults.json")
MEMBERS, DRAWINGS, SCENES = 3, 300, 120
HEAD_STEPS, MOBILENET_STEPS, CAPTION_STEPS = 3000, 7000, 2000
SECONDS, EYE_FOLDS = 15, 4
PLACES = "sun500"  # the photographs that serve as ground under a drone


def train_networks(photographs: list[Photograph], work: Path, effort: float) -> None:
    """Train the head on DINOv2, and then the small network with the head as its teacher."""
    both_ways = photographs + [each.mirrored() for each in photographs]
    pictures = both_ways + drawings(photographs, round(effort * DRAWINGS), seed=1)
    deep, dinov2 = NETWORKS["dinov2-head"], find_checkpoint(DEFAULT_MODEL)
    tokens = [
        torch.tensor(deep.input_for(Frame.from_array(each.rgb), dinov2)).bfloat16()
        for each in pictures
    ]
    fits = [train_member(pictures, tokens, n, round(effort * HEAD_STEPS)) for n in range(MEMBERS)]
    members, (prior, *_) = zip(*fits, strict=True)
    head = Head(members).eval()
    export(head, deep.file, (5, 7, tokens[0].shape[2]), 1.0)
    (work / "still_centre.json").write_text(json.dumps(prior.mean_weight()))

    kinds = fit_kinds(both_ways, tokens[: len(both_ways)])
    taught = [lesson(head, kinds, each) for each in tokens]
    small = train_mobilenet(pictures, taught, prior, round(effort * MOBILENET_STEPS))
    whole = train_captions(small, both_ways, round(effort * CAPTION_STEPS))
    export(Unbatched(whole), NETWORKS["mobilenet"].file, (64, 96, 3), 255.0)


def fit_landscapes(
    photographs: list[Photograph], clips: list[Clip], work: Path, effort: float
) -> None:
    """Fit both sources' weights to all clips, and again without each clip and its copies."""
    still_centre = json.loads((work / "still_centre.json").read_bytes())
    grounds = [each for each in photographs if each.name.startswith(PLACES)]
    start = CalibratedParameters(
        landscape=landscape.unfitted("attention"), deep_landscape=landscape.unfitted("deep")
    )
    shipped, left_out, footage = {}, {}, None
    for source in landscape.NETWORKS:
        measured = [measure_clip(clip, start, source, SECONDS) for clip in clips]
        footage = footage or assign_folds(measured, len(clips))
        recorded = list(map(landscape.clip_examples, measured))
        scenes = (scene(n, grounds) for n in range(round(effort * SCENES)))
        drawn = list(filter(None, (landscape.scene_examples(each, source) for each in scenes)))
        for omitted in [-1, *sorted(set(footage))]:
            kept = [each for each, own in zip(recorded, footage, strict=True) if own != omitted]
            left_out[source, omitted] = landscape.fit_landscape(source, kept, drawn, still_centre)
        shipped[source] = dataclasses.asdict(left_out[source, -1])
    (DATA / "weights.json").write_text(json.dumps(shipped, indent=2) + "\n")
    for clip, own in zip(clips, footage, strict=True):
        unseen = CalibratedParameters(
            landscape=left_out["attention", own], deep_landscape=left_out["deep", own]
        )
        save_parameters(unseen, work / "left_out" / f"{clip.name}.json")


def fit_all_eyes(clips: list[Clip], work: Path) -> None:
    """Fit the eye movements to all clips, and again without each of a few sets of them."""
    measured = [measure_clip(clip, CalibratedParameters()) for clip in clips]
    folds = assign_folds(measured, EYE_FOLDS)
    fits = {
        omitted: fit_eyes(
            [each for each, fold in zip(measured, folds, strict=True) if fold != omitted]
        )
        for omitted in [-1, *range(EYE_FOLDS)]
    }
    record = to_record(fits[-1])
    del record["landscape"], record["deep_landscape"]
    DEFAULTS.write_text(json.dumps(record, indent=2) + "\n")
    for clip, fold in zip(clips, folds, strict=True):
        unseen = load_parameters(path := work / "left_out" / f"{clip.name}.json")
        landscapes = {"landscape": unseen.landscape, "deep_landscape": unseen.deep_landscape}
        save_parameters(dataclasses.replace(fits[fold], **landscapes), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=["networks", "landscapes", "eyes"])
    parser.add_argument("--effort", type=float, default=1.0, help="0.02 makes a quick trial run")
    given = parser.parse_args()
    torch.set_flush_denormal(True)
    given.work.mkdir(parents=True, exist_ok=True)
    photographs = list(read_photographs(given.data / "stills"))
    clips = [clip for clip in open_dataset(given.data / "clips") if clip.sources]
    if given.only in (None, "networks"):
        train_networks(photographs, given.work, given.effort)
    if given.only in (None, "landscapes"):
        fit_landscapes(photographs, clips, given.work, given.effort)
    if given.only in (None, "eyes"):
        fit_all_eyes(clips, given.work)


if __name__ == "__main__":
    main()
