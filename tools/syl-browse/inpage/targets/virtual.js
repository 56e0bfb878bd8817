// Virtual lists and grids, which draw only the rows near what is in view. They are searched and read by scrolling.
import { boxOf, childrenOf, focusedElement, is, isScrollable, opaque, squeeze, styleOf, tagOf, whileStill, within } from "../nodes/dom.js";
import { elementOf } from "../nodes/refs.js";

/** A list with more texts than maxDrawn is taken to draw them all. rowsWait is how long rows get to come, in milliseconds. */
const leastDrawn = 5, maxDrawn = 5000, rowsWait = 1000, turnTime = 500, frameTime = 20;

/** A text, placed from the top of all that scrolls. @typedef {{text: string, top: number, bottom: number, left: number}} Drawn */

/**
 * The texts that move with a box's scrolling, or else those that are pinned, as a header's are. They are in order from the
 * top down. It gives null if there are very many.
 * @type {(box: Element, pinned?: boolean) => Drawn[] | null}
 */
function drawnIn(box, pinned = false) {
  /** @type {Drawn[]} */
  const drawn = [];
  const origin = (box === document.scrollingElement ? 0 : boxOf(box).top) - box.scrollTop;
  /** @type {(el: Element, inPinned: boolean) => void} */
  const add = (el, inPinned) => {
    const children = childrenOf(el), holdsText = children.some((child) => child instanceof Text && child.data.trim());
    if (holdsText && inPinned === pinned && styleOf(el).visibility === "visible") {
      const { top, bottom, left } = boxOf(el);
      drawn.push({ text: squeeze(el instanceof HTMLElement ? el.innerText : (el.textContent ?? "")), top: top - origin, bottom: bottom - origin, left });
    }
    for (const child of holdsText ? [] : children) {
      if (drawn.length > maxDrawn) return;
      if (child instanceof Element && !opaque.has(tagOf(child)) && styleOf(child).display !== "none") add(child, inPinned || isPinned(child));
    }
  };
  whileStill(() => add(box, false));
  return drawn.length > maxDrawn ? null : drawn.sort((a, b) => a.top - b.top);
}

/** A column that sticks to the side still moves up and down. @type {(el: Element) => boolean} */
function isPinned(el) {
  const style = styleOf(el);
  return style.position === "fixed" || (style.position === "sticky" && (style.top !== "auto" || style.bottom !== "auto"));
}

/** The unbroken run of texts that is in view. A list may also keep a far row drawn, such as the one with the focus. @type {(box: Element) => Drawn[]} */
function runInView(box) {
  /** @type {Drawn[][]} */
  const runs = [];
  for (const text of drawnIn(box) ?? []) {
    const last = runs.at(-1)?.at(-1);
    if (last && text.top - last.bottom < box.clientHeight / 2) runs.at(-1)?.push(text);
    else runs.push([text]);
  }
  const middle = box.scrollTop + box.clientHeight / 2;
  return runs.find((run) => run[0].top <= middle + box.clientHeight / 4 && bottomOf(run) >= middle - box.clientHeight / 4) ?? [];
}

/** @type {(run: Drawn[]) => number} */
const bottomOf = (run) => run.at(-1)?.bottom ?? 0;

/** @type {(box: Element) => boolean} */
function isVirtual(box) {
  if (box.scrollHeight < 2 * box.clientHeight) return false;
  const drawn = drawnIn(box) ?? [], run = runInView(box);
  return run.length >= leastDrawn && run.length > 0.7 * drawn.length && bottomOf(run) - run[0].top < 0.7 * box.scrollHeight;
}

/** Resolves after the page's own work for the next frame. */
const nextFrame = () => new Promise((resolve) => {
  requestAnimationFrame(() => setTimeout(resolve));
  setTimeout(resolve, 100);
});

/** Scrolls a box, and returns the texts in view once they fill it and have stopped changing. @type {(box: Element, top: number, patience: number) => Promise<Drawn[]>} */
async function scrollAndRead(box, top, patience) {
  box.scrollTo({ top, behavior: "instant" });
  const giveUp = performance.now() + patience, slack = box.clientHeight / 4;
  // On a busy machine a page gets as many frames to draw in, however long they take.
  for (let seen = "", frames = patience / frameTime; ; frames--) {
    await nextFrame();
    const run = runInView(box), now = JSON.stringify(run);
    const fills = run.length > 0 && run[0].top <= box.scrollTop + slack && bottomOf(run) >= box.scrollTop + box.clientHeight - slack;
    if ((fills && now === seen) || (performance.now() > giveUp && frames <= 0)) return run;
    seen = now;
  }
}

/** Yields each stretch of a list from its top, less what an earlier stretch had. @type {(box: Element) => AsyncGenerator<Drawn[]>} */
async function* stretchesOf(box) {
  const start = runInView(box).map(({ text }) => text).join();
  let done = -Infinity, top = 0, lead = 0;
  for (let step = 0; ; step++) {
    const atEnd = top >= box.scrollHeight - box.clientHeight;
    const run = await scrollAndRead(box, top, atEnd || step < 2 ? rowsWait / 4 : rowsWait);
    if (!run.length && step > 0) return; // only blank space follows
    if (run.length && lead > 0 && run[0].top > done) { // it draws less above the view than it did before
      [top, lead] = [top - lead, 0];
      continue;
    }
    const fresh = run.filter((text) => text.top >= done - 1);
    if (!fresh.length && step > 0 && run.map(({ text }) => text).join() === start) return;
    yield fresh;
    if (atEnd || (!fresh.length && step > 0)) return;
    done = Math.max(...run.map(({ bottom }) => bottom));
    lead = step ? Math.max(0, box.scrollTop - run[0].top) : 0;
    top = Math.max(done + lead - box.clientHeight / 4, box.scrollTop + box.clientHeight / 2);
  }
}

/** The lists still to sweep, and where the first of them stood. @type {{box: Element, top: number, stretches: AsyncGenerator<Drawn[]>}[]} */
let sweeps = [];
/** What has been read of each list. @type {Map<Element, {lines: string[], whole: boolean}>} */
export const readLists = new Map();

/**
 * Prepares to sweep the virtual ones among the boxes of some ids, and with page the document. A list is left alone while
 * a field in it is being edited, or a modal dialog is over it. It returns how many there are.
 * @type {(ids: number[], page: boolean) => number}
 */
export function beginSweep(ids, page) {
  const focused = focusedElement(), modal = [...document.querySelectorAll(":modal,[aria-modal=true]")].findLast((el) => el.checkVisibility());
  const candidates = ids.map(elementOf).filter((el) => el !== null).filter((el) => isScrollable(el, getComputedStyle(el)));
  if (page && document.scrollingElement) candidates.push(document.scrollingElement);
  const edited = (/** @type {Element} */ box) => focused && box !== document.scrollingElement && within(focused, box) && is(focused, "input:read-write,textarea");
  const lists = candidates.filter((box) => (!modal || within(box, modal)) && !edited(box) && isVirtual(box));
  readLists.clear();
  sweeps = lists.map((box) => ({ box, top: box.scrollTop, stretches: stretchesOf(box) }));
  return sweeps.length;
}

/** Scrolls the first list back to where it stood, and drops it. */
async function leaveList() {
  const sweep = sweeps.shift();
  if (sweep && sweep.box.scrollTop !== sweep.top) await scrollAndRead(sweep.box, sweep.top, rowsWait / 4);
}

/** Takes the next stretches for a short while, until enough says so. @type {(enough: (box: Element, stretch: Drawn[] | null) => boolean) => Promise<string>} */
async function sweepUntil(enough) {
  for (const pause = performance.now() + turnTime; sweeps.length; ) {
    if (performance.now() > pause) return "more";
    const { box, stretches } = sweeps[0], next = await stretches.next();
    if (enough(box, next.done ? null : next.value)) return "stopped";
    if (next.done) await leaveList();
  }
  return "ended";
}

/** Scrolls on to rows that hold a text. It says "stopped" there, "more" to be called again, or "ended". @param {string} wanted */
export function sweepTo(wanted) {
  const letters = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  return sweepUntil((_, stretch) => stretch !== null && letters(stretch.map(({ text }) => text).join("")).includes(letters(wanted)));
}

/** Reads on until each list has given that many characters or has ended, and says "more" or "ended". markdown.js shows the lines. @param {number} most */
export async function sweepReading(most) {
  const outcome = await sweepUntil((box, stretch) => {
    const read = readLists.get(box) ?? { lines: linesOf(drawnIn(box, true) ?? []), whole: false };
    readLists.set(box, { lines: read.lines.concat(linesOf(stretch ?? [])), whole: stretch === null });
    return stretch !== null && (readLists.get(box)?.lines.join("\n").length ?? 0) >= most;
  });
  if (outcome === "stopped") await leaveList();
  return outcome === "ended" ? outcome : "more";
}

/** Joins the texts that are side by side. @type {(stretch: Drawn[]) => string[]} */
function linesOf(stretch) {
  /** @type {Drawn[][]} */
  const lines = [];
  for (const text of stretch) {
    const [first] = lines.at(-1) ?? [];
    if (first && text.top < (first.top + first.bottom) / 2) lines.at(-1)?.push(text);
    else lines.push([text]);
  }
  return lines.map((line) => line.sort((a, b) => a.left - b.left).map(({ text }) => text).join(" | "));
}

/** Ends a sweep that was cut short or found nothing, with the list back where it stood. */
export async function endSweep() {
  await leaveList();
  sweeps = [];
}
