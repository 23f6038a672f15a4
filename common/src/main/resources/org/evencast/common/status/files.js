// The searchable list of files. The daemon does the searching.

import { UNKNOWN, count, size, time } from "./format.js";
import { badge, button, chooser, el, loader, searchBox, section, table } from "./view.js";

const FIRST_ROWS = 10;
const MOST_ROWS = 1000;

const COLUMNS = [
  {
    title: "Name",
    kind: "long.file",
    cell: (file) => file.name ?? el("span.muted", `${count(file.count)} without a name`),
  },
  { title: "Channel", cell: (file) => file.channel },
  {
    title: "Size",
    kind: "number",
    cell: (file) => (file.name === null ? UNKNOWN : size(file.size)),
  },
  {
    title: "State",
    cell: (file) => el("span", badge(file.state), file.cause ? el("small", file.cause) : ""),
  },
  { title: "Time (UTC)", kind: "number", cell: (file) => time(file.timeMs) },
];

export function filesSection(states) {
  let limit = FIRST_ROWS;
  const restart = () => {
    limit = FIRST_ROWS;
    refresh();
  };
  const text = searchBox("Search names", restart);
  const channel = chooser("All channels", restart);
  const state = chooser("All states", restart).offer(states);
  const { card, remark } = section("files", "Files", text, channel, state);
  remark.textContent = "Newest first";
  const list = table(card, COLUMNS);
  const more = button("Show more", () => {
    limit = Math.min(MOST_ROWS, limit * 4);
    refresh();
  });
  const pager = el("div.pager", more);
  pager.hidden = true;
  card.append(pager);

  function noteFor(found) {
    if (found.timedOut)
      return "Only the newer files were searched. 'evencast files' lists them all.";
    if (found.more && limit === MOST_ROWS)
      return "More files match. 'evencast files' lists them all.";
    if (found.files.length) return "";
    return text.value || channel.value || state.value ? "No file matches." : "No file yet.";
  }

  const search = loader(
    "files.json",
    (found) => {
      list.show(found.files, noteFor(found));
      pager.hidden = !found.more || limit === MOST_ROWS;
    },
    (message) => list.show([], message),
  );
  const refresh = () =>
    search({ q: text.value, channel: channel.value, state: state.value, limit });

  let updates = 0;
  return {
    async update(channels) {
      channel.offer(channels);
      // A search may read the whole database, so it is repeated less often than the plain list.
      const searching = text.value || channel.value || state.value || limit > FIRST_ROWS;
      if (!searching || ++updates % 5 === 0) await refresh();
    },
    showState(wanted) {
      text.value = channel.value = "";
      state.value = wanted;
      restart();
      card.scrollIntoView();
    },
  };
}
