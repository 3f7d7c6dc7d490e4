
// The page: the player with its boxes, the timeline and the list.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const video = byId("video");
const { start: firstTime, duration: lastTime, region = [0, 0, 1, 1] } = data.source;
const hasVideo = byId("video-data").textContent.length > 0;
const unread = data.unread.map((region) => ({ ...region, text: "Text that could not be read", role: "unread" }));
const inFileOrder = [...data.lines, ...unread].map((entry, index) => (
  { ...entry, picture: data.pictures[index], moment: data.moments[index] }
));
const entries = [...inFileOrder].sort((a, b) => a.start - b.start);
const index = new Index(data.runs.map((run) => run.map((line) => inFileOrder[line])));
const NARROWEST_BAR = 6; // Pixels.

let hits = null; // While there is a query: the words that match, by entry.
let chosen = null;
let followed = null;
let bars = [];
let timeWithoutVideo = firstTime;
let scrolledByUserAt = -Infinity;

const now = () => (hasVideo ? video.currentTime : timeWithoutVideo);
const percent = (share) => `${100 * share}%`;
const alongTimeline = (time) => (time - firstTime) / (lastTime - firstTime);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const listed = () => (hits ? entries.filter((entry) => hits.has(entry)) : entries);

function clock(seconds) {
  const text = new Date(Math.round(seconds * 100) * 10).toISOString().slice(14, 22);
  return seconds < 3600 ? text.replace(/^0/, "") : `${Math.floor(seconds / 3600)}:${text}`;
}

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function seek(time) {
  timeWithoutVideo = time;
  if (hasVideo) video.currentTime = time;
  draw();
}

/** Pause where an entry shows best or, during a search, where the words found do. */
function choose(entry) {
  chosen?.button.classList.remove("chosen");
  chosen = entry;
  entry.button.classList.add("chosen");
  entry.button.scrollIntoView({ block: "nearest" });
  video.pause();
  const words = hits?.get(entry) ?? [{ time: entry.moment }];
  // Words that are typed out are all there with the last. A ticker's pass one by one.
  seek((entry.path || entry.last_text ? words[0] : words.at(-1)).time);
}

function boxAt(entry, time) {
  const path = entry.path || [];
  const next = path.findIndex((point) => point.time > time);
  if (next < 1) return path.length ? path.at(next).box : entry.box;
  const [a, b] = [path[next - 1], path[next]];
  return a.box.map((edge, i) => edge + ((b.box[i] - edge) * (time - a.time)) / (b.time - a.time));
}

function wordBoxAt(entry, word, time) {
  if (!word.box) return boxAt(entry, time);
  // Older transcripts say where a moving word is at its own moment only.
  const isUnknown = entry.path && !word.path && Math.abs(time - word.time) > 0.02;
  return isUnknown ? null : boxAt(word, time);
}

function drawBox(box, className) {
  const [width, height] = [region[2] - region[0], region[3] - region[1]];
  Object.assign(add(byId("boxes"), "div", className).style, {
    left: percent((box[0] - region[0]) / width), width: percent((box[2] - box[0]) / width),
    top: percent((box[1] - region[1]) / height), height: percent((box[3] - box[1]) / height),
  });
}

function draw() {
  const time = now();
  const shows = (item) => item.start === item.end || (item.start <= time && time < item.end);
  byId("playhead").style.left = percent(alongTimeline(time) || 0);
  byId("time").textContent = clock(time);
  byId("play").textContent = video.paused ? "Play" : "Pause";
  byId("boxes").replaceChildren();
  let newest = null;
  for (const entry of entries) {
    if (shows(entry) !== entry.showing) entry.button.classList.toggle("showing", (entry.showing = shows(entry)));
    if (!entry.showing) continue;
    if (!hits) drawBox(boxAt(entry, time), `box ${entry.role}`);
    for (const word of hits?.get(entry)?.filter(shows) ?? []) {
      const box = wordBoxAt(entry, word, time);
      if (box) drawBox(box, "found");
    }
    if (!entry.button.parentNode.hidden && entry.start > (newest?.start ?? -1)) newest = entry;
  }
  const isBrowsing = performance.now() - scrolledByUserAt < 3000;
  if (!video.paused && newest && newest !== followed && !isBrowsing) follow(newest);
}

function follow(entry) {
  followed = entry;
  const list = byId("lines");
  list.scrollTop += entry.button.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 3;
}

function drawWhilePlaying() {
  draw();
  if (!video.paused) requestAnimationFrame(drawWhilePlaying);
}

function search() {
  const query = folded(byId("search").value).trim();
  hits = query ? index.find(query) : null;
  for (const entry of entries) {
    entry.button.parentNode.hidden = hits ? !hits.has(entry) : false;
    if (entry.isMarked || hits?.has(entry)) writeText(entry);
  }
  const doubt = hits?.size === 0 && (unread.length || data.problems.length) ? "; not all the text was read" : "";
  byId("count").textContent = hits ? `Found in ${hits.size} of ${counted(data.lines.length, "line")}${doubt}` : "";
  lightBars();
  draw();
}

function writeText(entry) {
  const words = hits?.get(entry) ?? [];
  let rest = entry.last_text ? `${entry.text} … ${entry.last_text}` : entry.text;
  entry.isMarked = words.length > 0;
  entry.label.replaceChildren();
  for (const { text } of words.filter((word) => rest.includes(word.text))) {
    const alone = ` ${rest} `.indexOf(` ${text} `);
    const at = alone < 0 ? rest.indexOf(text) : alone;
    if (at < 0) continue;
    entry.label.append(rest.slice(0, at));
    add(entry.label, "mark", "", text);
    rest = rest.slice(at + text.length);
  }
  entry.label.append(rest);
}

function listEntry(entry) {
  entry.button = add(add(byId("lines"), "li", ""), "button", `line ${entry.role}`);
  entry.button.onclick = () => choose(entry);
  add(entry.button, "span", "when", lastTime ? `${clock(entry.start)} – ${clock(entry.end)}` : "");
  entry.label = Object.assign(add(entry.button, "span", "text"), { dir: "auto" });
  writeText(entry);
  add(entry.button, "span", "role", entry.role);
  if (entry.picture) Object.assign(add(entry.button, "img", ""), { src: `data:image/jpeg;base64,${entry.picture}`, alt: "" });
}

function drawTimeline() {
  const shortest = (NARROWEST_BAR * (lastTime - firstTime)) / byId("timeline").clientWidth;
  byId("lanes").replaceChildren();
  bars = [...new Set(entries.map((entry) => entry.role))].flatMap((role) => {
    const lane = add(byId("lanes"), "div", "lane", role);
    return barsOf(entries.filter((entry) => entry.role === role), shortest).map((bar) => {
      bar.element = add(lane, "div", `bar ${role}`);
      bar.element.title = bar.entries.slice(0, 5).map((entry) => entry.text).join("\n");
      const [left, right] = [bar.start, bar.end].map(alongTimeline);
      Object.assign(bar.element.style, { left: percent(left), width: percent(right - left) });
      bar.element.onclick = (event) => {
        event.stopPropagation();
        if (!hits?.size || bar.element.classList.contains("dimmed")) choose(bar.entries[0]);
        else choose(bar.standing.findLast((entry) => hits.has(entry)));
      };
      return bar;
    });
  });
  lightBars();
}

function lightBars() {
  for (const bar of bars) {
    bar.element.classList.toggle("dimmed", hits !== null && !bar.standing.some((entry) => hits.has(entry)));
  }
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const typing = event.target === byId("search");
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: typing && (event.shiftKey ? -1 : 1) }[event.key];
  const skip = !typing && lastTime && { ArrowRight: 2, ArrowLeft: -2 }[event.key];
  const choices = listed();
  if (step && choices.length) {
    const at = choices.indexOf(chosen);
    choose(choices.at(at < 0 ? Math.min(step, 0) : (at + step) % choices.length));
    if (!typing) chosen.button.focus({ preventScroll: true });
  } else if (skip) {
    seek(Math.min(Math.max(now() + skip, firstTime), lastTime));
  } else {
    return;
  }
  event.preventDefault();
}

function loadVideo() {
  const bytes = atob(byId("video-data").textContent);
  const array = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) array[i] = bytes.charCodeAt(i);
  video.src = URL.createObjectURL(new Blob([array], { type: "video/mp4" }));
  video.currentTime = firstTime + 0.002;
  const [width, height] = [data.source.width * (region[2] - region[0]), data.source.height * (region[3] - region[1])];
  byId("screen").style.setProperty("--shape", width / height);
}

function notices() {
  const { end } = data.source;
  const leftOut = Object.entries(data.left_out).map(([role, count]) => counted(count, `${role} line`));
  const [left, top, right, bottom] = region.map((edge) => `${Math.round(100 * edge)}%`);
  return [
    (firstTime > 0 || lastTime >= end - 0.001) && `Only ${clock(firstTime)} to ${clock(lastTime)} was read.`,
    data.source.region && `Only part of the picture was read: ${left} to ${right} across, ${top} to ${bottom} down.`,
    leftOut.length && `Left out by role, and covered in the pictures: ${leftOut.join(", ")}.`,
    !entries.length && !leftOut.length && (data.problems.length ? "No text was found in the part that was read." : "No text was found."),
    !hasVideo && "There are no pictures: the video was not at hand when this report was written.",
  ].filter(Boolean);
}

document.title = byId("name").textContent = data.name;
byId("summary").textContent = [
  counted(data.lines.length, "line"), unread.length && `${unread.length} unread`,
  lastTime && clock(lastTime), `${data.source.width}×${data.source.height}`,
].filter(Boolean).join(" · ");
for (const problem of data.problems) add(byId("notices"), "li", "problem", `Incomplete from ${clock(problem.start)}: ${problem.reason}`);
for (const notice of notices()) add(byId("notices"), "li", "", notice);
entries.forEach(listEntry);
byId("screen").hidden = !hasVideo;
byId("controls").hidden = !hasVideo || !lastTime;
byId("timeline").hidden = !lastTime;
byId("transcript").hidden = !entries.length;
document.body.classList.toggle("still", !lastTime);
if (hasVideo) loadVideo();
if (lastTime) (window.onresize = drawTimeline)();

byId("timeline").onclick = (event) => {
  const { left, width } = byId("timeline").getBoundingClientRect();
  seek(firstTime + ((lastTime - firstTime) * (event.clientX - left)) / width);
  const next = listed().find((entry) => entry.end > now() && entry.start > now() - 30);
  if (next) follow(next);
};
byId("search").oninput = search;
byId("lines").onwheel = byId("lines").ontouchmove = () => (scrolledByUserAt = performance.now());
document.onkeydown = onKey;
video.onseeked = video.onloadeddata = video.onpause = draw;
// The browser's own controls would cover the subtitles.
video.onclick = byId("play").onclick = () => {
  if (video.ended) seek(firstTime);
  if (video.paused && lastTime) video.play();
  else video.pause();
};
video.onplay = drawWhilePlaying;
draw();
