// SPDX-License-Identifier: GPL-3.0-or-later
// The whole pass: spectrogram, probability and voice regions, to zoom, drag and click.

const MIN_VIEW_SECONDS = 3;
const PROBABILITY_HEIGHT = 76;
const REGION_HEIGHT = 16;
const GAP = 8;

class Timeline {
  /** `onChoose` is called with the time of a click. */
  constructor(canvas, start, end, onChoose) {
    Object.assign(this, { canvas, whole: { start, end }, view: { start, end } });
    let pressed;
    canvas.onpointerdown = (event) => {
      pressed = { x: event.clientX, ...this.view };
      this.dragged = false;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!pressed || (!this.dragged && Math.abs(event.clientX - pressed.x) < 4)) return;
      const span = pressed.end - pressed.start;
      this.dragged = true;
      this.show(pressed.start - ((event.clientX - pressed.x) / this.plot.width) * span, span);
    };
    canvas.onlostpointercapture = () => (pressed = undefined);
    canvas.onclick = (event) => this.dragged || onChoose(this.plot.time(event.offsetX));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY / 100, -0.4, 0.4)), this.plot.time(event.offsetX));
    };
  }

  get span() {
    return this.view.end - this.view.start;
  }

  show(start, span) {
    const width = Math.min(Math.max(span, MIN_VIEW_SECONDS), this.whole.end - this.whole.start);
    const first = clamp(start, this.whole.start, this.whole.end - width);
    this.view = { start: first, end: first + width };
    this.pending ||= requestAnimationFrame(() => this.draw());
  }

  zoom(factor, about = clamp(this.chosen, this.view.start, this.view.end)) {
    const allowed = Math.max(factor, MIN_VIEW_SECONDS / this.span);
    this.show(about - (about - this.view.start) * allowed, this.span * allowed);
  }

  /** Marks a time, and brings it into view. */
  mark(time) {
    this.chosen = time;
    const visible = this.view.start <= time && time <= this.view.end;
    this.show(visible ? this.view.start : time - this.span / 2, this.span);
  }

  draw() {
    this.pending = 0;
    const context = resetCanvas(this.canvas);
    const bottom = this.canvas.clientHeight - AXIS.bottom;
    const width = this.canvas.clientWidth - AXIS.left;
    const lane = (top, height) => new Plot(context, { left: AXIS.left, width, top, height }, this.view.start, this.view.end);
    const voice = lane(bottom - REGION_HEIGHT, REGION_HEIGHT);
    const probability = lane(voice.top - GAP - PROBABILITY_HEIGHT, PROBABILITY_HEIGHT);
    const list = records.explanation;
    const reach = scales.windowSeconds;
    const findNearby = (time) => list.slice(findFirstIndex(list, time - reach), findFirstIndex(list, time + reach));
    drawSpectrogram(lane(0, probability.top - GAP), findNearby);
    drawProbability(probability);
    drawRegions(voice);
    voice.timeAxis(bottom, formatClock);

    const plot = (this.plot = lane(0, bottom));
    plot.clipped(() => {
      context.fillStyle = `${getColour("damaged")}90`;
      for (const [start, end] of damagedSpans) context.fillRect(plot.x(start), 0, Math.max(plot.x(end) - plot.x(start), 2), bottom);
      const half = Math.max(plot.x(this.chosen + scales.windowSeconds / 2) - plot.x(this.chosen), 1.5);
      Object.assign(context, { strokeStyle: "#fff", fillStyle: "#ffffff14", lineWidth: 1.5 });
      context.fillRect(plot.x(this.chosen) - half, 0, 2 * half, bottom);
      context.strokeRect(plot.x(this.chosen) - half, 1, 2 * half, bottom - 2);
    });
  }
}

/** Where several decisions share a pixel, the curve is their mean. */
function drawProbability(plot) {
  const { context } = plot;
  const y = (probability) => plot.top + 1 + (plot.height - 2) * (1 - probability);
  const list = records.decision;
  const shown = list.slice(Math.max(findFirstIndex(list, plot.start) - 1, 0), findFirstIndex(list, plot.end) + 1);
  const stride = Math.max(Math.round((2 * shown.length) / plot.width), 1);
  const curve = new Path2D();
  for (let index = 0; index < shown.length; index += stride) {
    const group = shown.slice(index, index + stride);
    const mean = (field) => group.reduce((sum, record) => sum + record[field], 0) / group.length;
    curve.lineTo(plot.x(mean("time")), y(mean("probability")));
  }
  const area = new Path2D(curve);
  area.lineTo(plot.x(shown.at(-1).time), y(0));
  area.lineTo(plot.x(shown[0].time), y(0));

  plot.clipped(() => {
    context.fillStyle = getColour("plot");
    context.fillRect(plot.left, plot.top, plot.width, plot.height);
    Object.assign(context, { strokeStyle: getColour("voice"), fillStyle: `${getColour("voice")}24`, lineJoin: "round" });
    context.fill(area);
    context.stroke(curve);
    context.fillStyle = getColour("muted");
    for (let x = plot.left; x < plot.left + plot.width; x += 8) {
      const { threshold } = thresholds[Math.max(findFirstIndex(thresholds, plot.time(x)) - 1, 0)];
      context.fillRect(x, y(threshold), 4, 1);
    }
  });
  plot.label("100%", plot.left - 8, y(1) + 5, "right");
  plot.label("50%", plot.left - 8, y(0.5), "right");
  plot.label("0%", plot.left - 8, y(0) - 5, "right");
}

function drawRegions(plot) {
  const { context } = plot;
  plot.clipped(() => {
    context.fillStyle = getColour("plot");
    context.fillRect(plot.left, plot.top, plot.width, plot.height);
    for (const { start, end, type } of regions) {
      // Speech is also drawn at half the height, so that the types differ in more than colour.
      const inset = type === "speech" ? plot.height / 4 : 0;
      context.fillStyle = getColour(type);
      context.fillRect(plot.x(start), plot.top + inset, plot.x(end) - plot.x(start), plot.height - 2 * inset);
    }
  });
  plot.label("voice", plot.left - 8, plot.top + plot.height / 2, "right");
}
