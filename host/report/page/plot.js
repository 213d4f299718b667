// SPDX-License-Identifier: GPL-3.0-or-later
// Spectrograms and their axes. Only the frames on screen are decoded, so drawing takes no longer for long audio.

const BANDS = scales.bandEdges.length - 1;
/** The mean weight over overlapping explanations that gives a cell of the timeline its full colour. */
const FULL_SCALE_MEAN_WEIGHT = 0.12;
const AXIS = { left: 52, bottom: 22 };

const style = getComputedStyle(document.documentElement);
const getColour = (name) => style.getPropertyValue(`--${name}`);
const getColourChannels = (name) => [1, 3, 5].map((at) => parseInt(getColour(name).slice(at, at + 2), 16));
const [PLOT, SUPPORTING, OPPOSING] = ["plot", "supporting", "opposing"].map(getColourChannels);

/** Where a frequency lies among the mel bands, from 0 to BANDS. */
function getBandPosition(hertz) {
  const edges = scales.bandEdges;
  const above = edges.findIndex((edge) => edge > hertz);
  if (above <= 0) return above < 0 ? BANDS : 0;
  return above - (edges[above] - hertz) / (edges[above] - edges[above - 1]);
}

/** A rectangle of a canvas that shows the time from `start` to `end`. */
class Plot {
  constructor(context, area, start, end) {
    Object.assign(this, { context, ...area, start, end });
  }
  x = (time) => this.left + ((time - this.start) / (this.end - this.start)) * this.width;
  y = (hertz) => this.top + this.height * (1 - getBandPosition(hertz) / BANDS);
  time = (x) => this.start + ((x - this.left) / this.width) * (this.end - this.start);

  clipped(draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(this.left, this.top, this.width, this.height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  label(text, x, y, align) {
    Object.assign(this.context, { fillStyle: getColour("muted"), textAlign: align });
    this.context.fillText(text, x, y);
  }

  hertzAxis() {
    for (const hertz of [200, 500, 1000, 2000, 4000, 7000])
      this.label(hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`, this.left - 8, this.y(hertz), "right");
  }

  timeAxis(y, format) {
    const minStep = (90 * (this.end - this.start)) / this.width;
    const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];
    const step = steps.find((candidate) => candidate >= minStep) ?? 3600 * Math.ceil(minStep / 3600);
    for (let tick = Math.ceil(this.start / step); tick * step <= this.end; ++tick) {
      const x = this.x(tick * step);
      if (x < this.left + this.width - 20) this.label(format(tick * step, step < 1 ? 1 : 0), x, y + 14, "center");
      this.context.fillRect(x, y, 1, 4);
    }
  }
}

/** Clears a canvas and scales it for the screen. Drawing is then in CSS pixels. */
function resetCanvas(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(context, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
}

/** The mean intensities, from 0 to 1, of the frames within `reach` seconds of `time`, from the nearest item. */
function getIntensities(time, reach) {
  const levels = new Float32Array(BANDS);
  const record = findNearest(records.spectrogram, time, 0.51 * scales.decisionSeconds);
  if (!record) return levels;
  const bytes = atob(record.frames);
  const frames = bytes.length / BANDS;
  const frameAt = (at) => clamp(Math.floor(((at - record.time) / scales.decisionSeconds + 0.5) * frames), 0, frames - 1);
  const [first, last] = [frameAt(time - reach), frameAt(time + reach)];
  for (let frame = first; frame <= last; ++frame)
    for (let band = 0; band < BANDS; ++band) levels[band] += bytes.charCodeAt(frame * BANDS + band) / 255 / (last - first + 1);
  return levels;
}

/** For each band at a time, the mean weight that these explanations' ranked components give it. */
function getEvidence(time, explanations) {
  const evidence = new Float32Array(BANDS);
  const covering = explanations.filter(({ edges_seconds: edges }) => edges[0] <= time && time < edges.at(-1));
  for (const { start, end, low, high, weight } of covering.flatMap(getRankedComponents))
    if (start <= time && time < end)
      for (let band = Math.round(getBandPosition(low)), top = Math.round(getBandPosition(high)); band < top; ++band)
        evidence[band] += weight / covering.length;
  return evidence;
}

function paintCell(pixels, at, brightness, weight) {
  const hue = weight > 0 ? SUPPORTING : OPPOSING;
  const share = Math.sqrt(Math.min(Math.abs(weight) / FULL_SCALE_MEAN_WEIGHT, 1));
  for (let channel = 0; channel < 3; ++channel) {
    const grey = PLOT[channel] * (1 + brightness * 0.8) + 195 * brightness;
    const vivid = hue[channel] * Math.min(0.12 + brightness * 1.6, 1) + (255 - hue[channel]) * Math.max(brightness - 0.55, 0);
    pixels[at + channel] = grey + (vivid - grey) * share;
  }
  pixels[at + 3] = 255;
}

/** Tints each time by the explanations that `explanationsNear` gives for it. */
function drawSpectrogram(plot, explanationsNear) {
  const width = Math.max(Math.round(plot.width), 1);
  const step = (plot.end - plot.start) / width;
  const times = Array.from({ length: width }, (_, column) => plot.start + (column + 0.5) * step);
  const image = new ImageData(width, BANDS);
  times.forEach((time, column) => {
    const intensities = getIntensities(time, step / 2);
    const evidence = getEvidence(time, explanationsNear(time));
    for (let band = 0; band < BANDS; ++band)
      paintCell(image.data, 4 * ((BANDS - 1 - band) * width + column), intensities[band], evidence[band]);
  });
  const sheet = new OffscreenCanvas(width, BANDS);
  sheet.getContext("2d").putImageData(image, 0, 0);
  plot.context.drawImage(sheet, plot.left, plot.top, plot.width, plot.height);
  plot.hertzAxis();
}
