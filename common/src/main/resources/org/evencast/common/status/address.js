// Keeps the searches in the page's URL, so that they survive a reload and can be passed on.

/** The value that the URL gives a parameter, or an empty text. */
export const recall = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** Writes parameters into the URL and leaves empty ones out. It adds no step to the history. */
export function remember(values) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history.replaceState(null, "", url);
}
