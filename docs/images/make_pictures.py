"""Remake the pictures of the product's own scenes: python docs/images/make_pictures.py."""

import runpy
import tempfile
from pathlib import Path

import cv2
import numpy as np

import ecogaze
from ecogaze import areas, demo, rendering, reports

HERE = Path(__file__).parent
SIZE = 640, 360
FRAME = 150
# The README shows its pictures side by side, so their lettering is large.
LABEL = {"fontsize": 21, "color": "white", "bbox": {"fc": "#101828", "ec": "none", "alpha": 0.85}}


def write(name, rgb):
    bgr = np.round(rgb).astype(np.uint8)[..., ::-1]
    cv2.imwrite(str(HERE / name), bgr, [cv2.IMWRITE_JPEG_QUALITY, 86])


def panel(rgb):
    """Return axes that show a frame edge to edge."""
    figure, _ = reports.new_figure()
    figure.clear()
    axes = figure.add_subplot()
    axes.imshow(rgb, extent=(0, demo.WIDTH, demo.HEIGHT, 0))
    return axes


def save(name, axes, title):
    axes.text(14, 526, title, **LABEL)
    figure = axes.figure
    figure.set_layout_engine("none")
    figure.set_size_inches(SIZE[0] / 100, SIZE[1] / 100)
    axes.set(position=(0, 0, 1, 1), xlim=(0, demo.WIDTH), ylim=(demo.HEIGHT, 0), title="")
    axes.set_axis_off()
    figure.supxlabel("")
    figure.savefig(HERE / name, dpi=100, pil_kwargs={"quality": 86})


def outline(axes, left, top, right, bottom):
    corners = [left, right, right, left, left], [top, top, bottom, bottom, top]
    axes.plot(*corners, color="white", linewidth=3)


def analysis(video, folder):
    """One observer's fixations on a still, and the time that they spent in two areas."""
    still = folder / "bay.png"
    cv2.imwrite(str(still), video.frame(60).rgb()[..., ::-1])
    gaze = ecogaze.simulate(still, observers=1, seed=1, fps=30, duration_s=3, rate_hz=500).gaze
    trial = ecogaze.Trial(gaze, ecogaze.open_stimulus(still))
    axes = rendering.scanpath_plot(trial, still).axes[0]
    for circle in axes.patches:
        circle.set_radius(0.6 * circle.get_radius())  # so that the boat shows
    boxes = {"balloon": (195, 125, 345, 295), "boat": (635, 325, 790, 470)}
    named = [areas.Area(name, areas.Box([box])) for name, box in boxes.items()]
    table = areas.measure(trial, named).table()
    for name, dwell_s in zip(table["area"], table["dwell_s"], strict=True):
        left, top, right, _ = boxes[name]
        outline(axes, *boxes[name])
        axes.text((left + right) / 2, top - 22, f"{name}: {dwell_s:.1f} s", ha="center", **LABEL)
    save("analyse.jpg", axes, "Fixations, and time in areas")


def prediction(video):
    shares = list(ecogaze.saliency.video_maps(video))[FRAME]
    heat = rendering.draw_heat_map(video.frame(FRAME), shares)
    save("predict.jpg", panel(heat), "Where people will look")


def reframing(video):
    (width, height), lefts = runpy.run_path(HERE.parents[1] / "examples/reframe.py")["plan"](video)
    frame = video.frame(45)
    left, rgb = lefts[frame.index], frame.rgb()
    dimmed = rgb // 5 * 2
    dimmed[:, left : left + width] = rgb[:, left : left + width]
    axes = panel(dimmed)
    outline(axes, left, 2, left + width, height - 2)
    axes.text(left + width + 22, 60, "9:16", **LABEL)
    save("embed.jpg", axes, "A crop that follows attention")


def observers(scene, gaze, trails, folder):
    heat = folder / "heat.mp4"
    rendering.overlay(scene, ecogaze.read_gaze(gaze), heat, "heat", crf=12)
    left, right = (ecogaze.open_video(p).frame(FRAME).shrunk_rgb(SIZE) for p in (trails, heat))
    write("demo.jpg", np.hstack([left, np.full((SIZE[1], 8, 3), 255), right]))


with tempfile.TemporaryDirectory() as name:
    scene, gaze, trails, _ = demo.run_demo(name, observers=30)
    video = ecogaze.open_video(scene)
    analysis(video, Path(name))
    prediction(video)
    reframing(video)
    observers(scene, gaze, trails, Path(name))
