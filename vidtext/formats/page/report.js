"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const video = byId("video");
const duration = data.source.duration || 1;
const unread = data.unread.map((region) => ({ ...region, text: "Text that could not be read", role: "unread" }));
const entries = [...data.lines, ...unread]
  .map((entry, index) => ({ ...entry, picture: data.pictures[index] }))
  .sort((a, b) => a.start - b.start);

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
const percent = (share) => `${100 * share}%`;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f\u064b-\u0655]/g, "").toLowerCase();

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function seek(entry) {
  // A little past the start, so that rounding cannot land on the frame before.
  video.currentTime = entry.start + Math.min(0.01, (entry.end - entry.start) / 2);
}

function boxAt(entry, time) {
  const path = entry.path || [];
  const next = path.findIndex((point) => point.time > time);
  if (next < 1) return path.length ? path.at(next).box : entry.box;
  const [a, b] = [path[next - 1], path[next]];
  return a.box.map((edge, i) => edge + ((b.box[i] - edge) * (time - a.time)) / (b.time - a.time));
}

function draw() {
  const time = video.currentTime;
  byId("playhead").style.left = percent(time / duration);
  byId("time").textContent = clock(time);
  byId("play").textContent = video.paused ? "Play" : "Pause";
  byId("boxes").replaceChildren();
  for (const entry of entries) {
    const showing = entry.start <= time && (time < entry.end || entry.start === entry.end);
    entry.button.classList.toggle("showing", showing);
    if (!showing) continue;
    const [left, top, right, bottom] = boxAt(entry, time);
    Object.assign(add(byId("boxes"), "div", `box ${entry.role}`).style, {
      left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top),
    });
  }
}

function drawWhilePlaying() {
  draw();
  if (!video.paused) requestAnimationFrame(drawWhilePlaying);
}

function search() {
  const query = folded(byId("search").value.trim());
  let found = 0;
  for (const entry of entries) {
    const matches = !query || (entry.role !== "unread" && folded(entry.text).includes(query));
    entry.button.parentNode.hidden = !matches;
    entry.bar.classList.toggle("dimmed", !matches);
    found += matches;
  }
  byId("count").textContent = query ? `${found} of ${data.lines.length} lines match` : "";
}

function listEntry(entry, lane) {
  entry.bar = add(lane, "div", `bar ${entry.role}`);
  entry.bar.title = entry.text;
  Object.assign(entry.bar.style, { left: percent(entry.start / duration), width: percent((entry.end - entry.start) / duration) });
  entry.bar.onclick = (event) => {
    event.stopPropagation();
    seek(entry);
    entry.button.scrollIntoView({ block: "nearest" });
  };
  entry.button = add(add(byId("lines"), "li", ""), "button", `line ${entry.role}`);
  entry.button.onclick = () => seek(entry);
  add(entry.button, "span", "when", `${clock(entry.start)} – ${clock(entry.end)}`);
  add(entry.button, "span", "text", entry.text).dir = "auto";
  add(entry.button, "span", "role", entry.role);
  if (entry.picture) Object.assign(add(entry.button, "img", ""), { src: `data:image/jpeg;base64,${entry.picture}`, alt: "" });
}

function loadVideo() {
  const bytes = atob(byId("video-data").textContent);
  byId("screen").hidden = !bytes;
  byId("controls").hidden = !bytes || !data.source.duration;
  if (!bytes) return;
  const array = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) array[i] = bytes.charCodeAt(i);
  video.src = URL.createObjectURL(new Blob([array], { type: "video/mp4" }));
  byId("screen").style.maxWidth = `${(65 * data.source.width) / data.source.height}vh`;
}

document.title = byId("name").textContent = data.name;
byId("summary").textContent = [
  `${data.lines.length} lines`, unread.length && `${unread.length} unread`,
  data.source.duration && clock(data.source.duration), `${data.source.width}×${data.source.height}`,
].filter(Boolean).join(" · ");
for (const problem of data.problems) add(byId("problems"), "li", "", `Incomplete from ${clock(problem.start)}: ${problem.reason}`);
const lanes = new Map();
for (const entry of entries) {
  if (!lanes.has(entry.role)) lanes.set(entry.role, add(byId("timeline"), "div", "lane", entry.role));
  listEntry(entry, lanes.get(entry.role));
}
byId("timeline").onclick = (event) => {
  const { left, width } = byId("timeline").getBoundingClientRect();
  video.currentTime = (duration * (event.clientX - left)) / width;
};
byId("search").oninput = search;
video.onseeked = video.onloadeddata = draw;
// The browser's own controls would cover the subtitles.
video.onclick = byId("play").onclick = () => (video.paused ? video.play() : video.pause());
video.onplay = drawWhilePlaying;
loadVideo();
draw();
