// Changes the page without taking away what the reader has selected, or has the focus on.

/** Whether the reader has selected text in the element. */
function holdsSelection(element) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(element);
}

/** Lets the reader's own request replace what they had selected in a card. */
export function dropSelection(card) {
  if (holdsSelection(card)) getSelection().removeAllRanges();
}

/** Replaces only the children that differ, and in a table's row only the cells. */
export function replace(parent, children) {
  while (parent.children.length > children.length) parent.lastElementChild.remove();
  children.forEach((child, i) => {
    const old = parent.children[i];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.tagName === "TR") replace(old, [...child.children]);
    else old.replaceWith(child);
  });
}

/**
 * Like `replace`, but changes nothing while text in `parent` is selected. Old numbers must not pass
 * for live ones, so `parent` has the class "held" for as long as it is behind.
 *
 * @returns whether the children are now shown
 */
export function fill(parent, children) {
  const same = (child, i) => child.textContent === parent.children[i].textContent;
  const behind = children.length !== parent.children.length || !children.every(same);
  const held = holdsSelection(parent);
  parent.classList.toggle("held", held && behind);
  if (!held) replace(parent, children);
  return !held;
}

/** Sets an element's text. Setting the same text again would end a selection in it. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Gives the focus to an element that is no control, such as a row, and shows it. */
export function focusOn(element, block = "nearest") {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block });
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/**
 * Makes a change, after which the focus is still in view if it was before. A link that has moved to
 * another row keeps the focus. Any other control that is gone leaves it to its card.
 */
export function keepingFocus(change) {
  const before = document.activeElement;
  const card = before?.closest(".card");
  if (!card) return change();
  const wasInView = isInView(before);
  const result = change();
  let now = before;
  if (!before.isConnected || before.disabled || before.closest("[hidden]")) {
    const links = [...card.querySelectorAll("a")];
    now = links.find((link) => link.href === before.href) ?? card;
    if (now === card) card.tabIndex = -1;
    now.focus({ preventScroll: true });
  }
  if (wasInView && !isInView(now)) now.scrollIntoView({ block: "nearest" });
  return result;
}
