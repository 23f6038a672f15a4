// The page's building blocks. Text only ever becomes a text node, never markup.

import { UNKNOWN, amount, span, visible } from "./format.js";
import { fill, keepingFocus, replace, write } from "./steady.js";

const TIMEOUT_MS = 10000;

const TONES = {
  good: ["sending", "receiving", "ok", "sent", "delivered"],
  warning: ["full", "lossy", "limited", "expired", "paused", "removed"],
  bad: ["blocked", "down", "absent", "silent", "lost", "unreadable"],
};

/** Makes an element: `el("p.note", "text", child)`. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  element.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return element;
}

export async function load(path, parameters = {}) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
  return response.json();
}

/** Like `load`, but an answer that a later request has overtaken is dropped. */
export function loader(path, onAnswer, onError) {
  let latest = 0;
  return async (parameters) => {
    const mine = ++latest;
    try {
      const answer = await load(path, parameters);
      if (mine === latest) keepingFocus(() => onAnswer(answer));
    } catch (error) {
      if (mine === latest) keepingFocus(() => onError(`Cannot load this list: ${error.message}`));
    }
  };
}

export function badge(text, tone = Object.keys(TONES).find((key) => TONES[key].includes(text))) {
  return el(`span.badge.${tone ?? "neutral"}`, text);
}

/** Text that stands out if there is a tone. */
export const toned = (text, tone) => (tone ? el(`span.toned.${tone}`, text) : text);

/** Text with a quiet remark after it. */
export const remarked = (text, remark) => el("span", text, remark ? el("small", remark) : "");

/** A state, with its cause if it has one. It goes in a column of the kind "explained". */
export const explained = (state, cause, tone) =>
  el("span", badge(state, tone), cause ? el("small", cause) : "");

/** When files were sent, with the end of a span on a line of its own. */
export const sentCell = (sent) =>
  sent ? el("span.lines", ...span(sent).map((line) => el("span", `${line} `))) : UNKNOWN;

export function button(label, onClick) {
  return Object.assign(el("button", label), { type: "button", onclick: onClick });
}

export function searchBox(label, value, onChange) {
  let timer;
  return Object.assign(el("input"), {
    type: "search",
    value,
    placeholder: label,
    ariaLabel: label,
    maxLength: 300,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(onChange, 150);
    },
  });
}

/** A choice of values or none. `offer` sets the values, to which the chosen one always belongs. */
export function chooser(none, first, onChange) {
  const select = Object.assign(el("select"), { ariaLabel: none, onchange: onChange });
  select.offer = (values, chosen = select.value) => {
    const all = [...new Set(["", ...values, chosen])];
    replace(
      select,
      all.map((value) => new Option(visible(value || none), value)),
    );
    if (select.value !== chosen) select.value = chosen;
    return select;
  };
  return select.offer([], first);
}

/** A titled card, added to the page. */
export function section(id, title, ...controls) {
  const remark = el("span.muted");
  const card = el("section.card", el("div.heading", el("h2", title), remark, ...controls));
  card.id = id;
  document.getElementById("sections").append(card);
  return { card, remark };
}

/**
 * Adds a table to a card. A column is `{title, cell, kind, sort}`: `cell` gives a row's content,
 * `kind` is its class, and `sort` makes the title a button that calls `onSort` with that value.
 */
export function table(card, columns, onSort) {
  const head = ({ title, kind = "text", sort }) =>
    el(`th.${kind}`, sort ? button(title, () => onSort(sort)) : title);
  const heads = el("tr", ...columns.map(head));
  const body = el("tbody");
  const frame = el("div.scroll", el("table", el("thead", heads), body));
  const note = el("p.note");
  card.append(frame, note);
  return {
    rows: body.rows,
    /** Returns false if the rows stay as they are, because text in them is selected. */
    show(rows, remark = "", newColumns = columns) {
      const cells = (row) =>
        newColumns.map(({ title, cell, kind = "text" }) => {
          const td = el(`td.${kind}`, cell(row));
          td.dataset.label = title;
          return td;
        });
      const lines = rows.map((row) => el("tr", ...cells(row)));
      if (!fill(body, lines)) return false;
      if (newColumns !== columns) heads.replaceChildren(...newColumns.map(head));
      columns = newColumns;
      frame.hidden = rows.length === 0;
      note.hidden = !remark;
      write(note, remark);
      return true;
    },
    markSorted(sort) {
      columns.forEach((column, i) => {
        heads.cells[i].ariaSort = column.sort === sort ? "other" : null;
      });
    },
  };
}

/** The card of limits. Of very many, it shows the fullest. */
export function limitsSection() {
  const most = 24;
  const { card, remark } = section("limits", "Limits");
  const list = el("ul.limits");
  card.append(list);
  const fullness = ({ used, limit }) => (limit ? Math.min(1, used / limit) : 0);
  const item = (limit) => {
    // A full link, store or ledger is normal: they make room by themselves.
    const tight =
      fullness(limit) > 0.9 && !["rate", "retain-size", "database"].includes(limit.name);
    const level = el(tight ? "div.warning" : "div.series-0");
    level.style.width = `${(100 * fullness(limit)).toFixed(1)}%`;
    const name = limit.channel ? `${limit.name}, ${limit.channel}` : limit.name;
    const use = `${amount(limit.used, limit.unit)} of ${amount(limit.limit, limit.unit)}`;
    return el("li", el("p", el("span", name), el("span.muted", use)), el("div.bar", level));
  };
  return (limits) => {
    const many = limits.length > most;
    const shown = many
      ? [...limits].sort((a, b) => fullness(b) - fullness(a)).slice(0, most)
      : limits;
    write(remark, many ? `The fullest ${most} of ${limits.length}` : "");
    fill(list, shown.map(item));
  };
}
