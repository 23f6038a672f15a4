// The searchable list of files. The daemon does the searching, sorting and counting.

import { recall, remember } from "./address.js";
import { UNKNOWN, count, counted, size, span, time, visible } from "./format.js";
import { dropSelection, focusOn, replace, write } from "./steady.js";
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
const SUGGESTED = 10;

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

const sentAndRecorded = (isRecorded) => [
  ...FILE_COLUMNS,
  { title: "Sent (UTC)", kind: "number.moment", cell: (file) => sentCell(file.sent) },
  {
    title: "Recorded (UTC)",
    kind: "number.moment",
    cell: (file) => (isRecorded(file) ? time(file.timeMs) : UNKNOWN),
  },
];

const STATION_COLUMNS = sentAndRecorded(() => true);

/** Without a receipt, the time is the server's own, and must not pass for the station's. */
const RECEIPT_COLUMNS = sentAndRecorded((file) => file.sent && file.state !== "unknown");

/** How many files match, and when they were sent. */
function tally({ files, matches, sent, timedOut }) {
  if (matches === null) return `The newest ${counted(files.length, "file")}`;
  if (!files.length) return "";
  const exact = `${timedOut ? "At least " : ""}${counted(matches, "file")}`;
  const number = matches ? exact : "An unknown number of files";
  return sent ? `${number}, sent ${span(sent).join(" ")}` : `${number}, newest first`;
}

/** A station's name must be exact, so the field offers those that contain what it holds. */
function suggestStations(field) {
  const list = el("datalist");
  list.id = "station-names";
  field.setAttribute("list", list.id);
  const offer = (names) =>
    replace(
      list,
      names.map((name) => new Option("", name)),
    );
  const search = loader(
    "stations.json",
    ({ stations }) => offer(stations.map(({ name }) => name)),
    () => offer([]),
  );
  for (const event of ["focus", "input"])
    field.addEventListener(event, () => search({ q: field.value, sort: "name", limit: SUGGESTED }));
  return list;
}

/**
 * `states` are those of the daemon's own files. A server also gives `stationStates`, and then has a
 * field that asks what became of the files at one station.
 */
export function filesSection(states, stationStates) {
  const isServer = stationStates !== undefined;
  let limit = FIRST_ROWS;
  let restsUntil = 0;
  let underWay = 0;
  let askedStation = "";
  const text = searchBox("Search names", recall("q"), restart);
  const channel = chooser("All channels", recall("channel"), restart);
  const state = chooser("All states", recall("state"), restart);
  const station = searchBox("Station", isServer ? recall("station") : "", restart);
  const fields = isServer ? [text, station, suggestStations(station)] : [text];
  const { card, remark } = section("files", "Files", ...fields, channel, state);
  const columns = () =>
    !isServer ? STATION_COLUMNS : askedStation ? RECEIPT_COLUMNS : SERVER_COLUMNS;
  const list = table(card, columns());
  const range = el("span");
  const more = button("Show more", showMore);
  const pager = el("div.pager", range, more);
  pager.hidden = true;
  card.append(pager);

  const wanted = () => ({
    q: text.value,
    channel: channel.value,
    state: state.value,
    station: station.value.trim(),
  });

  function noteFor(found) {
    if (found.timedOut)
      return "Only the newer files were searched. 'evencast files' lists them all.";
    if (found.more && limit === MOST_ROWS)
      return "More files match. 'evencast files' lists them all.";
    if (found.files.length) return "";
    return Object.values(wanted()).some(Boolean) ? "No file matches." : "No file yet.";
  }

  function show(found) {
    if (!list.show(found.files, noteFor(found), columns())) return;
    const shown = found.files.reduce((sum, file) => sum + file.count, 0);
    const where = askedStation && `At ${visible(askedStation)}`;
    write(remark, [where, tally(found)].filter(Boolean).join(": "));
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
    askedStation = wanted().station;
    const offered = askedStation ? stationStates : states;
    state.offer(offered, offered.includes(state.value) ? state.value : "");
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
    /** Begins a new search, for a state or for a station, and takes the reader to it. */
    async goTo(wish) {
      text.value = channel.value = "";
      station.value = wish.station ?? "";
      state.value = wish.state ?? "";
      await restart();
      focusOn(card, "start");
    },
  };
}
