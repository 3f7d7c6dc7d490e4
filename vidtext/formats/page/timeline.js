
// The timeline has a lane for each role. Lines that come up together share a bar, so none overlap.

/** Cut a lane at the starts of its entries, into bars at least `shortest` seconds apart. */
function barsOf(entries, shortest) {
  const bars = [];
  for (const entry of entries) {
    const last = bars.at(-1);
    if (last && entry.start < last.start + shortest) last.entries.push(entry);
    else bars.push({ start: entry.start, entries: [entry] });
  }
  let standing = [];
  bars.forEach((bar, index) => {
    bar.standing = standing = [...standing.filter((entry) => entry.end > bar.start), ...bar.entries];
    const end = standing.reduce((latest, entry) => Math.max(latest, entry.end), bar.start + shortest);
    bar.end = Math.min(end, bars[index + 1]?.start ?? end);
  });
  return bars;
}
