// The keyboard. `section` is the Browser or the Queue, whichever is shown.

function moveByKey(event, list) {
  const { key, target } = event;
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: list.rowsAPage, PageUp: -list.rowsAPage }[key];
  // In a field, Home and End move its cursor or its slider.
  const leap = !target.matches("input") && { End: Infinity, Home: -Infinity }[key];
  if (steps || leap) list.move(steps || leap);
  return Boolean(steps || leap);
}

// Gives whether the key was used.
function press(event, section, undo) {
  const { target, ctrlKey, metaKey, altKey } = event;
  const key = event.key.toLowerCase();
  if (key === "escape") section.pane.corrector?.close();
  if (target.matches(".corrector input") || altKey) return false;
  if (section.list && !target.matches("select") && moveByKey(event, section.list)) return true;
  if (target === byId("search")) {
    if (key === "enter") byId("rows").focus({ preventScroll: true });
    return false;
  }
  const actions =
    ctrlKey || metaKey
      ? { z: !event.shiftKey && undo }
      : {
          y: () => section.answer("accepted"),
          n: () => section.answer("rejected"),
          s: () => section.skip(),
          u: undo,
          "/": section.list && (() => byId("search").select()),
          enter: target === byId("rows") && section.list.onOpen,
        };
  // A key that is held acts once, and so does Enter on a button.
  if (event.repeat) return Boolean(actions[key]) || (key === "enter" && target.matches("button"));
  if (actions[key]) actions[key]();
  return Boolean(actions[key]);
}
