
// Without spaces, a word is a whole clause. These find the place and time of a part of one.

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー\u3000-\u303f\uff00-\uff65]/u;
const widthOf = (chars) => chars.reduce((sum, char) => sum + (/\p{M}/u.test(char) ? 0 : 1 + WIDE.test(char)), 0);

/** Return the part of a word that lies between two offsets into its folded text. */
function partOf(entry, word, from, to) {
  if (!word.box || !UNSPACED.test(word.text)) return word;
  const chars = [...word.text];
  let offset = 0;
  const offsets = chars.map((char) => (offset += folded(char).length));
  const [first, stop] = [offsets.filter((end) => end <= from).length, offsets.filter((end) => end < to).length + 1];
  const shares = [first, stop].map((count) => widthOf(chars.slice(0, count)) / widthOf(chars));
  const axis = Math.abs(entry.angle + 90) < 10 ? 1 : 0;
  const cut = (box) => {
    const [start, end] = shares.map((share) => box[axis] + share * (box[axis + 2] - box[axis]));
    return box.with(axis, start).with(axis + 2, end);
  };
  const ticker = axis === 0 && word.path && uncutPath(word.path);
  const path = (ticker || word.path)?.map((point) => ({ ...point, box: cut(point.box) }));
  const typedBy = word.start + 0.85 * shares[1] * (word.end - word.start); // In case it is typed out.
  const best = ticker ? whenCentred(path) : Math.max(word.time, word.path ? 0 : typedBy);
  const time = Math.max(Math.min(best, word.end - 0.01), word.start + (ticker ? 0.01 : 0));
  return { ...word, text: chars.slice(first, stop).join(""), box: cut(word.box), path, time };
}

/** Boxes end at the picture's edges. For a word that slides left past them, return its whole path. */
function uncutPath(path) {
  const steps = path.slice(1).flatMap((point, i) => [0, 2].map((edge) => [point.box[edge] - path[i].box[edge], point.time - path[i].time]));
  const [distance, seconds] = steps.reduce((longest, step) => (step[0] < longest[0] ? step : longest), [0, 1]);
  const [leaving, entered] = [path.find(({ box }) => box[0] < 0.002), path.findLast(({ box }) => box[2] > 0.998)];
  if (distance > -0.1 || !(leaving || entered)) return null;
  const edgeAt = (known, edge, time) => known.box[edge] + (distance / seconds) * (time - known.time);
  return [path[0], path.at(-1)].map(({ time, box }) => (
    { time, box: box.with(0, edgeAt(leaving ?? path.at(-1), 0, time)).with(2, edgeAt(entered ?? path[0], 2, time)) }
  ));
}

function whenCentred([first, last]) {
  const [from, to] = [first, last].map(({ box }) => (box[0] + box[2]) / 2);
  return first.time + ((last.time - first.time) * (0.5 - from)) / (to - from);
}
