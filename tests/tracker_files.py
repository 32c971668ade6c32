"""One made-up binocular recording, written as each tracker would write it."""

import gzip
import json

import numpy as np

SIZE = (800, 600)
ROWS = 24
TIME_S = np.arange(ROWS) / 1000
LEFT = np.column_stack([100 + 12.5 * np.arange(ROWS), 300.25 - 3 * np.arange(ROWS)])
LEFT[-1] = (-40.5, 900.25)  # off the screen
RIGHT = LEFT + np.array([8, -2])
LEFT[[0, 5, 6]] = np.nan
RIGHT[[0, 6]] = np.nan
MEAN = (LEFT + RIGHT) / 2


def pair(point, lost="", between=","):
    return between.join(lost if np.isnan(value) else f"{value:.10g}" for value in point)


def rows():
    return zip(range(ROWS), LEFT, RIGHT, MEAN, strict=True)


def seen(point):
    return int(not np.isnan(point[0]))


def eyetrackuav1():
    return [
        f"{2000 + i}.0,{pair(left, 'NaN')},{pair(right, 'NaN')},{pair(mean, 'NaN')}"
        for i, left, right, mean in rows()
    ]


def eyetrackuav2(dominant=2):
    return [
        f"1,{i + 1},{9000 + i},{pair(left, 'NaN')},{pair(right, 'NaN')},"
        f"{pair(mean, 'NaN')},{int(i in (3, 4, 9))},{dominant},"
        f"{pair((left, right)[dominant - 1], 'NaN')}"
        for i, left, right, mean in rows()
    ]


def crcns():
    body = [
        f"{pair(np.nan_to_num(mean, nan=5), between=' ')} 0.0 {0 if seen(mean) else 2} 0 0 0 0"
        for mean in MEAN
    ]
    return ["period = 1000Hz", "ppd = 23", "trash = 2", *body[1:3], *body]


def eyelink():
    def eye(point):
        return pair(point, ".", "\t") + f"\t{900.0 * seen(point)}"

    return [
        "** CONVERTED FROM made.edf",
        "MSG\t4000 DISPLAY_COORDS 0 0 799 599",
        "   12.5  -3.0  calibration",
        "START\t5000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS",
        "SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t1000.00",
        *(f"{5000 + i}\t{eye(left)}\t{eye(right)}\t....." for i, left, right, _ in rows()),
        "END\t5024 \tSAMPLES\tEVENTS\tRES\t 30.00\t 30.00",
    ]


def tobii():
    names = [f"Gaze point {eye}{axis}" for eye in ("", "left ", "right ") for axis in "XY"]
    body = [
        "\t".join([str(7000 + 1000 * i), "Eye Tracker", "", *(pair(p, "", "\t") for p in points)])
        for i, points in enumerate(zip(MEAN, LEFT, RIGHT, strict=True))
    ]
    body.insert(3, "9500\t\tKeyboardEvent" + "\t" * 6)
    header = "\t".join(["Recording timestamp", "Sensor", "Event", *names])
    return [header, *(line.replace(".", ",") for line in body)]


def smi():
    names = [f"{eye} POR {axis} [px]" for eye in "LR" for axis in "XY"]
    body = [
        "\t".join([str(2**33 + 1000 * i), "SMP", "1", *(pair(p, "0.00", "\t") for p in points)])
        for i, points in enumerate(zip(LEFT, RIGHT, strict=True))
    ]
    body.insert(3, f"{2**33 + 2500}\tMSG\t1\t# Message: go")
    return ["## Calibration Area:\t800\t600", "\t".join(["Time", "Type", "Trial", *names]), *body]


def pupil_core():
    return ["gaze_timestamp,world_index,confidence,norm_pos_x,norm_pos_y"] + [
        f"{50 + i / 1000:.3f},0,{0.2 + 0.7 * seen(mean):.1f},"
        + pair((mean[0] / SIZE[0], 1 - mean[1] / SIZE[1]), "0.5")
        for i, _, _, mean in rows()
    ]


def pupil_cloud():
    return ["timestamp [ns],gaze x [px],gaze y [px],worn,fixation id,blink id"] + [
        f"{1685088813175076015 + i * 10**6},{pair(mean, '5')},1.0,,{'' if seen(mean) else 1}"
        for i, _, _, mean in rows()
    ]


def gazepoint():
    return ["MEDIA_ID,TIME(2020/01/01 10:00:00.000),TIMETICK(f=10000000),BPOGX,BPOGY,BPOGV,"] + [
        f"0,{i / 1000},{i * 10000},{pair(mean / SIZE, '0.5')},{seen(mean)},"
        for i, _, _, mean in rows()
    ]


def coord():
    return ["# made up", "gaze 800 600", "geometry distance 0.45 width 0.4 height 0.3"] + [
        f"{i * 1000} {pair(mean, '0', ' ')} {seen(mean)}" for i, _, _, mean in rows()
    ]


def arff():
    names = ("time", "x", "y", "confidence", "handlabeller_final")
    return [
        "%@METADATA width_px 800",
        "%@METADATA height_px 600",
        "@RELATION gaze",
        *(f"@ATTRIBUTE {name} NUMERIC" for name in names),
        "@DATA",
        *(f"{i * 1000},{pair(mean, '0')},{seen(mean)},{i % 5}" for i, _, _, mean in rows()),
    ]


def bids(points=MEAN):
    return [f"{300 + i}\t" + pair(point, "n/a", "\t") for i, point in enumerate(points)]


def bare():
    return ["observer,time_s,x,y"] + [f"P1,{i / 1000},{pair(mean)}" for i, _, _, mean in rows()]


def two_eye_table():
    return ["Subject,Time (ms),Left X,Left Y,Right X,Right Y"] + [
        f"P1,{i},{pair(left, '-1')},{pair(right, '-1')}" for i, left, right, _ in rows()
    ]


# File name: its lines, its format, and whether it has both eyes.
FILES = {
    "clip_o1.csv": (eyetrackuav1, "eyetrackuav1", True),
    "DTB70_A_subj_3_FV_OrigRes_DomEye.csv": (eyetrackuav2, "eyetrackuav2", True),
    "clip.e-ceyeS": (crcns, "crcns", False),
    "eyelink.asc": (eyelink, "eyelink", True),
    "tobii.tsv": (tobii, "tobii", True),
    "smi.txt": (smi, "smi", True),
    "gaze_positions.csv": (pupil_core, "pupil-labs", False),
    "cloud.csv": (pupil_cloud, "pupil-labs", False),
    "all_gaze.csv": (gazepoint, "gazepoint", False),
    "clip.coord": (coord, "gazecom", False),
    "clip.arff": (arff, "gazecom", False),
    "sub-1_task-a_recording-eye1_physio.tsv.gz": (bids, "bids", False),
    "bare.csv": (bare, "table", False),
    "two_eyes.csv": (two_eye_table, "table", True),
}


def write(path, lines, newline="\n", encoding="utf-8"):
    """Write lines, with the JSON that a BIDS name calls for, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    data = "".join(line + newline for line in lines).encode(encoding)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    if "_physio" in path.name:
        described = {
            "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
            "StartTime": 0,
            "RecordedEye": "cyclopean",
            "timestamp": {"Units": "ms"},
            **{f"{axis}_coordinate": {"Units": "pixel"} for axis in "xy"},
        }
        (path.parent / "task-a_physio.json").write_text(json.dumps(described))
    return path
