"""The commands as short scripts, on Polars and the other peers. Each imports only what it needs.

    python -m peers.commands NAME ARGUMENT...

They take a clean gaze CSV at 30 frames a second, and check nothing.
"""

import sys

FPS = 30


def read(*paths):
    """Only read the input: recordings as ecogaze does, and every frame of a video."""
    import ecogaze

    for path in paths:
        if not path.endswith(".mp4"):
            ecogaze.read_gaze(path)
            continue
        import av

        with av.open(path) as container:
            container.streams.video[0].codec_context.thread_count = 1
            for _ in container.decode(video=0):
                pass


def convert(gaze, output):
    import polars as pl

    pl.read_csv(gaze).write_csv(output)


def events(gaze, width, height, radius, output):
    import polars as pl

    from . import events as peer

    # Compiled once, and then loaded.
    peer._stretches.enable_caching()
    peer.eyemmv.enable_caching()
    columns = (column.to_numpy() for column in pl.read_csv(gaze))
    found = peer.eyemmv(*columns, (int(width), int(height)), float(radius), 0.08)
    pl.DataFrame(found, ["start_s", "duration_s", "x", "y"]).write_csv(output)


def _frames(gaze, size):
    """Yield each frame's observers and whole (x, y)."""
    import polars as pl

    x, y, frame = pl.col("x"), pl.col("y"), (pl.col("time_s") * FPS + 1e-5).cast(pl.Int32)
    seen = pl.read_csv(gaze).filter(
        x.is_between(0, size[0], "left"), y.is_between(0, size[1], "left")
    )
    table = seen.select(frame, "observer", x.cast(pl.Int32), y.cast(pl.Int32))
    for rows in table.sort("time_s").partition_by("time_s"):
        yield rows["observer"].to_numpy(), rows.select("x", "y").to_numpy()


def density(gaze, width, height, sigma, output):
    import numpy as np

    from . import maps

    size = int(width), int(height)
    with open(output, "wb") as file:  # noqa: PTH123
        for _, points in _frames(gaze, size):
            file.write(
                maps.density_by_product(points, size, float(sigma)).astype(np.float32, copy=False)
            )


def score(predictions, gaze, width, height, sigma, output):
    """Five scores of the prediction and of the centre prior."""
    import cv2
    import numpy as np

    from . import maps

    size, rows = (int(width), int(height)), []
    u, v = ((np.arange(side, dtype=np.float32) + 0.5) / side - 0.5 for side in size)
    centre = 1 - 2 * (u**2 + v[:, None] ** 2)
    for small, (_, points) in zip(np.load(predictions), _frames(gaze, size), strict=True):
        truth = maps.density_by_product(points, size, float(sigma))
        enlarged = cv2.resize(small, size, interpolation=cv2.INTER_CUBIC)
        rows += [
            (*maps.four_scores(each, truth, points), maps.auc_judd(each, points))
            for each in (enlarged, centre)
        ]
    np.savetxt(output, rows, delimiter=",")


def measure(gaze, areas, output):
    """For each observer and box: the dwell time, the visits and the first look."""
    import polars as pl

    table, boxes, found = pl.read_csv(gaze), pl.read_csv(areas), []
    time_s, inside = pl.col("time_s"), pl.col("inside")
    for area, left, top, right, bottom in boxes.rows():
        is_inside = pl.col("x").is_between(left, right, "left") & pl.col("y").is_between(
            top, bottom, "left"
        )
        stays = (
            table.lazy()
            .with_columns(inside=is_inside, step_s=time_s.diff(-1).neg().clip(0))
            .group_by("observer", "inside", stay=inside.rle_id())
            .agg(time_s.first(), pl.col("step_s").sum())
            .filter(inside)
        )
        is_long = pl.col("step_s") >= 0.08
        found.append(
            stays.group_by("observer").agg(
                area=pl.lit(area),
                dwell_s=pl.col("step_s").sum(),
                visits=is_long.sum(),
                first_look_s=time_s.filter(is_long).min(),
            )
        )
    pl.concat(found).collect().write_csv(output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
