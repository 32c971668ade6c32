// Observers as dots with trails, and as a heat map.

const TRAIL_S = 0.3;
const HEAT_CELLS = 200; // along the longer side

class GazeLayer {
  /** `positions` is [frame, observer, (x, y)], with NaN for lost gaze. */
  constructor(facts, positions) {
    Object.assign(this, { facts, positions, heat: document.createElement("canvas") });
    const colour = (number) => facts.colours[number % facts.colours.length];
    this.groups = facts.groups.map(([label, names], group) => ({
      label,
      observers: names.map((name, number) => ({
        name, isOn: true, colour: colour(facts.groups.length > 1 ? group : number),
      })),
    }));
    this.observers = this.groups.flatMap((group) => group.observers);
    const scale = HEAT_CELLS / Math.max(...facts.size);
    [this.heat.width, this.heat.height] = facts.size.map((side) => Math.ceil(side * scale));
  }

  /** Yields each shown observer with their [x, y] in the frames from `first` to `last`. */
  *paths(first, last) {
    for (const [number, observer] of this.observers.entries()) {
      if (!observer.isOn) continue;
      const path = [];
      for (let frame = first; frame <= last; frame++) {
        const at = 2 * (frame * this.observers.length + number);
        path.push([this.positions[at], this.positions[at + 1]]);
      }
      yield [observer, path];
    }
  }

  drawDots(context, frame, toScreen) {
    const { edges } = this.facts;
    const first = Math.max(0, lastAtOrBefore(edges, edges[frame] - TRAIL_S));
    for (const [observer, path] of this.paths(first, frame)) {
      if (Number.isNaN(path.at(-1)[0])) continue;
      const unbroken = path.slice(path.findLastIndex(([x]) => Number.isNaN(x)) + 1).map(toScreen);
      context.strokeStyle = context.fillStyle = observer.colour;
      context.lineWidth = 2;
      context.beginPath();
      for (const point of unbroken) context.lineTo(...point);
      context.stroke();
      context.beginPath();
      context.arc(...unbroken.at(-1), 6, 0, 2 * Math.PI);
      context.fill();
      context.strokeStyle = "#fff";
      context.stroke();
    }
  }

  /** Of the frame's gaze; on a picture, of all gaze so far. */
  drawHeat(context, frame, screenSize) {
    const { width, height } = this.heat, { size, sigma, isStill } = this.facts;
    const counts = new Float32Array(width * height);
    for (const [, path] of this.paths(isStill ? 0 : frame, frame)) {
      for (const [x, y] of path) {
        if (!(x >= 0 && x < size[0] && y >= 0 && y < size[1])) continue;
        counts[Math.floor((y * height) / size[1]) * width + Math.floor((x * width) / size[0])]++;
      }
    }
    const cells = (sigma * width) / size[0];
    const density = blurAndTurn(blurAndTurn(counts, width, cells), height, cells);
    const peak = density.reduce((a, b) => Math.max(a, b)) || 1;
    const picture = new ImageData(width, height);
    density.forEach((value, cell) => {
      const share = value / peak;
      picture.data.set([255, 240 * (1 - share), 0, 200 * Math.min(1, 3 * share)], 4 * cell);
    });
    this.heat.getContext("2d").putImageData(picture, 0, 0);
    context.drawImage(this.heat, 0, 0, ...screenSize);
  }
}

/** Returns the rows of `width` values blurred by a Gaussian, and transposed. */
function blurAndTurn(values, width, sigma) {
  const height = values.length / width, turned = new Float32Array(values.length);
  const reach = Math.min(width, Math.ceil(3 * sigma));
  const weights = Array.from({ length: reach + 1 }, (_, d) => Math.exp(-0.5 * (d / sigma) ** 2));
  values.forEach((value, cell) => {
    if (!value) return;
    const row = Math.floor(cell / width), column = cell % width;
    for (let to = Math.max(0, column - reach); to <= Math.min(width - 1, column + reach); to++) {
      turned[to * height + row] += value * weights[Math.abs(to - column)];
    }
  });
  return turned;
}
