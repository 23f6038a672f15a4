// The server's page: channels, queues and stations.

import { ofPackets, rateChart, shareChart } from "./chart.js";
import { filesSection } from "./files.js";
import { UNKNOWN, ago, count, duration, rate, share, size } from "./format.js";
import { showWorst, stationsSection } from "./stations.js";
import { write } from "./steady.js";
import { badge, limitsSection, remarked, section, table, toned } from "./view.js";

const NEVER_SENT = ["queued", "expired", "withdrawn", "duplicate"];
const FILE_STATES = ["sent", "sending", "unreadable", ...NEVER_SENT];
const STATES_AT_STATION = ["delivered", "lost", "unknown", "filtered", "superseded", ...NEVER_SENT];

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
    write(remark, "Every node takes files in, and one sends");
    const rows = nodes.map((each) => ({ ...each, own: each.name === node }));
    list.show(rows, rows.length ? "" : "The database has not answered yet.");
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
  const showFilesAt = (station) => files.goTo({ station });
  const showStations = stationsSection(showFilesAt);
  const files = filesSection(FILE_STATES, STATES_AT_STATION);
  const showLimits = limitsSection();
  let showNodes;

  return async (status, history) => {
    const names = status.channels.map((channel) => channel.name);
    charts.forEach((show) => show(history));
    if (status.cluster) (showNodes ??= nodesSection(channels.card))(status.cluster);
    const free = `${size(status.diskFreeBytes)} free on the state disk`;
    write(channels.remark, `Link at ${rate(status.rateBitsPerSecond)} · ${free}`);
    showWorst(status.worstStations, showFilesAt);
    channelList.show(status.channels, names.length ? "" : "No channel is configured.");
    showLimits(status.overview.limits);
    const standby = status.channels.some((channel) => channel.state === "standby");
    await Promise.all([showStations(status.stations, names, standby), files.update(names)]);
  };
}
