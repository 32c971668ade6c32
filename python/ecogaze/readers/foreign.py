"""Files that are not read, named for what they are, with the way to convert them."""

import re
from pathlib import Path

_TO_CSV = "save its samples as CSV"
_PANDAS = f"and {_TO_CSV} with to_csv"
# By their first bytes
_SIGNATURES = {
    rb"\x89HDF": f"an HDF5 file, as ioHub and Titta write; open it with h5py or pandas, {_PANDAS}",
    rb"MATLAB": f"a MATLAB file; {_TO_CSV} with writetable, or open it with scipy.io.loadmat",
    rb"\x93NUMPY": f"a NumPy array; open it with numpy.load and {_TO_CSV} with numpy.savetxt",
    rb"\x80[\x02-\x05]": f"a Python pickle; if you trust it, open it with pandas, {_PANDAS}",
    rb"XDF:": f"an XDF file of Lab Streaming Layer; open it with pyxdf and {_TO_CSV}",
    rb"SQLite format": f"an SQLite database; {_TO_CSV} with sqlite3 -csv -header",
    rb"ARROW1|FEA1": f"a Feather file; open it with pandas.read_feather, {_PANDAS}",
    rb"\$FL[23]": f"an SPSS file; {_TO_CSV} in SPSS",
    rb"0 {7}": "a European Data Format file, not EyeLink's EDF; open it with MNE and " + _TO_CSV,
    rb"%PDF": "a PDF document, not a recording",
    rb"PK\x03\x04|7z\xbc\xaf|Rar!|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd": "an archive; unpack it first",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture, not a recording; a stimulus goes after --video",
    rb"(?s:....)ftyp|\x1a\x45\xdf\xa3|RIFF": "a video, not a recording; it goes after --video",
}
_SUFFIXES = {
    ".idf": "an SMI IDF file; export it as text with SMI's IDF Converter or BeGaze",
    ".pldata": "a Pupil Core recording; export gaze_positions.csv with Pupil Player",
    ".raw": "a raw Neon or Invisible recording; export gaze.csv with Pupil Cloud or Neon Player",
    ".npz": f"a NumPy archive; open it with numpy.load and {_TO_CSV} with numpy.savetxt",
    ".edf": "an EDF file that is packed or damaged; unpack it, or convert it with edf2asc",
    **dict.fromkeys((".rds", ".rda", ".rdata"), f"an R data file; {_TO_CSV} with write.csv"),
    **dict.fromkeys((".edat2", ".edat3"), "an E-Prime file; export it as text with E-DataAid"),
}
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*([\[{]|"[^"\n]*"\s*[,\]]|[-\d.]+\s*,))')
_XML = re.compile(r"\s*<(\?xml|!doctype|html|rec |ack )", re.I)


def is_marked_up(text: str) -> bool:
    """Return whether text is JSON or XML, and so no table."""
    return bool(_JSON.match(text) or _XML.match(text))


def describe(path: Path, signature: bytes, text: str) -> str:
    """Return why a file that starts so is not read, and what to do."""
    if _JSON.match(text):
        return (
            "is JSON, not a table; open it with pandas.read_json (lines=True for Tobii Glasses and "
            f"The Eye Tribe) or json_normalize, {_PANDAS}"
        )
    if _XML.match(text):
        return f"is XML or HTML, not a table; open it with pandas.read_xml, {_PANDAS}"
    known = (what for start, what in _SIGNATURES.items() if re.match(start, signature))
    if what := _SUFFIXES.get(path.suffix.lower()) if path.suffix.lower() != ".edf" else None:
        return f"is {what}"
    if what := next(known, _SUFFIXES.get(path.suffix.lower())):
        return f"is {what}"
    return "is not text; export the recording as text (ASC, TSV or CSV)"
