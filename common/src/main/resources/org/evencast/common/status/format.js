// Numbers and names as text. What is unknown is a dash.

export const UNKNOWN = "–";

const digits = (value) => String(Number(value.toPrecision(3)));

function scaled(value, unit) {
  const rounded = Number(Math.round(value).toPrecision(3));
  const power = rounded < 1 ? 0 : Math.min(5, Math.floor(Math.log10(rounded) / 3));
  return `${digits(rounded / 1000 ** power)} ${["", "k", "M", "G", "T", "P"][power]}${unit}`;
}

export const rate = (bitsPerSecond) => scaled(bitsPerSecond, "b/s");
export const size = (bytes) => scaled(bytes, "B");
export const count = (value) => value.toLocaleString("en-US");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const amount = (value, unit) => (unit ? scaled(value, unit) : count(value));

/** A little never reads as 0%, nor nearly all as 100%. */
export function share(value) {
  if (value > 0 && value < 0.0001) return "<0.01%";
  if (value > 0.999 && value < 1) return ">99.9%";
  return `${digits(Number((value * 100).toFixed(2)))}%`;
}

export function duration(seconds) {
  if (seconds == null) return UNKNOWN;
  if (seconds === 0) return "0 s";
  if (seconds < 0.9995) return `${digits(Number((seconds * 1000).toFixed(1)))} ms`;
  if (seconds < 120) return `${digits(Number(seconds.toFixed(1)))} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

export const ago = (seconds) => (seconds < 2 ? "just now" : `${duration(Math.floor(seconds))} ago`);

export const clock = (ms) => new Date(ms).toISOString().slice(11, 19);

/** In UTC, as the logs are. */
export const time = (ms) => `${new Date(ms).toISOString().slice(0, 10)} ${clock(ms)}`;

/** A span of time, as its start and, unless that says all, its end. "≈" marks an estimate. */
export function span({ firstMs, lastMs, estimated }) {
  const [first, last] = [time(firstMs), time(lastMs)];
  const start = `${estimated ? "≈\u00a0" : ""}${first}`;
  if (first === last) return [start];
  return [start, `to ${first.slice(0, 10) === last.slice(0, 10) ? clock(lastMs) : last}`];
}

/** Shows the characters that would otherwise hide, or turn the text around. */
export const visible = (text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (c) => `\\u${c.codePointAt(0).toString(16).padStart(4, "0")}`);
