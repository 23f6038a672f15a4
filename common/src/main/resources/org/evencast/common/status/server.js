// The server's page: channels, queues and stations.

import { ofPackets, rateChart, shareChart } from "./chart.js";
import { filesSection } from "./files.js";
import { UNKNOWN, ago, count, duration, rate, share, size } from "./format.js";
import {
  badge,
  button,
  chooser,
  el,
  limitsSection,
  loader,
  remarked,
  searchBox,
  section,
  table,
  toned,
} from "./view.js";

const PAGE_ROWS = 10;

const CHANNEL_COLUMNS = [
  { title: "Channel", kind: "key", cell: (c) => remarked(c.name, c.address) },
  { title: "State", cell: (c) => badge(c.state) },
  { title: "Rate", kind: "number", cell: (c) => rate(c.bitsPerSecond) },
  {
    title: "Queue",
    kind: "number",
    cell: (c) => remarked(count(c.queueFiles), c.queueFiles ? size(c.queueBytes) : ""),
  },
  {
    title: "Oldest",
    kind: "number",
    cell: (c) => (c.queueAgeSeconds ? duration(c.queueAgeSeconds) : UNKNOWN),
  },
  { title: "Files sent", kind: "number", cell: (c) => count(c.sentFiles) },
  { title: "Stations reached", kind: "number", cell: (c) => count(c.stations) },
  {
    title: "Median loss",
    kind: "number",
    cell: (c) => (c.stations ? toned(share(c.medianLoss), c.lossAlert && "bad") : UNKNOWN),
  },
];

const NODE_TONES = { sending: "good", "taking over": "warning", standby: "neutral", absent: "bad" };

/** Only a cluster has it, so it is made when the first status shows one. */
function nodesSection(next) {
  const { card, remark } = section("nodes", "Nodes");
  next.before(card);
  const list = table(card, [
    { title: "Node", kind: "key", cell: (n) => remarked(n.name, n.own ? "this one" : "") },
    { title: "Role", cell: (n) => badge(n.role, NODE_TONES[n.role]) },
    { title: "Last seen", kind: "number", cell: (n) => ago(n.lastSeenSeconds) },
    { title: "Trouble", cell: (n) => (n.trouble ? toned(n.trouble, "bad") : UNKNOWN) },
  ]);
  return ({ node, nodes }) => {
    remark.textContent = "Every node takes files in, and one sends";
    const rows = nodes.map((each) => ({ ...each, own: each.name === node }));
    list.show(rows, rows.length ? "" : "The database has not answered yet.");
  };
}

function reach({ channels, silentChannels, notEntitledChannels }) {
  const listed = (names) => (names.length > 3 ? `${names.length} channels` : names.join(", "));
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

const STATION_COLUMNS = [
  { title: "Station", kind: "key", sort: "name", cell: (s) => remarked(s.name, s.address) },
  { title: "State", sort: "state", cell: (s) => badge(s.state) },
  { title: "Loss", kind: "number", sort: "loss", cell: (s) => share(s.loss) },
  {
    title: "Complete",
    kind: "number",
    sort: "complete",
    cell: (s) => toned(share(s.completeness), s.abandonedObjects && "warning"),
  },
  {
    title: "Round trip",
    kind: "number",
    sort: "trip",
    cell: (s) => duration(s.roundTripSeconds || null),
  },
  { title: "Repair cost", kind: "number", sort: "repair", cell: (s) => size(s.repairBytes) },
  { title: "Last seen", kind: "number", sort: "seen", cell: (s) => ago(s.lastSeenSeconds) },
  { title: "Reached by", cell: reach },
];

/** The daemon sorts and pages the stations, so that the browser's work is the same for any number. */
function stationsSection() {
  let sort = "state";
  let offset = 0;
  let standsBy = false;
  const goTo = (row) => {
    offset = row;
    return search({ q: text.value, channel: channel.value, sort, offset, limit: PAGE_ROWS });
  };
  const text = searchBox("Search stations", () => goTo(0));
  const channel = chooser("All channels", () => goTo(0));
  const { card, remark } = section("stations", "Stations", text, channel);
  const list = table(card, STATION_COLUMNS, (chosen) => {
    sort = chosen;
    goTo(0);
  });
  const range = el("span");
  const previous = button("Previous", () => goTo(Math.max(0, offset - PAGE_ROWS)));
  const next = button("Next", () => goTo(offset + PAGE_ROWS));
  const pager = el("div.pager", range, previous, next);
  card.append(pager);

  function show({ total, stations }) {
    if (offset > 0 && offset >= total) return goTo(0);
    const none =
      text.value || channel.value
        ? "No station matches."
        : standsBy
          ? "Stations report to the node that sends."
          : "No station has reported. One without a return path never does.";
    list.show(stations, total ? "" : none);
    list.markSorted(sort);
    range.textContent = `${count(offset + 1)}–${count(offset + stations.length)} of ${count(total)}`;
    previous.disabled = offset === 0;
    next.disabled = offset + PAGE_ROWS >= total;
    pager.hidden = total <= PAGE_ROWS;
  }

  const search = loader("stations.json", show, (message) => list.show([], message));
  return (census, channels, standby) => {
    standsBy = standby;
    const present = Object.entries(census).filter(([, stations]) => stations > 0);
    remark.textContent = present
      .map(([state, stations]) => `${count(stations)} ${state}`)
      .join(" · ");
    channel.offer(channels);
    return goTo(offset);
  };
}

/** Lays the page out, and returns the function that brings it up to date. */
export function build() {
  const charts = [
    rateChart(),
    shareChart(
      "Loss",
      "as stations report it",
      {
        "median station": ({ levels }) => levels.medianLoss ?? 0,
        "worst station": ({ levels }) => levels.worstLoss ?? 0,
      },
      false,
    ),
    shareChart("Repair", "of data packets", {
      "parity sent unasked": ({ counts: c }) => ofPackets(c.parity, c.source + c.parity + c.repair),
      "answers to NACKs": ({ counts: c }) => ofPackets(c.repair, c.source + c.parity + c.repair),
    }),
  ];
  const channels = section("channels", "Channels");
  const channelList = table(channels.card, CHANNEL_COLUMNS);
  const showStations = stationsSection();
  const files = filesSection(["queued", "sending", "sent", "expired", "unreadable", "duplicate"]);
  const showLimits = limitsSection();
  let showNodes;

  return async (status, history) => {
    const names = status.channels.map((channel) => channel.name);
    charts.forEach((show) => show(history));
    if (status.cluster) (showNodes ??= nodesSection(channels.card))(status.cluster);
    channels.remark.textContent = `Link at ${rate(status.rateBitsPerSecond)} · ${size(status.diskFreeBytes)} free on the state disk`;
    channelList.show(status.channels, names.length ? "" : "No channel is configured.");
    showLimits(status.overview.limits);
    const standby = status.channels.some((channel) => channel.state === "standby");
    await Promise.all([showStations(status.stations, names, standby), files.update(names)]);
  };
}
