"""Load crops around simulated gaze into PyTorch: python foveated_crops.py clip.mp4 ..."""

import sys

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

import ecogaze

SIDE = 64


class FoveatedCrops(IterableDataset):
    """One [channel, row, column] crop a frame, sharp in its middle. Workers share the videos."""

    def __init__(self, paths):
        self.paths = paths

    def __iter__(self):
        worker = get_worker_info()
        for path in self.paths[worker.id :: worker.num_workers] if worker else self.paths:
            for frame, stages in ecogaze.model.Viewing(path, observers=1, seed=1, threads=1):
                corner = (stages.position[0] - SIDE / 2).clip(0, np.subtract(frame.size, SIDE))
                left, top = corner.astype(int)
                crop = frame.rgb()[top : top + SIDE, left : left + SIDE]
                gaze = stages.position[0] - (left, top)
                blurred = ecogaze.rendering.foveal_blur(crop, gaze, growth=0.1, threads=1)
                yield torch.from_numpy(blurred).permute(2, 0, 1)


if __name__ == "__main__":
    for batch in DataLoader(FoveatedCrops(sys.argv[1:]), batch_size=16, num_workers=2):
        print("batch of", tuple(batch.shape))
