// Players show a frame, and call `onFrame` with its number whenever it changes.

/** Returns the index of the last of the rising `times` that is not after `time`; -1 if none. */
function lastAtOrBefore(times, time) {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time + 1e-6) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

class Player {
  frame = 0;
  isPlaying = false;

  constructor(element, edges, onFrame) {
    Object.assign(this, { element, onFrame, count: edges.length - 1 });
    this.rate = this.count / edges.at(-1);
  }

  show(frame) {
    this.frame = Math.max(0, Math.min(this.count - 1, frame));
    this.onFrame(this.frame);
  }

  seek(frame) {
    this.isPlaying = false;
    this.show(frame);
  }

  toggle() {
    if (this.isPlaying) return this.seek(this.frame);
    if (this.frame === this.count - 1) this.seek(0);
    this.isPlaying = true;
    this.start();
    this.onFrame(this.frame);
  }
}

class PicturePlayer extends Player {
  start() {
    const origin = performance.now() - (1000 * this.frame) / this.rate;
    const tick = () => {
      if (!this.isPlaying) return;
      const frame = Math.floor(((performance.now() - origin) * this.rate) / 1000);
      this.isPlaying = frame < this.count - 1;
      this.show(frame);
      this.request = requestAnimationFrame(tick);
    };
    cancelAnimationFrame(this.request);
    tick();
  }
}

class VideoPlayer extends Player {
  constructor(video, edges, onFrame) {
    super(video, edges, onFrame);
    video.muted = video.playsInline = true;
    video.onended = () => this.isPlaying && this.seek(this.count - 1);
    const follow = (_, shown) => {
      if (this.isPlaying) this.show(Math.round(shown.mediaTime * this.rate));
      video.requestVideoFrameCallback(follow);
    };
    video.requestVideoFrameCallback(follow);
  }

  start() {
    // It is refused only if a pause overtakes it, or after an error that the page reports.
    this.element.play().catch(() => {});
  }

  seek(frame) {
    this.element.pause();
    super.seek(frame);
    // The middle of the frame, as its edge may be rounded either way.
    this.element.currentTime = (this.frame + 0.5) / this.rate;
  }
}
