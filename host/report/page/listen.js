// SPDX-License-Identifier: GPL-3.0-or-later
// Plays the audio, or one part of a moment. A media element streams it, so long files need no more memory.

const FILTER_TAPS = 2049;
const FADE = 0.02;
/** Seconds played in silence before a moment, while the element's clock settles. */
const RUN_UP = 0.3;

/** A band-pass of linear phase. All have the same delay, so they add and cancel exactly. */
function createBandPass(context, low, high) {
  const buffer = context.createBuffer(1, FILTER_TAPS, context.sampleRate);
  const taps = buffer.getChannelData(0);
  const lowPass = (hertz, offset) => {
    const cut = Math.min((2 * hertz) / context.sampleRate, 1);
    return offset ? Math.sin(Math.PI * cut * offset) / (Math.PI * offset) : cut;
  };
  for (let tap = 0; tap < FILTER_TAPS; ++tap) {
    const offset = tap - (FILTER_TAPS - 1) / 2;
    taps[tap] = (lowPass(high, offset) - lowPass(low, offset)) * Math.cos((Math.PI * offset) / FILTER_TAPS) ** 2;
  }
  return new ConvolverNode(context, { buffer, disableNormalization: true });
}

/** Without voice, nothing plays as supporting it. */
function getAudibleRankings(moment) {
  return getEffectiveRankings({ ...moment, hasSupport: moment.voice && moment.hasSupport });
}

/** The rectangles of time and frequency whose signed sum is a part of a moment. */
function getPatches(moment, part) {
  const [start, end] = getMomentSpan(moment);
  const whole = { start, end, low: 0, high: Infinity, gain: 1 };
  if (part === "all") return [whole];
  const fullBand = moment.edges_hertz.length === 2 && { low: 0, high: Infinity };
  const blocks = (indices, gain) => indices.map((index) => ({ ...getComponent(moment, index), ...fullBand, gain }));
  const rankings = getAudibleRankings(moment);
  return part === "rest" ? [whole, ...blocks(Object.values(rankings).flat(), -1)] : blocks(rankings[part], 1);
}

/** Plays the patches of `source`, whose time on the timeline is the context's plus `lead`. Returns their output. */
function playPatches(source, patches, lead) {
  const { context } = source;
  const output = new GainNode(context);
  const delay = (FILTER_TAPS - 1) / 2 / context.sampleRate;
  const at = (time) => Math.max(time - lead + delay, context.currentTime);
  for (const { start, end, low, high, gain } of patches) {
    const gate = new GainNode(context, { gain: 0 });
    const fade = Math.min(FADE, end - start) / 2;
    gate.gain.setValueAtTime(0, at(start - fade)).linearRampToValueAtTime(gain, at(start + fade));
    gate.gain.setValueAtTime(gain, at(end - fade)).linearRampToValueAtTime(0, at(end + fade));
    source.connect(createBandPass(context, low, high)).connect(gate).connect(output);
  }
  output.connect(context.destination);
  return output;
}

const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

class Player {
  /** Counts requests, so that one which is overtaken stops at its next step. */
  requestId = 0;

  constructor(audio) {
    this.audio = audio;
    byId("audio-start").value = Math.max(header.time, 0);
    byId("audio-offset").hidden = header.time <= 0;
    byId("pick").onclick = () => byId("audio-file").click();
    byId("audio-file").onchange = ({ target }) => this.open(target.files[0]);
    document.ondragover = (event) => event.preventDefault();
    document.ondrop = (event) => {
      event.preventDefault();
      this.open(event.dataTransfer.files[0]);
    };
    audio.onerror = audio.onloadedmetadata = () => this.describe();
    this.describe();
  }

  get playable() {
    return Boolean(this.audio.src) && !this.audio.error;
  }

  /** A browser lets a local page play another file, but filter only one that the user hands to it. */
  get filterable() {
    return this.playable && !this.audio.src.startsWith("file:");
  }

  /** Where the audio is now, on the timeline. */
  get time() {
    return this.audio.currentTime + Number(byId("audio-start").value);
  }

  describe() {
    let status = "To listen, drop the audio file on this page.";
    if (this.filterable) status = `Listening to ${this.name ?? "the audio"}.`;
    else if (this.playable) status = "To hear a part alone, the browser needs you to choose or drop the audio file.";
    else if (this.name) status = `This browser cannot play ${this.name}: try it as WAV or FLAC.`;
    byId("audio-status").textContent = status;
  }

  open(file) {
    if (!file) return;
    this.stop();
    URL.revokeObjectURL(this.audio.src);
    this.name = file.name;
    this.audio.src = URL.createObjectURL(file);
  }

  stop() {
    this.audio.pause();
    this.source?.disconnect();
    this.output?.disconnect();
    return ++this.requestId;
  }

  /** False if the audio did not start, or another request came first. */
  async start(time, direct) {
    const requestId = this.stop();
    if (this.filterable) this.source ??= new AudioContext().createMediaElementSource(this.audio);
    if (direct) this.source?.connect(this.source.context.destination);
    this.audio.currentTime = Math.max(time - byId("audio-start").value, 0);
    const started = await Promise.all([this.source?.context.resume(), this.audio.play()]).catch(() => false);
    return started && requestId === this.requestId;
  }

  toggle(time) {
    if (!this.playable) byId("pick").click();
    else if (this.audio.paused) this.start(time, true);
    else this.stop();
  }

  async audition(moment, part) {
    const direct = !this.filterable;
    if (!this.playable || (direct && part !== "all")) return byId("pick").click();
    const [start, end] = getMomentSpan(moment);
    if (!(await this.start(direct ? start : start - RUN_UP, direct))) return;
    const { requestId } = this;
    if (!direct) await sleep(clamp(start - this.time, 0, RUN_UP) / 2);
    if (!direct && requestId === this.requestId)
      this.output = playPatches(this.source, getPatches(moment, part), this.time - this.source.context.currentTime);
    await sleep(end - this.time + (direct ? 0 : RUN_UP));
    if (requestId === this.requestId) this.stop();
  }
}
