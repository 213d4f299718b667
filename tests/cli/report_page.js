// SPDX-License-Identifier: GPL-3.0-or-later
// Appended to a report by test_report.sh: uses the page as a reader would, and prints what it saw as JSON.

const textOf = (selector) => [...document.querySelectorAll(selector)].map(({ textContent }) => textContent);

function clickTimeline(share) {
  const { left, top, width } = byId("timeline").getBoundingClientRect();
  const clientX = left + AXIS.left + share * (width - AXIS.left);
  byId("timeline").dispatchEvent(new MouseEvent("click", { clientX, clientY: top + 50 }));
  return textOf("#moment-time, #sentence");
}

function countOrangePixels(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && red > data[at + 2] + 60).length;
}

/** The amplitude left of a steady tone, 0.6 s into a window whose only support is 660-1800 Hz from 0.5 s on. */
async function amplitude(part, frequency) {
  const moment = { edges_seconds: [10, 10.5, 11], edges_hertz: [28, 660, 1800], weights: [0, 0, -1, 1], mask: [3], opposing: [2] };
  Object.assign(moment, { voice: true, hasSupport: true, hasOpposition: true });
  const context = new OfflineAudioContext(1, 16000, 16000);
  const tone = new OscillatorNode(context, { frequency });
  playPatches(tone, getPatches(moment, part), 10);
  tone.start();
  const samples = (await context.startRendering()).getChannelData(0);
  const peak = (seconds) => Math.round(100 * Math.max(...samples.subarray(16000 * seconds, 16000 * seconds + 800))) / 100;
  return [peak(0.45), peak(0.6)];
}

async function observe() {
  const seen = { title: textOf("h1")[0], injected: document.querySelectorAll("img, b").length };
  Object.assign(seen, { method: textOf("#method")[0], warning: textOf("#warning")[0], tags: textOf(".tag h3") });
  seen.tagBars = document.querySelectorAll(".tag .label").length;
  if (!header) return seen;
  Object.assign(seen, { regions: textOf("#regions button"), reliance: textOf("#reliance .value") });
  seen.clicks = [0.25, 0.75].map(clickTimeline);
  byId("timeline").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  seen.stepped = textOf("#moment-time")[0];
  seen.orange = countOrangePixels(byId("timeline"));
  const audio = byId("audio");
  while (audio.src && !audio.error && !audio.readyState) await sleep(0.05);
  seen.audioSeconds = audio.duration;
  seen.parts = {};
  for (const part of ["all", "supporting", "opposing", "rest"])
    seen.parts[part] = [await amplitude(part, 1000), await amplitude(part, 250)];
  return seen;
}

observe()
  .then((seen) => console.log(`SEEN ${JSON.stringify(seen)} SEEN`), console.error)
  .finally(close);
