// Graphs of the daemon's last few minutes, from history.json.

import { clock, rate, share } from "./format.js";
import { fill } from "./steady.js";
import { el } from "./view.js";

const HEIGHT = 150;
const MARGIN = { top: 14, right: 16, bottom: 22, left: 68 };
const NAMED_CHANNELS = 5;

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = text;
  return element;
}

/** The next number up whose half is round too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value * 0.999);
}

/**
 * Adds a graph, and returns the function that gives it points.
 *
 * @param seriesOf gives `{name, value(point)}` for each line
 * @param least the lowest top of the scale, so that noise does not look like trouble
 */
function chart({ title, unit, seriesOf, format, least, stacked }) {
  const svg = shape("svg", { role: "img", "aria-label": `${title}, over the last minutes` });
  const remark = el("span.muted");
  const legend = el("ul.legend");
  const card = el("section.card.chart", el("div.heading", el("h2", title), remark), svg, legend);
  document.getElementById("charts").append(card);
  let points = [];
  let pointerX = null;

  function draw() {
    const right = svg.clientWidth - MARGIN.right;
    const bottom = HEIGHT - MARGIN.bottom;
    const series = seriesOf(points);
    const endMs = points.at(-1)?.timeMs ?? 0;
    const minutes = Math.min(5, Math.max(1, Math.ceil((endMs - (points[0]?.timeMs ?? 0)) / 60000)));
    const shown = points.filter(
      (point) => point.timeMs <= endMs && endMs - point.timeMs <= minutes * 60000,
    );
    const xs = shown.map(
      (point) => right - ((endMs - point.timeMs) / (minutes * 60000)) * (right - MARGIN.left),
    );

    let floor = shown.map(() => 0);
    const layers = series.map(({ value }) => {
      const layer = { floor, top: shown.map((point, i) => floor[i] + value(point)) };
      if (stacked) floor = layer.top;
      return layer;
    });
    const highest = roundUp(Math.max(least, ...layers.flatMap((layer) => layer.top)));
    const y = (value) => bottom - (value / highest) * (bottom - MARGIN.top);
    const trace = (values) =>
      values.map((value, i) => `${xs[i].toFixed(1)},${y(value).toFixed(1)}`);

    const shapes = [0, highest / 2, highest].flatMap((value) => [
      shape("path", { class: "grid", d: `M${MARGIN.left},${Math.round(y(value)) + 0.5}H${right}` }),
      shape("text", { x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
    ]);
    shapes.push(shape("text", { x: MARGIN.left, y: HEIGHT - 6 }, `${minutes} min ago`));
    shapes.push(shape("text", { x: right, y: HEIGHT - 6, "text-anchor": "end" }, "now"));
    // Backwards, so that a series at zero does not paint over the one below it.
    for (const [i, layer] of [...layers.entries()].reverse()) {
      const outline = [...trace(layer.top), ...trace(layer.floor).reverse()];
      if (stacked)
        shapes.push(shape("polygon", { class: `area series-${i}`, points: outline.join(" ") }));
      shapes.push(
        shape("polyline", { class: `line series-${i}`, points: trace(layer.top).join(" ") }),
      );
    }

    const pointing = pointerX !== null && shown.length > 0;
    const distances = xs.map((x) => Math.abs(x - pointerX));
    const at = pointing ? distances.indexOf(Math.min(...distances)) : shown.length - 1;
    if (pointing)
      shapes.push(shape("path", { class: "cursor", d: `M${xs[at]},${MARGIN.top}V${bottom}` }));
    svg.replaceChildren(...shapes);
    remark.textContent = pointing ? `${clock(shown[at].timeMs)} UTC` : unit;
    const entry = ({ name, value }, i) =>
      el(`li.series-${i}`, el("span.muted", name), at < 0 ? "" : format(value(shown[at])));
    fill(legend, series.map(entry));
  }

  svg.onpointermove = svg.onpointerleave = (event) => {
    pointerX =
      event.type === "pointermove" ? event.clientX - svg.getBoundingClientRect().left : null;
    draw();
  };
  addEventListener("resize", draw);
  return (latest) => {
    points = latest;
    draw();
  };
}

/** The busiest channels by name, and the rest as one. */
function channelSeries(points) {
  const totals = new Map();
  for (const [name, bytes] of points.flatMap((point) => Object.entries(point.channelBytes))) {
    totals.set(name, (totals.get(name) ?? 0) + bytes);
  }
  const names = [...totals.keys()]
    .sort((a, b) => totals.get(b) - totals.get(a))
    .slice(0, NAMED_CHANNELS)
    .sort();
  const bytesOf = (point, name) =>
    Object.hasOwn(point.channelBytes, name) ? point.channelBytes[name] : 0;
  const series = names.map((name) => ({
    name,
    value: (point) => (8 * bytesOf(point, name)) / point.seconds,
  }));
  if (totals.size > names.length) {
    const rest = (point) =>
      names.reduce((left, name) => left - bytesOf(point, name), point.counts.bytes ?? 0);
    series.push({ name: "others", value: (point) => (8 * rest(point)) / point.seconds });
  }
  return series;
}

export const rateChart = () =>
  chart({
    title: "Rate",
    unit: "by channel",
    seriesOf: channelSeries,
    format: rate,
    least: 1e5,
    stacked: true,
  });

/** A graph of shares. `series` maps each name to its value at a point. */
export function shareChart(title, unit, series, stacked = true) {
  const lines = Object.entries(series).map(([name, value]) => ({ name, value }));
  return chart({ title, unit, seriesOf: () => lines, format: share, least: 0.01, stacked });
}

/** A share of a point's packets. Among a handful, one packet must not read as a large share. */
export const ofPackets = (part, whole) =>
  Math.min(1, Math.max(0, part || 0) / Math.max(100, whole || 0));
