"""Crop a wide video to 9:16 along a smooth path through its attention maps.

With no video, it reframes the demo's scene. With recorded gaze, it prints the share of that gaze
which stays in the picture, beside the share that a fixed crop of the centre keeps.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

import ecogaze

ASPECT = 9 / 16
PLACES = 101  # where the crop can stand, from the left edge to the right
PAN_COST_S = 0.5  # a pan across the whole frame must win this many seconds of everybody's gaze
SMOOTH_S = 0.5
MARGIN = 0.2  # the outer part of each half of the crop, in which attention counts for less
SETTLING_S = 0.4
CUT_RISE = 2


def shots(video, parameters):
    """Yield each shot's attention as [frame, column] shares. No frame is kept."""
    shares, changes, before, looked = [], [], None, 0
    viewing = ecogaze.model.Viewing(video, observers=1, parameters=parameters, progress=True)
    for frame, stages in viewing:
        grey = frame.shrunk_grey((32, 18))
        changes.append(0 if before is None else np.abs(grey - before).mean())
        shares.append(stages.saliency[0].sum(axis=0))
        before = grey
        if stages.look.time_s != frame.time_s:
            continue
        # The model looks ten times a second, and can take fast motion for a cut. A real one is a
        # single frame since its last look that changes far more than those before it.
        cut = looked + np.argmax(changes[looked:])
        if stages.look.cut and changes[cut] > CUT_RISE * max(changes[max(cut - 3, 0) : cut]):
            late = len(changes) - cut
            yield np.array(shares[:-late])
            shares = shares[-1:] * late
        looked = len(changes)
    yield np.array(shares)


def steady_path(shares, crop_share, fps):
    """Return the crop's left edge in each frame of one shot, as a share of the frame's width."""
    lefts = np.linspace(0, 1 - crop_share, PLACES)
    # Attention counts for less near the crop's sides, or its subject would often be cut in half.
    middles = (np.arange(shares.shape[1]) + 0.5) / shares.shape[1]
    off_middle = 2 * (middles[:, None] - lefts) / crop_share - 1
    covered = ((1 - np.abs(off_middle)) / MARGIN).clip(0, 1)  # [column, place]
    pan_costs = PAN_COST_S * np.abs(lefts[:, None] - lefts)

    # A shot's first maps favour the centre, where eyes still are. The crop should be ahead of them.
    settled = min(round(SETTLING_S * fps), len(shares) - 1)
    shares = shares[np.maximum(np.arange(len(shares)), settled)]

    # Viterbi's algorithm finds the path that holds most attention, less the cost of its pans.
    best, came_from = np.zeros(PLACES), np.empty((len(shares), PLACES), np.uint8)
    for index, columns in enumerate(shares):
        arrivals = best - pan_costs
        came_from[index] = arrivals.argmax(axis=1)
        best = arrivals.max(axis=1) + columns @ covered / fps
    path = [best.argmax()]
    for origins in came_from[:0:-1]:
        path.append(origins[path[-1]])
    return gaussian_filter1d(lefts[path[::-1]], SMOOTH_S * fps, mode="nearest")


def plan(video, parameters=None):
    """Return the crop's (width, height), and its left edge in each frame, in pixels."""
    width, height = video.size
    # Most players need even sides.
    crop = 2 * round(height * ASPECT / video.pixel_aspect / 2), height - height % 2
    if not 0 < crop[0] < width:
        raise ValueError(f"a video of {width}x{height} has no sides to crop for 9:16")
    paths = [steady_path(shares, crop[0] / width, video.fps) for shares in shots(video, parameters)]
    return crop, np.round(np.concatenate(paths) * width).astype(int)


def kept_shares(trial, crop_width, lefts):
    """Return the share of the gaze on the picture that the path keeps, and that the centre does."""
    gaze = trial.seen.take(np.isfinite(trial.seen.x))
    followed, centred = lefts[trial.clock.frame_of(gaze.time_s)], (gaze.size[0] - crop_width) / 2
    return [
        np.mean((gaze.x >= left) & (gaze.x < left + crop_width)) for left in (followed, centred)
    ]


def reframe(path, output, gaze=None):
    if any(output.exists() and output.samefile(each) for each in (path, gaze) if each):
        raise ValueError(f"{output} is an input; give another name with -o")
    ecogaze.video.check_video_path(output)
    video = ecogaze.open_video(path)
    trial = ecogaze.open_trial(gaze, path) if gaze else None
    (width, height), lefts = plan(video)
    crops = (frame.rgb()[:height, lefts[frame.index] :][:, :width] for frame in video)
    ecogaze.video.write_video(
        output, crops, clock=video.clock(), pixel_aspect=video.pixel_aspect, preset="veryfast"
    )
    print(f"{output}: {len(lefts)} frames of {width}x{height}, without sound")
    if trial is None:
        print("Give recorded gaze with --gaze to measure how much of it the crop keeps.")
    elif "seed" in trial.gaze.metadata or {"action", "frame"} <= set(trial.gaze.columns):
        print("That gaze is simulated, so it is no evidence of what people would see.")
    else:
        followed, centred = kept_shares(trial, width, lefts)
        print(f"recorded gaze kept: {followed:.0%} by this path, {centred:.0%} by the centre crop")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path)
    parser.add_argument("-o", "--output", type=Path, default="reframed.mp4")
    parser.add_argument("--gaze", type=Path, help="people's gaze on the video")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            if given.video is None:
                given.video = Path(folder, "scene.mp4")
                scene = ecogaze.demo.scene_frames()
                ecogaze.video.write_video(given.video, scene, ecogaze.demo.FPS, crf=12)
            reframe(given.video, given.output, given.gaze)
        except (OSError, ValueError) as error:
            sys.exit(str(error))
