"""A made-up experiment to try the analyses on."""

from pathlib import Path

import cv2
import numpy as np

from ._base.arrays import Doubles
from ._base.outputs import PathLike, whole_folder
from .video import write_video

WIDTH, HEIGHT, FPS, RATE_HZ, SHOWN_S = 640, 360, 25, 500, 3
# Where the target is at the start and at the end.
TARGETS = {
    "rolling.mp4": ((80, 280), (560, 280)),
    "falling.mp4": ((500, 50), (500, 310)),
    "poster.png": ((110, 70), (110, 70)),
}
AREAS = """\
stimulus,area,time_s,left,top,right,bottom,shape
rolling,ball,0,50,250,110,310,ellipse
rolling,ball,3,530,250,590,310,ellipse
falling,ball,0,470,20,530,80,ellipse
falling,ball,3,470,280,530,340,ellipse
poster,logo,,80,40,140,100,box
,middle,,280,140,360,220,box
"""


def target_at(stimulus: str, time_s: Doubles) -> Doubles:
    start, end = np.array(TARGETS[stimulus])
    return np.asarray(start + np.multiply.outer(time_s / SHOWN_S, end - start))


def draw(stimulus: str, path: Path) -> None:
    centres = target_at(stimulus, np.arange(SHOWN_S * FPS) / FPS).round().astype(int).tolist()
    ground = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    frames = [cv2.circle(ground.copy(), centre, 24, (40, 200, 40), -1) for centre in centres]
    if path.suffix == ".png":
        path.write_bytes(cv2.imencode(".png", frames[0])[1].tobytes())
    else:
        write_video(path, frames, FPS)


def trial_lines(
    number: int, stimulus: str, lost_s: float, random: np.random.Generator
) -> list[str]:
    start_ms, time_s = 10_000 * number, np.arange(SHOWN_S * RATE_HZ) / RATE_HZ
    has_found = time_s >= (0.8 if stimulus == "poster.png" else 0.3) + random.uniform(0, 0.3)
    points = np.where(has_found[:, None], target_at(stimulus, time_s), (WIDTH / 2, HEIGHT / 2))
    points += random.normal(0, 0.5, points.shape)
    is_lost = (time_s >= 1.5) & (time_s < 1.5 + lost_s)
    places = [
        ".\t.\t0.0" if lost else f"{x:.1f}\t{y:.1f}\t900.0"
        for (x, y), lost in zip(points, is_lost, strict=True)
    ]
    end_ms, lost_ms = start_ms + 1000 * SHOWN_S, round(1000 * lost_s)
    motion = "still" if stimulus == "poster.png" else "moving"
    return [
        f"MSG\t{start_ms - 50} TRIALID {number}",
        f"START\t{start_ms} \tRIGHT\tSAMPLES\tEVENTS",
        f"SAMPLES\tGAZE\tRIGHT\tRATE\t{RATE_HZ}.00\tTRACKING\tCR\tFILTER\t2",
        *(
            f"{start_ms + 1000 * t:.0f}\t{place}\t..."
            for t, place in zip(time_s, places, strict=True)
        ),
        f"EBLINK R {start_ms + 1500}\t{start_ms + 1498 + lost_ms}\t{lost_ms}",
        f"END\t{end_ms} \tSAMPLES\tEVENTS\tRES\t30.00\t30.00",
        f"MSG\t{end_ms + 10} !V TRIAL_VAR stimulus {stimulus}",
        f"MSG\t{end_ms + 11} !V TRIAL_VAR motion {motion}",
        f"MSG\t{end_ms + 12} TRIAL_RESULT 0",
    ]


def write_experiment(folder: PathLike) -> list[Path]:
    """Fill a new folder with a made-up experiment, and return its files.

    Six participants, each with an EyeLink file, see two videos and a picture. Everybody starts in
    the middle, follows the ball or finds the logo, and blinks once a trial. The tracker loses p04
    for much of the time. ``areas.csv`` has the areas of interest.
    """
    with whole_folder(folder) as draft:
        _fill(draft)
    return sorted(Path(folder).rglob("*.*"))


def _fill(folder: Path) -> None:
    (folder / "stimuli").mkdir(parents=True)
    for stimulus in TARGETS:
        draw(stimulus, folder / "stimuli" / stimulus)
    (folder / "areas.csv").write_text(AREAS)
    random = np.random.default_rng(1)
    for participant in range(1, 7):
        lines = [
            f"MSG\t100 DISPLAY_COORDS 0 0 {WIDTH - 1} {HEIGHT - 1}",
            f"MSG\t200 !CAL VALIDATION HV9 R RIGHT GOOD ERROR {random.uniform(0.3, 0.6):.2f} avg. "
            "0.90 max  OFFSET 0.10 deg. 2.0,2.0 pix.",
        ]
        for number, stimulus in enumerate(random.permutation(list(TARGETS)), 1):
            lines += trial_lines(number, stimulus, 1.2 if participant == 4 else 0.1, random)
        (folder / f"p{participant:02}.asc").write_text("\n".join(lines) + "\n")
