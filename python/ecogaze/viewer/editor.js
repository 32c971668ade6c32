// Drawing, moving and resizing areas. Points are in stimulus pixels unless they are on the screen.

const GRIP = 8; // screen pixels
const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]]; // each as the sides that meet there

class Editor {
  chosen = null;
  drag = null;
  history = [];

  constructor(facts) {
    this.facts = facts;
    this.all = facts.boxes.filter((area) => area.keys.some((key) => key.box));
    this.saved = tableOf(this.all);
  }

  get areas() {
    return this.all.filter((area) => area.isHere);
  }

  /** Makes a change that can be undone. */
  change(action) {
    this.history.push(structuredClone([this.all, this.chosen]));
    action(this.chosen);
    this.all = this.all.filter((area) => area.keys.some((key) => key.box));
    if (!this.all.includes(this.chosen)) this.chosen = null;
  }

  undo() {
    if (this.history.length) [this.all, this.chosen] = this.history.pop();
  }

  isFree(name, area) {
    return name !== "" && !this.areas.some((other) => other !== area && other.name === name);
  }

  /** The chosen area can be grabbed even where it does not exist, so that it can be extended. */
  shownBox(area, time) {
    return area === this.chosen ? nearestBox(area, time) : boxAt(area, time);
  }

  /** `grip` is GRIP in stimulus pixels; if `isForced`, a new area is drawn whatever lies there. */
  press([x, y], time, grip, shape, isForced) {
    const own = this.chosen && this.shownBox(this.chosen, time);
    const corner = own && CORNERS.find(([a, b]) => Math.hypot(own[a] - x, own[b] - y) <= grip);
    const size = ([left, top, right, bottom]) => (right - left) * (bottom - top);
    const under = this.areas
      .map((area) => [area, this.shownBox(area, time)])
      .filter(([, box]) => box && x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3])
      .sort(([, a], [, b]) => size(a) - size(b));
    let box = own, sides = corner;
    if (isForced || !(corner || under.length)) [this.chosen, box, sides] = [null, [x, y, x, y], [2, 3]];
    else if (!corner) [[this.chosen, box], sides] = [under[0], [0, 1, 2, 3]];
    this.drag = { from: [x, y], time, grip, shape, box, sides, hasBegun: false };
  }

  move(point) {
    const { from, time, grip, box, sides } = this.drag;
    const moved = box.map((side, n) => (sides.includes(n) ? side + point[n % 2] - from[n % 2] : side));
    const [left, right] = [moved[0], moved[2]].sort((a, b) => a - b);
    const [top, bottom] = [moved[1], moved[3]].sort((a, b) => a - b);
    if (Math.min(right - left, bottom - top) < 1) return;
    if (!this.drag.hasBegun) {
      if (Math.hypot(point[0] - from[0], point[1] - from[1]) < grip / 2) return;
      this.drag.hasBegun = true;
      this.change(() => {});
      this.chosen ??= this.add(this.drag.shape);
    }
    setKey(this.chosen, time, [left, top, right, bottom]);
  }

  add(shape) {
    let number = 1;
    while (!this.isFree(`area ${number}`)) number++;
    const { name: stimulus, isStill } = this.facts;
    this.all.push({ stimulus, name: `area ${number}`, isHere: true, shape, moves: !isStill, keys: [] });
    return this.all.at(-1);
  }

  draw(context, time, toScreen) {
    for (const { name, corners } of this.facts.polygons) {
      const path = new Path2D();
      for (const corner of corners) path.lineTo(...toScreen(corner));
      path.closePath();
      outline(context, path, "#fff", name, toScreen(corners[0]));
    }
    for (const area of this.areas) {
      const box = this.shownBox(area, time), isChosen = area === this.chosen;
      if (!box) continue;
      const sides = [...toScreen(box.slice(0, 2)), ...toScreen(box.slice(2))];
      const [left, top] = sides, width = sides[2] - left, height = sides[3] - top;
      const path = new Path2D(), a = width / 2, b = height / 2;
      if (area.shape === "ellipse") path.ellipse(left + a, top + b, a, b, 0, 0, 2 * Math.PI);
      else path.rect(left, top, width, height);
      context.setLineDash(boxAt(area, time) ? [] : [6, 6]);
      outline(context, path, isChosen ? "#ffd21f" : "#fff", area.name, [left, top]);
      for (const [across, down] of isChosen ? CORNERS : []) {
        context.fillRect(sides[across] - GRIP / 2, sides[down] - GRIP / 2, GRIP, GRIP);
      }
    }
  }
}

/** Draws a shape and its name on a dark edge, so that they show on any picture. */
function outline(context, path, colour, name, [x, y]) {
  const place = [name, Math.max(x, 0) + 6, Math.max(y - 7, 14)];
  Object.assign(context, { strokeStyle: "#000", lineWidth: 4, font: "14px system-ui, sans-serif" });
  context.stroke(path);
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: 2 });
  context.stroke(path);
  context.setLineDash([]);
  Object.assign(context, { strokeStyle: "#000", lineWidth: 3 });
  context.strokeText(...place);
  context.fillText(...place);
}
