// Asks the daemon every two seconds, and draws what both kinds of page share.

import { duration, time, visible } from "./format.js";
import { fill, keepingFocus, replace, write } from "./steady.js";
import { badge, el, load } from "./view.js";

const PERIOD_MS = 2000;

const byId = (id) => document.getElementById(id);

let role;
let update;
let heardMs;

function showOverview(overview) {
  const { problems, warnings } = overview;
  const identity = visible(`${overview.role === "server" ? "Server" : "Station"} ${overview.name}`);
  const healthy = problems.length === 0;
  document.title = `${healthy ? "" : "Unhealthy: "}${identity} · Evencast`;
  write(byId("identity"), identity);
  byId("uptime").textContent =
    `Up ${duration(Math.max(0, Math.round((overview.nowMs - overview.startedMs) / 1000)))}`;
  replace(byId("health"), [healthy ? badge("Healthy", "good") : badge("Unhealthy", "bad")]);
  const notices = [
    ...problems.map((text) => el("li.notice.bad", el("b", "Problem"), text)),
    ...warnings.map((text) => el("li.notice.warning", el("b", "Warning"), text)),
  ];
  const most = 6;
  const rest = el("li.muted", `And ${notices.length - most} more, which 'evencast status' lists.`);
  fill(byId("notices"), notices.length > most ? [...notices.slice(0, most), rest] : notices);
  for (const key of ["flow", "missing", "fault"]) {
    const { level, headline, detail } = overview[key];
    fill(byId(key), [el(`strong.${level}`, headline), el("p", detail)]);
  }
}

/** Old numbers must not pass for live ones. */
function showOutage(error) {
  document.body.classList.toggle("stale", error !== null);
  byId("offline").hidden = error === null;
  if (error === null) return;
  const since = heardMs ? ` What is shown is from ${time(heardMs)} UTC.` : "";
  document.title = "No answer · Evencast";
  write(byId("offline"), `The daemon does not answer (${error.message}).${since}`);
  replace(byId("health"), [badge("No answer", "bad")]);
}

async function poll() {
  try {
    if (!document.hidden || !update) {
      const [status, history] = await Promise.all([load("status.json"), load("history.json")]);
      const isFirst = !update;
      role ??= status.overview.role;
      if (role !== status.overview.role) location.reload();
      update ??= (await import(role === "server" ? "./server.js" : "./client.js")).build(status);
      heardMs = status.overview.nowMs;
      await keepingFocus(() => {
        showOutage(null);
        showOverview(status.overview);
        return update(status, history);
      });
      // The browser looked for the URL's card before there was one.
      if (isFirst) byId(location.hash.slice(1))?.scrollIntoView();
    }
  } catch (error) {
    showOutage(error);
  }
  setTimeout(poll, PERIOD_MS);
}

poll();
