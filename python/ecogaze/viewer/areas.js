// An area is {stimulus, name, shape, moves, keys}. A key is {time, box}, in rising time, and a box
// is [left, top, right, bottom], or null to hide the area. One key alone holds throughout.

const isTimed = (area) => area.moves && area.keys.length > 1;
const keyBefore = (area, time) => lastAtOrBefore(area.keys.map((key) => key.time), time);
const keyAt = (area, time) => area.keys.findIndex((key) => Math.abs(key.time - time) <= 1e-6);

/** Returns the area's box at a time; null while it does not exist. */
function boxAt(area, time) {
  if (!isTimed(area)) return area.keys[0].box;
  const index = keyBefore(area, time), key = area.keys[index], next = area.keys[index + 1];
  if (!key?.box || (!next && keyAt(area, time) < 0)) return null;
  if (!next?.box) return key.box;
  const share = (time - key.time) / (next.time - key.time);
  return key.box.map((side, number) => side + share * (next.box[number] - side));
}

/** Returns the box at a time, or else that of the nearest key frame, from which to go on. */
function nearestBox(area, time) {
  const nearer = (a, b) => (Math.abs(a.time - time) <= Math.abs(b.time - time) ? a : b);
  return boxAt(area, time) ?? area.keys.filter((key) => key.box).reduce(nearer).box;
}

function setKey(area, time, box) {
  const key = { time, box: box && box.map((side) => Math.round(side * 10) / 10) };
  if (!area.moves) area.keys = [key];
  else if (keyAt(area, time) >= 0) area.keys[keyAt(area, time)] = key;
  else area.keys.splice(keyBefore(area, time) + 1, 0, key);
}

/** Returns the areas as the text of areas.csv. */
function tableOf(areas) {
  const rows = areas.flatMap((area) => area.keys.map(({ time, box }) => [
    field(area.stimulus), field(area.name), isTimed(area) ? time : "",
    ...(box ?? ["", "", "", ""]), area.shape,
  ]));
  return ["stimulus,area,time_s,left,top,right,bottom,shape", ...rows, ""].join("\n");
}

/** As in every table of ecogaze, an apostrophe keeps text from being a spreadsheet's formula. */
function field(text) {
  const guarded = /^'*(?![-+][0-9.]*$)\s*[-+=@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^[\s#%]|\s$/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}
