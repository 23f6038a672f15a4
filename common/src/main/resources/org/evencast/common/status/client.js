// A station's page: channels, lost and late files, the outbox, and what else is on offer.

import { ofPackets, rateChart, shareChart } from "./chart.js";
import { filesSection } from "./files.js";
import { UNKNOWN, count, duration, rate, share, time } from "./format.js";
import { write } from "./steady.js";
import {
  badge,
  button,
  explained,
  limitsSection,
  remarked,
  section,
  sentCell,
  table,
  toned,
} from "./view.js";

const LATE_ROWS = 10;

function clocks({ clocksAgree, clockOffsetSeconds }) {
  if (clocksAgree === null) return UNKNOWN;
  return clocksAgree
    ? "agree"
    : toned(`${duration(Math.abs(clockOffsetSeconds))} apart`, "warning");
}

function late({ deadlineSeconds, lateFiles }) {
  if (deadlineSeconds === null) return UNKNOWN;
  return remarked(
    toned(count(lateFiles), lateFiles && "warning"),
    `over ${duration(deadlineSeconds)}`,
  );
}

const latency = ({ medianSeconds, p99Seconds }) =>
  remarked(duration(medianSeconds), p99Seconds === null ? "" : `p99 ${duration(p99Seconds)}`);

const CHANNEL_COLUMNS = [
  { title: "Channel", kind: "key", cell: (c) => remarked(c.name, c.address) },
  { title: "State", cell: (c) => badge(c.state) },
  { title: "Rate", kind: "number", cell: (c) => rate(c.bitsPerSecond) },
  {
    title: "Network loss",
    kind: "number",
    cell: (c) => share(ofPackets(c.networkLost, c.packets + c.networkLost)),
  },
  {
    title: "Dropped here",
    kind: "number",
    cell: (c) => toned(count(c.hostDropped), c.hostDropped && "warning"),
  },
  { title: "Latency", kind: "number", cell: (c) => latency(c.timeliness) },
  { title: "Clocks", cell: (c) => clocks(c.timeliness) },
  { title: "Late files", kind: "number", cell: (c) => late(c.timeliness) },
];

const LOST_COLUMNS = [
  { title: "Cause", kind: "long", cell: (loss) => loss.cause },
  { title: "Files", kind: "number", cell: (loss) => toned(count(loss.files), "bad") },
  { title: "Sent (UTC)", kind: "number", cell: (loss) => sentCell(loss.sent) },
  { title: "Last recorded (UTC)", kind: "number", cell: (loss) => time(loss.latestMs) },
];

const LATE_COLUMNS = [
  { title: "Name", kind: "long.file", cell: (file) => file.name },
  { title: "Channel", cell: (file) => file.channel },
  { title: "Took", kind: "number", cell: (file) => duration(file.latencySeconds) },
  { title: "Deadline", kind: "number", cell: (file) => duration(file.deadlineSeconds) },
  { title: "Arrived (UTC)", kind: "number", cell: (file) => time(file.timeMs) },
];

/** A target that answers is "ok" to the daemon, even if it refuses every file. */
function targetState({ state, cause, retrying, failed, overflowed }) {
  const failing = state === "ok" && retrying + failed + overflowed > 0;
  return failing ? explained("failing", cause, "bad") : explained(state, cause);
}

const trouble = (files) => toned(count(files), files && "bad");

const OUTBOX_COLUMNS = [
  { title: "Target", kind: "long", cell: (t) => remarked(t.target, `for ${t.subscription}`) },
  { title: "State", kind: "explained", cell: targetState },
  {
    title: "Waiting",
    kind: "number",
    cell: (t) => remarked(count(t.waiting), t.retrying ? `${count(t.retrying)} to retry` : ""),
  },
  { title: "Oldest", kind: "number", cell: (t) => duration(t.waiting ? t.oldestSeconds : null) },
  { title: "Failed", kind: "number", cell: (t) => trouble(t.failed) },
  { title: "Overflowed", kind: "number", cell: (t) => trouble(t.overflowed) },
];

const OFFER_COLUMNS = [
  { title: "Channel", kind: "key", cell: (offer) => offer.channel },
  { title: "Server", cell: (offer) => offer.server },
  { title: "Address", cell: (offer) => offer.address },
  { title: "Access", cell: (offer) => (offer.restricted ? "restricted" : "open") },
];

/** A card that is on the page only while it has rows. */
function occasional(id, title, columns, ...controls) {
  const { card, remark } = section(id, title, ...controls);
  const list = table(card, columns);
  return (rows, text = "") => {
    if (!list.show(rows)) return;
    card.hidden = rows.length === 0;
    write(remark, text);
  };
}

/** Lays the page out, and returns the function that brings it up to date. */
export function build(first) {
  const charts = [
    rateChart(),
    shareChart("Loss", "of packets", {
      "in the network": ({ counts: c }) => ofPackets(c.lost - c.kernelDrops, c.received + c.lost),
      "on this host": ({ counts: c }) => ofPackets(c.kernelDrops + c.dropped, c.received + c.lost),
    }),
    shareChart("Repair", "of packets", {
      "mended by parity": ({ counts: c }) => ofPackets(c.parity, c.received + c.lost),
      "mended by NACKs": ({ counts: c }) => ofPackets(c.repair, c.received + c.lost),
    }),
  ];
  const channels = section("channels", "Channels");
  const channelList = table(channels.card, CHANNEL_COLUMNS);
  const showLost = occasional(
    "lost",
    "Lost files",
    LOST_COLUMNS,
    button("List them", () => files.goTo({ state: "lost" })),
  );
  const showLate = occasional("late", "Late files", LATE_COLUMNS);
  const showOutbox = occasional("outbox", "Outbox", OUTBOX_COLUMNS);
  const showOffers = occasional("offers", "On offer, not subscribed", OFFER_COLUMNS);
  const files = filesSection([...new Set(["pending", ...Object.keys(first.files)])]);
  const showLimits = limitsSection();

  return async (status, history) => {
    charts.forEach((show) => show(history));
    const present = Object.entries(status.files).filter(([, number]) => number > 0);
    write(channels.remark, present.map(([state, n]) => `${count(n)} ${state}`).join(" · "));
    channelList.show(status.channels, status.channels.length ? "" : "No channel is joined.");
    showLost(
      status.lost.causes,
      status.lost.timedOut
        ? "Among the newer files of the ledger"
        : "As far back as the ledger goes",
    );
    showLate(status.late.slice(0, LATE_ROWS), "The latest few");
    showOutbox(status.outbox, "Files that are owed to commands and forwards");
    showOffers(status.unsubscribed);
    showLimits(status.overview.limits);
    await files.update(status.channels.map((channel) => channel.name));
  };
}
