"""Prints the errors of the stable fit, and how well simulate, fit, simulate closes on videos.

python bench/fit_accuracy.py [VIDEO...]
"""

import itertools
import sys

import numpy as np
from scipy.stats import levy_stable

import ecogaze
from ecogaze import fitting
from ecogaze.model import ACTIONS, PaperParameters
from ecogaze.model.shift import Noise, ShiftParameters

SHIFTS = {
    "published": ShiftParameters(),
    "short": ShiftParameters(Noise(2, 3), Noise(2, 30), Noise(1.5, 120)),
    "long": ShiftParameters(Noise(1.8, 16), Noise(1.6, 100), Noise(1.3, 400)),
}


def stable_errors():
    errors = []
    cases = itertools.product(np.linspace(1.1, 2, 10), [-1, 0, 0.5, 1], range(25))
    for seed, (alpha, beta, _) in enumerate(cases):
        law = ecogaze.stable.fit(levy_stable.rvs(alpha, beta, size=10_000, random_state=seed))
        errors.append([law.alpha - alpha, law.gamma - 1])
    within = (np.abs(errors) < 0.05).all(axis=1).sum()
    rms = np.sqrt(np.mean(np.square(errors), axis=0)).round(3)
    print(f"stable fit: {within} of {len(errors)} within 0.05 and 5 %; rms of α, γ: {rms}")


def medians(shifts):
    return np.array([np.median(shifts.amplitude_px[shifts.label == name]) for name in ACTIONS])


def close_loop(path, seeds):
    source = ecogaze.open_video(path)
    size = 160, round(160 * source.size[1] / source.size[0])
    frames = np.uint8([frame.shrunk_rgb(size).round() for frame in itertools.islice(source, 150)])
    video = ecogaze.open_video(frames, fps=source.fps)

    def simulate(parameters):
        run = ecogaze.simulate(video, 60, next(seeds), parameters=parameters)
        return fitting.measure_shifts(run.gaze)

    for name, shift in SHIFTS.items():
        first = simulate(PaperParameters(shift=shift))
        for given in (video, None):
            again = simulate(fitting.fit_motor(first, given).parameters)
            errors = (100 * (medians(again) / medians(first) - 1)).round()
            print(path, name, "with video" if given else "without", errors, "%", flush=True)


if __name__ == "__main__":
    counter = itertools.count()
    for argument in sys.argv[1:]:
        close_loop(argument, counter)
    stable_errors()
