"""Load crops of where people will look into PyTorch, from two worker processes.

With recorded gaze, it prints the share of that gaze inside the crops, beside the share inside a
fixed crop of the centre.
"""

import argparse

import cv2
import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

import ecogaze

CROP_SHARE = 1 / 3  # of the frame's shorter side
SIDE = 64  # of the crop that the network gets


class FoveatedCrops(IterableDataset):
    """One [channel, row, column] crop a frame, sharp in its middle. Workers share the videos."""

    def __init__(self, paths):
        self.paths = paths

    def __iter__(self):
        worker, videos = get_worker_info(), list(enumerate(self.paths))
        for number, path in videos[worker.id :: worker.num_workers] if worker else videos:
            video = ecogaze.open_video(path, threads=1)
            source = ecogaze.saliency.open_source("attention", video.size, video.fps)
            side = round(CROP_SHARE * min(video.size))
            for frame in video:
                left, top = best_corner(source.step(frame), video.size, side)
                crop = frame.rgb()[top : top + side, left : left + side]
                small = cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
                blurred = ecogaze.rendering.foveal_blur(small, (SIDE / 2, SIDE / 2), growth=0.1)
                box = torch.tensor([left, top, left + side, top + side])
                yield torch.from_numpy(blurred).permute(2, 0, 1), number, box


def best_corner(shares, size, side):
    """Return the (left, top) of a square of this side around the most attention."""
    cell = np.divide(size, shares.shape[::-1])
    held = gaussian_filter(shares, side / 4 / cell[::-1], mode="constant")
    middle = (np.unravel_index(held.argmax(), held.shape)[::-1] + np.array(0.5)) * cell
    return (middle - side / 2).clip(0, np.subtract(size, side)).astype(int)


def shares_inside(trial, boxes):
    """Return the share of the gaze on the picture in each frame's box, and in a centred one."""
    gaze = trial.seen.take(np.isfinite(trial.seen.x))
    corners = boxes[trial.clock.frame_of(gaze.time_s)].reshape(-1, 2, 2)
    centred = corners - corners.mean(axis=1, keepdims=True) + np.divide(gaze.size, 2)
    return [
        ((gaze.points >= box[:, 0]) & (gaze.points < box[:, 1])).all(axis=1).mean()
        for box in (corners, centred)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--gaze", nargs="+", default=[], help="people's gaze on each video")
    given = parser.parse_args()
    if given.gaze and len(given.gaze) != len(given.videos):
        parser.error("--gaze needs one file for each video")
    trials = list(map(ecogaze.open_trial, given.gaze, given.videos))

    boxes = [[] for _ in given.videos]
    loader = DataLoader(FoveatedCrops(given.videos), batch_size=16, num_workers=2)
    for crops, numbers, places in loader:
        print("batch of", tuple(crops.shape))  # a training step goes here
        for number, box in zip(numbers.tolist(), places.tolist(), strict=True):
            boxes[number].append(box)

    for path, trial, own in zip(given.gaze, trials, boxes, strict=False):
        followed, centred = shares_inside(trial, np.array(own))
        print(f"{path}: {followed:.0%} of this gaze in the crops, {centred:.0%} in a centre crop")
