// SPDX-License-Identifier: GPL-3.0-or-later
// Puts the page together.

function followPlayback(player, timeline) {
  const { audio } = player;
  const follow = () => {
    const x = timeline.plot.x(player.time);
    byId("play").textContent = audio.paused ? "Play" : "Stop";
    byId("playhead").hidden = audio.paused || x < AXIS.left || x > timeline.canvas.clientWidth;
    byId("playhead").style.left = `${x}px`;
    if (!audio.paused) requestAnimationFrame(follow);
  };
  audio.onplay = follow;
}

/** The page opens at the moment of voice whose explanation mattered most. */
function findInitialTime() {
  const voiced = records.explanation.filter(({ voice, area }) => voice && area);
  const stronger = (best, other) => (other.drop * other.r2 > best.drop * best.r2 ? other : best);
  return (voiced.length ? voiced.reduce(stronger) : records.decision[records.decision.length >> 1]).time;
}

function showAnalysis() {
  byId("analysis").hidden = false;
  byId("damage-key").hidden = !damagedSpans.length;
  const start = header.time;
  const end = Math.max((records.end[0] ?? records.decision.at(-1)).time, start + scales.decisionSeconds);
  const player = new Player(byId("audio"));
  let moment;
  const choose = (time) => {
    moment = findMoment(time);
    showMoment(moment);
    timeline.mark(moment.time);
  };
  const timeline = new Timeline(byId("timeline"), start, end, choose);

  timeline.canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const list = moment.weights ? records.explanation : records.decision;
    if (step) choose((list[findFirstIndex(list, moment.time) + step] ?? moment).time);
    else if (event.key === " ") player.toggle(moment.time);
    else return;
    event.preventDefault();
  };
  byId("zoom-in").onclick = () => timeline.zoom(0.5);
  byId("zoom-out").onclick = () => timeline.zoom(2);
  byId("zoom-all").onclick = () => timeline.show(start, end - start);
  byId("play").onclick = () => player.toggle(moment.time);
  for (const button of byId("parts").children) button.onclick = () => player.audition(moment, button.value);
  addEventListener("resize", () => choose(moment.time));
  followPlayback(player, timeline);

  showFigures(end - Math.max(start, 0));
  showColourBar();
  showReliance();
  showRegions((from, to) => {
    timeline.show(from - 2, to - from + 4);
    choose((from + to) / 2);
    timeline.canvas.scrollIntoView({ behavior: "smooth", block: "nearest" });
  });
  choose(findInitialTime());
  timeline.draw();
}

byId("title").textContent = document.title;
records.tags.forEach(showTags);
if (header) {
  showMethod();
  showWarning();
  if (records.decision.length) showAnalysis();
}
