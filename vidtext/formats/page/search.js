"use strict";
// Finds a query in the words of the lines, also where it runs on into the next row or caption.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}ー]/u;
const MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u0655]/g;
const BETWEEN_WORDS = "[^\\p{L}\\p{N}\\p{M}\\n]";

/** Drop case, accents, Hebrew and Arabic vowel points, letter variants, and apostrophes. */
function folded(text) {
  const plain = text.replace(/['’‘`´ʼ]/g, "").normalize("NFKD").replace(MARKS, "");
  // By way of capitals and letter by letter, so that ß is ss and ς is σ.
  const letters = [...plain].map((char) => char.toUpperCase().toLowerCase());
  return letters.map((char) => data.variants[char] ?? char).join("").normalize("NFC");
}

function patternFor(query, lookAlikes) {
  const words = query.match(/[\p{L}\p{N}\p{M}]+/gu);
  if (!words) return new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "gu");
  const letter = (char) => {
    if (UNSPACED.test(char)) return `${char} ?`;
    return (lookAlikes && ["[il1]", "[o0]"].find((group) => group.includes(char))) || char;
  };
  const source = words.map((word) => [...word].map(letter).join("").replace(/ \?$/, ""));
  return new RegExp(source.join(`${BETWEEN_WORDS}+`), "gu");
}

/** The words of an entry, each with the moment at which it shows best. */
function wordsOf(entry) {
  if (entry.last_text) {
    const last = Math.max(entry.moment, entry.end - 0.01);
    return [{ text: entry.text, time: entry.moment }, { text: entry.last_text, time: last }];
  }
  if (!entry.words.length) return [{ text: entry.text, time: entry.moment }];
  return entry.words.map((word) => ({ ...word, time: (word.start + word.end) / 2 }));
}

/** Only a clock's first and last values are kept. If it ran in real time, the others follow. */
function clockValue(entry, query) {
  const seconds = (text) => text.match(/(\d+:)+\d\d/)?.[0].split(":").reduce((sum, part) => 60 * sum + +part, 0);
  const [first, last, wanted] = [entry.text, entry.last_text, query].map(seconds);
  const inRealTime = Math.abs(Math.abs(last - first) - (entry.end - entry.start)) < 1.5;
  const asShown = query.split(":").length === entry.last_text.split(":").length;
  if (!(inRealTime && asShown && (wanted - first) * (last - wanted) > 0)) return null;
  return { text: query, time: entry.moment + Math.abs(wanted - first) };
}

class Index {
  /** `runs` are lists of entries that read on from one another. */
  constructor(runs) {
    this.text = "";
    this.words = [];
    this.clocks = runs.flat().filter((entry) => entry.last_text);
    for (const run of runs) {
      for (const entry of run) {
        for (const word of wordsOf(entry)) {
          this.words.push({ entry, word, from: this.text.length });
          this.text += `${folded(word.text)} `;
        }
      }
      this.text += "\n";
    }
  }

  /** Return a map from each entry that matches to its words that do. */
  find(query) {
    const exact = this.#hits(patternFor(query, false));
    for (const entry of this.clocks) {
      const value = clockValue(entry, query);
      if (value) exact.set(entry, [value]);
    }
    return exact.size ? exact : this.#hits(patternFor(query, true));
  }

  #hits(pattern) {
    const hits = new Map();
    let at = 0;
    for (const match of this.text.matchAll(pattern)) {
      while (this.words[at + 1]?.from <= match.index) at++;
      const end = match.index + match[0].length;
      for (let i = at; this.words[i]?.from < end; i++) {
        const { entry, word: whole, from } = this.words[i];
        const word = partOf(entry, whole, match.index - from, end - from);
        if (!hits.has(entry)) hits.set(entry, []);
        if (hits.get(entry).at(-1) !== word) hits.get(entry).push(word);
      }
    }
    return hits;
  }
}
