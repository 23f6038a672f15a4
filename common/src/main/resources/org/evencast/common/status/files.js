// The searchable list of files. The daemon does the searching, sorting and counting.

import { recall, remember } from "./address.js";
import { UNKNOWN, count, counted, size, span, time } from "./format.js";
import { dropSelection, focusOn, write } from "./steady.js";
import {
  button,
  chooser,
  el,
  explained,
  loader,
  searchBox,
  section,
  sentCell,
  table,
} from "./view.js";

const FIRST_ROWS = 10;
const MOST_ROWS = 1000;

/** A search may read the whole database, so it rests this many times as long as it took. */
const REST_FACTOR = 20;

function nameOf(file) {
  if (file.name !== null) return file.name;
  return el("span.muted", `${file.count ? counted(file.count, "file") : "Any files"}, not named`);
}

const FILE_COLUMNS = [
  { title: "Name", kind: "long.file", cell: nameOf },
  { title: "Channel", cell: (file) => file.channel },
  {
    title: "Size",
    kind: "number",
    cell: (file) => (file.name === null ? UNKNOWN : size(file.size)),
  },
  { title: "State", kind: "explained", cell: (file) => explained(file.state, file.cause) },
];

const SERVER_COLUMNS = [
  ...FILE_COLUMNS,
  { title: "Time (UTC)", kind: "number", cell: (file) => time(file.timeMs) },
];

const STATION_COLUMNS = [
  ...FILE_COLUMNS,
  { title: "Sent (UTC)", kind: "number.moment", cell: (file) => sentCell(file.sent) },
  { title: "Recorded (UTC)", kind: "number.moment", cell: (file) => time(file.timeMs) },
];

/** How many files match, and when they were sent. */
function tally({ files, matches, sent, timedOut }) {
  if (matches === null) return `The newest ${counted(files.length, "file")}`;
  if (!files.length) return "";
  const exact = `${timedOut ? "At least " : ""}${counted(matches, "file")}`;
  const number = matches ? exact : "An unknown number of files";
  return sent ? `${number}, sent ${span(sent).join(" ")}` : `${number}, newest first`;
}

/** `role` is "server" or "client". */
export function filesSection(role, states) {
  let limit = FIRST_ROWS;
  let restsUntil = 0;
  let underWay = 0;
  const text = searchBox("Search names", recall("q"), restart);
  const channel = chooser("All channels", recall("channel"), restart);
  const known = states.includes(recall("state")) ? recall("state") : "";
  const state = chooser("All states", known, restart).offer(states);
  const { card, remark } = section("files", "Files", text, channel, state);
  const list = table(card, role === "server" ? SERVER_COLUMNS : STATION_COLUMNS);
  const range = el("span");
  const more = button("Show more", showMore);
  const pager = el("div.pager", range, more);
  pager.hidden = true;
  card.append(pager);

  const wanted = () => ({ q: text.value, channel: channel.value, state: state.value });

  function noteFor(found) {
    if (found.timedOut)
      return "Only the newer files were searched. 'evencast files' lists them all.";
    if (found.more && limit === MOST_ROWS)
      return "More files match. 'evencast files' lists them all.";
    if (found.files.length) return "";
    return Object.values(wanted()).some(Boolean) ? "No file matches." : "No file yet.";
  }

  function show(found) {
    if (!list.show(found.files, noteFor(found))) return;
    const shown = found.files.reduce((sum, file) => sum + file.count, 0);
    write(remark, tally(found));
    write(range, found.matches ? `The newest ${count(shown)} of ${count(found.matches)}` : "");
    pager.hidden = !found.more || limit === MOST_ROWS;
  }

  function showError(message) {
    if (!list.show([], message)) return;
    write(remark, "");
    pager.hidden = true;
  }

  const search = loader("files.json", show, showError);

  async function refresh() {
    const started = performance.now();
    remember(wanted());
    underWay++;
    await search({ ...wanted(), limit });
    underWay--;
    restsUntil = performance.now() + Math.min(10000, REST_FACTOR * (performance.now() - started));
  }

  function restart() {
    limit = FIRST_ROWS;
    dropSelection(card);
    return refresh();
  }

  /** The reader goes on at the first new row, and not at the button, which has moved far down. */
  async function showMore() {
    const firstNew = list.rows.length;
    limit = Math.min(MOST_ROWS, limit * 4);
    dropSelection(card);
    const scrolled = scrollY;
    await refresh();
    if (!list.rows[firstNew]) return;
    scrollTo({ top: scrolled });
    focusOn(list.rows[firstNew]);
  }

  return {
    async update(channels) {
      channel.offer(channels);
      // It must not overtake the reader's own request, which goes on to move the focus.
      if (!underWay && performance.now() >= restsUntil) await refresh();
    },
    async showState(chosen) {
      text.value = channel.value = "";
      state.value = chosen;
      await restart();
      focusOn(card, "start");
    },
  };
}
