"""One recording under each maker's names and conventions, which are recalled or from manuals."""

import numpy as np
import pytest
import xlsxwriter

import tracker_files as made
from ecogaze import FormatError, read_gaze
from ecogaze.readers import detect_format, read_recording

SIZE = (800, 600)
ROWS, LOST = 30, 7
X, Y = 100.5 + 10 * np.arange(ROWS), 150.25 + np.arange(ROWS)
# A header and a row. A lost sample has the third, or else empty positions and flags of 0.
SAMPLES = {
    "Pupil Core's surface": (
        "world_timestamp,world_index,gaze_timestamp,x_norm,y_norm,x_scaled,y_scaled,"
        "on_surf,confidence",
        "50,1,{s},{fx},{up},{fx},{up},True,{ok}",
    ),
    "Pupil Core, renamed": ("t,norm_pos_x,norm_pos_y", "{s},{fx},{up}"),
    "Neon's reference image": (
        "section id,recording id,timestamp [ns],gaze detected in reference image,"
        "gaze position in reference image x [px],"
        "gaze position in reference image y [px],fixation id",
        "s,r,{ns},True,{x},{y},",
    ),
    "Titta": (
        "system_time_stamp,left_gaze_point_on_display_area_x,left_gaze_point_on_display_area_y,"
        "left_gaze_point_valid,left_pupil_diameter",
        "{us},{fx},{fy},{ok},3.5",
    ),
    "Tobii's SDK by pandas": (
        ",device_time_stamp,right_gaze_point_on_display_area,right_gaze_point_validity",
        '0,{us},"({fx}, {fy})",{ok}',
        '0,{us},"(nan, nan)",0',
    ),
    "Tobii Pro Lab's fractions": (
        "Recording timestamp [ms],Gaze point X [MCS norm],Gaze point Y [MCS norm]",
        "{ms},{fx},{fy}",
    ),
    "Tobii Studio 2": (
        "Recording resolution: 800 x 600\n\nTimestamp,Number,GazePointXLeft,GazePointYLeft,"
        "ValidityLeft,FixationIndex,GazePointX,GazePointY,Event,MappedFixationPointX,"
        "MappedFixationPointY,FixationDuration",
        "{ms},1,{x},{y},0,1,{x},{y},,300,300,600",
        "{ms},1,-800,-600,4,,0,0,,,,",
    ),
    "E-Prime": (
        "Subject,ID,TETTime,RTTime,CursorX,CursorY,XGazePosLeftEye,YGazePosLeftEye,ValidityLeftEye",
        "1,{ms},{ms},{ms},4,4,{fx},{fy},0",
        "1,{ms},{ms},{ms},-1,-1,-1,-1,4",
    ),
    "Data Viewer": (
        "RECORDING_SESSION_LABEL,TRIAL_INDEX,TIMESTAMP,LEFT_GAZE_X,LEFT_GAZE_Y,RIGHT_GAZE_X,"
        "RIGHT_GAZE_Y,RIGHT_IN_BLINK,RIGHT_PUPIL_SIZE,SAMPLE_MESSAGE",
        "p1,1,{ms},.,.,{x},{y},0,900,.",
        "p1,1,{ms},.,.,.,.,1,.,SYNCTIME",
    ),
    "eyelinker": ("block,time,xp,yp,ps,cr.info", "1,{ms},{x},{y},900,..."),
    "MNE": ("time,xpos_left,ypos_left,pupil_left", "{s},{x},{y},900"),
    "BeGaze's raw data": (
        "RecordingTime [ms],Time of Day [h:m:s:ms],Trial,Stimulus,Participant,Category Group,"
        "Category Right,Point of Regard Right X [px],Point of Regard Right Y [px]",
        "{ms},10:00:00:000,Trial001,a.jpg,P1,Eye,Visual Intake,{x},{y}",
        "{ms},10:00:00:000,Trial001,a.jpg,P1,Eye,Blink,0,0\n"
        "{ms},-,Trial001,a.jpg,P1,Information,-,-,-",
    ),
    "iMotions": (
        "#INFO\n#Respondent Name,P1\n#DATA\n"
        "Row,Timestamp,SourceStimuliName,ET_GazeLeftx,ET_GazeLefty,"
        "ET_PupilLeft,ET_ValidityLeft",
        "1,{ms},film,{x},{y},3,0",
        "1,{ms},film,-1,-1,-1,4",
    ),
    "The Eye Tribe by PyGaze": (
        "timestamp,time,fix,state,rawx,rawy,avgx,avgy,psize,Lavgx,Lavgy",
        "2020-01-01 10:00:00.000,{ms},False,7,1,1,{x},{y},20,{x},{y}",
        "MSG,2020-01-01 10:00:00.000,{ms},go\n2020-01-01 10:00:00.000,{ms},False,8,0,0,0,0,0,0,0",
    ),
    "OGAMA": (
        "SubjectName,TrialSequence,Time,GazePosX,GazePosY,MousePosX,MousePosY",
        "P,0,{ms},{x},{y},1,1",
    ),
    "ioHub's one eye": ("time,device_time,gaze_x,gaze_y,pupil_measure1", "{s},7,{cx},{cy},3"),
    "Gorilla": (
        "type,time_elapsed,x_pred_normalised,y_pred_normalised",
        "prediction,{ms},{fx},{fy}",
    ),
    "times of day": ("timestamp,x,y", "2024-03-01T10:00:{clock}Z,{x},{y}"),
    "per cent": ("time_ms,x,y,confidence", "{ms},{x},{y},90", "{ms},5,5,20"),
    "a French spreadsheet": ("time_ms,x,y,valid", "{ms},{x},{y},VRAI", "{ms},5,5,FAUX"),
    "a message in place of x": ("time_ms,x,y,n", "{ms},{x},{y},1", "{ms},stimulus on,,\n{ms},,,1"),
}


def lines_of(header, row, lost=None):
    lines = [header]
    for n, (x, y) in enumerate(zip(X, Y, strict=True)):
        ms = 5000 + 20 * n
        times = {"ms": ms, "s": ms / 1e3, "us": 1000 * ms, "ns": 17 * 10**17 + 1 + ms * 10**6}
        places = {"x": x, "y": y, "fx": x / 800, "fy": y / 600, "up": 1 - y / 600}
        places |= {"cx": x - 400, "cy": 300 - y}
        fields = dict.fromkeys(places, "") if n == LOST else places
        template = lost if n == LOST and lost else row
        lines.append(
            template.format(**times, **fields, ok=int(n != LOST), clock=f"{ms / 1e3:06.3f}")
        )
    return lines


@pytest.mark.parametrize("name", SAMPLES)
def test_samples(name, tmp_path):
    gaze = read_gaze(made.write(tmp_path / "a.csv", lines_of(*SAMPLES[name])), size=SIZE)
    points = np.column_stack([X, Y])
    points[LOST] = np.nan
    np.testing.assert_allclose(gaze.points, points)
    np.testing.assert_allclose(gaze.time_s - gaze.time_s[0], np.arange(ROWS) / 50, atol=1e-9)
    assert len(gaze.observers) == 1


FIXATIONS = {
    "Pupil Core's surface, with a row for each frame": (
        "world_timestamp,world_index,fixation_id,start_timestamp,duration,dispersion,norm_pos_x,"
        "norm_pos_y,x_scaled,y_scaled,on_surf",
        "1,1,{n},{s},200,1,{fx},{up},1,1,True\n2,2,{n},{s},200,1,0.9,0.9,1,1,True",
    ),
    "Pupil Cloud": (
        "section id,recording id,fixation id,start timestamp [ns],end timestamp [ns],duration [ms],"
        "fixation x [px],fixation y [px]",
        "s,r,{n},{ns},1,200,{x},{y}",
    ),
    "Data Viewer": (
        "RECORDING_SESSION_LABEL,EYE_USED,CURRENT_FIX_INDEX,CURRENT_FIX_START,CURRENT_FIX_DURATION,"
        "CURRENT_FIX_X,CURRENT_FIX_Y,NEXT_FIX_X,NEXT_SAC_DURATION",
        "p1,RIGHT,{n},{ms},200,{x},{y},.,.",
    ),
    "eyelinker": ("block,stime,etime,dur,axp,ayp,aps,eye", "1,{ms},{end},200,{x},{y},900,L"),
    "BeGaze's statistics": (
        "Trial,Participant,Category,Event Start Trial Time [ms],Event End Trial Time [ms],"
        "Event Duration [ms],Fixation Position X [px],Fixation Position Y [px]",
        "T1,P1,Fixation,{ms},{end},200,{x},{y}",
    ),
    "OGAMA": ("SubjectName,TrialSequence,StartTime,Length,PosX,PosY", "P,0,{ms},200,{x},{y}"),
    "seconds beside milliseconds": ("onset,duration,location_x,location_y", "{s},200,{x},{y}"),
}


@pytest.mark.parametrize("name", FIXATIONS)
def test_fixations(name, tmp_path):
    header, row = FIXATIONS[name]
    lines = [header]
    for n, (x, y) in enumerate(zip(X, Y, strict=True)):
        ms = 5000 + 250 * n
        times = {"ms": ms, "end": ms + 200, "s": ms / 1e3, "ns": 17 * 10**17 + 1 + ms * 10**6}
        lines.append(row.format(n=n, x=x, y=y, fx=x / 800, up=1 - y / 600, **times))
    gaze = read_gaze(made.write(tmp_path / "a.csv", lines), size=SIZE, hold_fixations=False)
    np.testing.assert_allclose(gaze.points, np.column_stack([X, Y]))
    np.testing.assert_allclose(gaze.time_s - gaze.time_s[0], np.arange(ROWS) / 4, atol=1e-9)
    assert set(gaze.columns["duration_s"]) == {0.2}


def test_pupil_size_blinks_and_messages_are_kept(tmp_path):
    recording = read_recording(made.write(tmp_path / "a.csv", lines_of(*SAMPLES["Data Viewer"])))
    columns = recording.gaze().columns
    np.testing.assert_array_equal(columns["pupil"][6:9], [900, np.nan, 900])
    assert np.flatnonzero(columns["blink"]).tolist() == [LOST]
    assert recording.messages == [(5.14, "SYNCTIME")]
    tribe = read_recording(
        made.write(tmp_path / "a.csv", lines_of(*SAMPLES["The Eye Tribe by PyGaze"]))
    )
    assert tribe.messages == [(5.14, "go")]


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line.split(","))
    return path


def test_workbooks(tmp_path):
    table = ["My study", "", *made.two_eye_table()]
    path = write_workbook(tmp_path / "a.xlsx", notes=["recorded on,Monday"], gaze=table, empty=[])
    assert detect_format(path) == "table"
    np.testing.assert_array_equal(read_gaze(path).points, made.MEAN)
    write_workbook(path, p1=made.bare(), p2=table)
    with pytest.raises(FormatError, match="sheets p1, p2; choose one with --sheet"):
        read_gaze(path)
    np.testing.assert_array_equal(read_gaze(path, "left", sheet="p2").points, made.LEFT)
