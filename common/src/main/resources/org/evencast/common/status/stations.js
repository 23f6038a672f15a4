// The server's table of stations, and the worst of them at the top of the page.

import { recall, remember } from "./address.js";
import { UNKNOWN, ago, count, duration, share, size } from "./format.js";
import { dropSelection, fill, write } from "./steady.js";
import {
  badge,
  button,
  chooser,
  el,
  loader,
  remarked,
  searchBox,
  section,
  table,
  toned,
} from "./view.js";

const PAGE_ROWS = 10;

const listed = (names) => (names.length > 3 ? `${names.length} channels` : names.join(", "));

function reach({ channels, silentChannels, notEntitledChannels }) {
  if (!channels.length && !silentChannels.length)
    return el("span.muted", `removed from ${listed(notEntitledChannels)}`);
  const silence = silentChannels.length ? toned(`not ${listed(silentChannels)}`, "bad") : "";
  const cell = el(
    "span",
    listed(channels),
    channels.length && silence ? "; " : "",
    channels.length ? silence : toned("none", "bad"),
  );
  cell.title = [
    ...channels,
    ...silentChannels.map((name) => `${name} (silent)`),
    ...notEntitledChannels.map((name) => `${name} (not entitled)`),
  ].join("\n");
  return cell;
}

/** Leads to the station's files. A plain click stays on the page, and calls `showFilesAt`. */
function linkTo(station, showFilesAt) {
  const link = el("a", station);
  link.href = `?${new URLSearchParams({ station })}#files`;
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    showFilesAt(station);
  };
  return link;
}

/** An absent station has no id, and no figures, if the server holds no report from it. */
const reported = (cell) => (station) => (station.id ? cell(station) : UNKNOWN);

const lastSeen = ({ lastSeenSeconds }) => (lastSeenSeconds < 0 ? "not yet" : ago(lastSeenSeconds));

const FIGURES = [
  { title: "State", sort: "state", cell: (s) => badge(s.state) },
  { title: "Loss", kind: "number", sort: "loss", cell: reported((s) => share(s.loss)) },
  {
    title: "Complete",
    kind: "number",
    sort: "complete",
    cell: reported((s) => toned(share(s.completeness), s.abandonedObjects && "warning")),
  },
  {
    title: "Round trip",
    kind: "number",
    sort: "trip",
    cell: (s) => duration(s.roundTripSeconds || null),
  },
  {
    title: "Repair cost",
    kind: "number",
    sort: "repair",
    cell: reported((s) => size(s.repairBytes)),
  },
  { title: "Last seen", kind: "number", sort: "seen", cell: lastSeen },
  { title: "Reached by", cell: reach },
];

/** The daemon sorts and pages the stations, so the browser's work is the same for any number. */
export function stationsSection(showFilesAt) {
  const named = ({ name, address }) => remarked(linkTo(name, showFilesAt), address);
  const columns = [{ title: "Station", kind: "key", sort: "name", cell: named }, ...FIGURES];
  const sorts = columns.map((column) => column.sort);
  let sort = sorts.includes(recall("sort")) ? recall("sort") : "state";
  let offset = 0;
  let standsBy = false;
  const refresh = () => {
    remember({
      stations: text.value,
      "stations-channel": channel.value,
      sort: sort === "state" ? "" : sort,
    });
    return search({ q: text.value, channel: channel.value, sort, offset, limit: PAGE_ROWS });
  };
  const goTo = (row) => {
    offset = row;
    dropSelection(card);
    return refresh();
  };
  const text = searchBox("Search stations", recall("stations"), () => goTo(0));
  const channel = chooser("All channels", recall("stations-channel"), () => goTo(0));
  const { card, remark } = section("stations", "Stations", text, channel);
  const list = table(card, columns, (chosen) => {
    sort = chosen;
    goTo(0);
  });
  const range = el("span");
  const previous = button("Previous", () => goTo(Math.max(0, offset - PAGE_ROWS)));
  const next = button("Next", () => goTo(offset + PAGE_ROWS));
  const pager = el("div.pager", range, previous, next);
  card.append(pager);

  function show({ total, stations }) {
    if (offset > 0 && offset >= total) {
      offset = 0;
      return refresh();
    }
    const none =
      text.value || channel.value
        ? "No station matches."
        : standsBy
          ? "Stations report to the node that sends."
          : "No station has reported. One without a return path never does.";
    if (!list.show(stations, total ? "" : none)) return;
    list.markSorted(sort);
    write(range, `${count(offset + 1)}–${count(offset + stations.length)} of ${count(total)}`);
    previous.disabled = offset === 0;
    next.disabled = offset + PAGE_ROWS >= total;
    pager.hidden = total <= PAGE_ROWS;
  }

  const search = loader("stations.json", show, (message) => list.show([], message));
  return (census, channels, standby) => {
    standsBy = standby;
    const present = Object.entries(census).filter(([, stations]) => stations > 0);
    write(remark, present.map(([state, n]) => `${count(n)} ${state}`).join(" · "));
    channel.offer(channels);
    return refresh();
  };
}

/** Names the first of the stations that are in trouble, below the answer to where the fault is. */
export function showWorst(worstFirst, showFilesAt) {
  const worst = worstFirst.find(({ state }) => !["ok", "not entitled"].includes(state));
  const line = ({ name, state, loss, silentChannels }) => {
    const how = silentChannels.length ? `on ${listed(silentChannels)}` : `${share(loss)} loss`;
    const link = el("b", linkTo(name, showFilesAt));
    return el("p", "Worst station: ", link, " ", badge(state), ` ${how}`);
  };
  fill(document.getElementById("worst"), worst ? [line(worst)] : []);
}
