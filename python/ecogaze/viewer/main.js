// The page's controls.

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Returns the bytes that the page holds under a name, and frees their text. */
function takeBlocks(kind, type) {
  const pieces = [...document.querySelectorAll(`script.${kind}`)].map((block) => {
    block.remove();
    const text = atob(block.textContent), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  });
  return new Blob(pieces, { type });
}

const facts = JSON.parse(byId("facts").textContent);
const overlay = byId("overlay");
const gaze = new GazeLayer(facts, new Float32Array(await takeBlocks("positions").arrayBuffer()));
const editor = new Editor(facts);
const media = make(facts.isStill ? "img" : "video", {
  src: URL.createObjectURL(takeBlocks("media", facts.isStill ? "image/jpeg" : "video/mp4")),
  onerror: () => (byId("problem").textContent = "This browser cannot play H.264 video."),
});
const player = new (facts.isStill ? PicturePlayer : VideoPlayer)(media, facts.edges, draw);
const now = () => facts.edges[player.frame];

function draw() {
  const { width, height } = overlay.getBoundingClientRect(), { frame } = player;
  const toScreen = ([x, y]) => [(x * width) / facts.size[0], (y * height) / facts.size[1]];
  [overlay.width, overlay.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = overlay.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = "round";
  if (byId("show-heat").checked) gaze.drawHeat(context, frame, [width, height]);
  if (byId("show-dots").checked) gaze.drawDots(context, frame, toScreen);
  editor.draw(context, now(), toScreen);

  const { chosen } = editor;
  const counted = facts.isStill ? "" : `frame ${frame} (0 to ${player.count - 1}), `;
  byId("place").value = `${counted}${now().toFixed(3)} s`;
  byId("seek").value = frame;
  byId("play").textContent = player.isPlaying ? "Pause" : "Play";
  byId("delete-area").disabled = !chosen;
  byId("add-key").disabled = byId("hide").disabled = !chosen?.moves;
  byId("delete-key").disabled = !chosen?.moves || keyAt(chosen, now()) < 0;
  byId("undo").disabled = !editor.history.length;
}

function edit(action) {
  editor.change(action);
  listAreas();
}

function listAreas() {
  byId("areas").replaceChildren(...editor.areas.map(areaRow));
  showChoice();
}

function areaRow(area) {
  const name = make("input", { type: "text", value: area.name, ariaLabel: "Name" });
  name.onchange = () => {
    const wanted = name.value.trim(), isFree = editor.isFree(wanted, area);
    byId("problem").textContent = isFree ? "" : "Each area needs a name of its own.";
    if (isFree) editor.change(() => (area.name = wanted));
    name.value = area.name;
    draw();
  };
  const moves = make("input", { type: "checkbox", checked: area.moves });
  moves.onchange = () => edit(() => {
    const box = nearestBox(area, now());
    Object.assign(area, { moves: moves.checked, keys: [{ time: now(), box }] });
  });
  const row = make("li", {}, name, make("label", { className: "for-video" }, moves, " key frames"));
  row.addEventListener("focusin", () => {
    editor.chosen = area;
    showChoice();
  });
  return row;
}

function showChoice() {
  const { chosen, areas } = editor;
  for (const [number, row] of [...byId("areas").children].entries()) {
    row.classList.toggle("chosen", areas[number] === chosen);
  }
  byId("marks").replaceChildren(...(chosen?.moves ? chosen.keys : []).map(({ time, box }) => {
    const frame = Math.max(0, Math.min(lastAtOrBefore(facts.edges, time), player.count - 1));
    const mark = make("button", { title: `Key frame at ${time} s`, className: box ? "" : "hides" });
    mark.style.left = `${(100 * frame) / Math.max(player.count - 1, 1)}%`;
    mark.onclick = () => player.seek(frame);
    return mark;
  }));
  draw();
}

function groupBox({ label, observers }) {
  const boxes = observers.map((observer) => {
    const box = make("input", { type: "checkbox", checked: true });
    box.style.accentColor = observer.colour;
    return box;
  });
  const all = make("input", { type: "checkbox", checked: true });
  const labels = boxes.map((box, number) => make("label", {}, box, ` ${observers[number].name}`));
  const onchange = ({ target }) => {
    for (const [number, box] of boxes.entries()) {
      if (target === all) box.checked = all.checked;
      observers[number].isOn = box.checked;
    }
    all.checked = boxes.some((box) => box.checked);
    draw();
  };
  return make("fieldset", { onchange }, make("legend", {}, make("label", {}, all, ` ${label}`)), ...labels);
}

function pointOf(event) {
  const { left, top, width, height } = overlay.getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share, axis) => Math.max(0, Math.min(1, share)) * facts.size[axis]);
}

overlay.onpointerdown = (event) => {
  if (event.button !== 0) return;
  document.activeElement.blur();
  if (player.isPlaying) player.toggle();
  const grip = (GRIP * facts.size[0]) / overlay.clientWidth;
  const shape = document.querySelector("[name=shape]:checked").value;
  overlay.setPointerCapture(event.pointerId);
  editor.press(pointOf(event), now(), grip, shape, event.shiftKey);
  draw();
};
overlay.onpointermove = (event) => {
  if (!editor.drag) return;
  editor.move(pointOf(event));
  draw();
};
overlay.onpointerup = overlay.onpointercancel = () => {
  editor.drag = null;
  listAreas();
};

const actions = {
  play: () => player.toggle(),
  back: (event) => player.seek(player.frame - (event.shiftKey ? 10 : 1)),
  forward: (event) => player.seek(player.frame + (event.shiftKey ? 10 : 1)),
  "add-key": () => edit((area) => setKey(area, now(), nearestBox(area, now()))),
  "delete-key": () => edit((area) => area.keys.splice(keyAt(area, now()), 1)),
  hide: () => edit((area) => setKey(area, now(), null)),
  "delete-area": () => edit((area) => (area.keys = [])),
  undo: () => {
    editor.undo();
    listAreas();
  },
  save: () => {
    editor.saved = tableOf(editor.all);
    const href = URL.createObjectURL(new Blob([editor.saved], { type: "text/csv" }));
    make("a", { href, download: "areas.csv" }).click();
  },
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("seek").oninput = ({ target }) => player.seek(target.valueAsNumber);
byId("show-dots").onchange = byId("show-heat").onchange = window.onresize = draw;
window.onbeforeunload = (event) => {
  if (tableOf(editor.all) !== editor.saved) event.preventDefault();
};
document.onkeydown = (event) => {
  const isTyping = event.target.type === "text";
  const isPressing = event.key === " " && event.target.matches("button, [type=checkbox], [type=radio]");
  const keys = event.ctrlKey || event.metaKey
    ? { z: "undo" }
    : { " ": "play", ArrowLeft: "back", ArrowRight: "forward" };
  if (isTyping || isPressing || editor.drag || !keys[event.key]) return;
  event.preventDefault();
  actions[keys[event.key]](event);
};

document.body.classList.toggle("still", facts.isStill);
document.body.style.setProperty("--shape", (facts.size[0] * facts.pixelAspect) / facts.size[1]);
byId("stage").prepend(media);
byId("seek").max = player.count - 1;
byId("gaze").hidden = !gaze.observers.length;
byId("groups").append(...gaze.groups.map(groupBox));
listAreas();
