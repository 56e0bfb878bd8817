// Follows files that are dragged over a page: whether it accepts them, and whether it reads them once they are dropped.

/** Watches until restore is called. */
export default function watchDrop() {
  const ending = new AbortController();
  const { signal } = ending;
  /** @type {DragEvent | null} */
  let over = null;
  let taken = false;
  /** The browser itself gives files to an input. @param {Event} event */
  const onInput = (event) => event.composedPath().some((el) => el instanceof HTMLInputElement && el.type === "file");
  let overInput = false;
  addEventListener("dragover", (event) => {
    over = event;
    overInput = onInput(event);
  }, { capture: true, signal });
  addEventListener("change", () => (taken ||= overInput), { capture: true, signal });
  // The browser would open a file whose drop the page does not cancel.
  addEventListener("drop", (event) => onInput(event) || event.preventDefault(), { signal });
  let dropped = false;
  for (const name of ["files", "items"]) {
    const own = Object.getOwnPropertyDescriptor(DataTransfer.prototype, name) ?? {};
    Object.defineProperty(DataTransfer.prototype, name, {
      get() {
        taken ||= dropped;
        return own.get?.call(this);
      },
    });
    signal.addEventListener("abort", () => Object.defineProperty(DataTransfer.prototype, name, own));
  }
  addEventListener("drop", () => (dropped = true), { capture: true, signal });
  return { accepts: () => overInput || Boolean(over?.defaultPrevented), taken: () => taken, restore: () => ending.abort() };
}
