// Where the keys of a text go: to one field, or along a row of boxes that pass the focus on, as for a code.
import { hasFocus } from "../targets/aim.js";
import { boxOf, childrenOf, focusedElement, isRendered, parentOf, tagOf } from "../nodes/dom.js";
import { fieldOf, idForStep } from "./fields.js";
import { listenFirst } from "../targets/listen.js";
import { nameOf } from "../nodes/names.js";
import { expectTyping, noteTyping, removed } from "../nodes/refs.js";
import { isDisabled, isReadOnly } from "../nodes/roles.js";

/** The widest box without a maxlength and the widest gap, in pixels; the fewest boxes of one character; how far up their row is. */
const maxBoxWidth = 80, maxBoxGap = 60, minSingles = 3, maxRowDistance = 4, maxRowElements = 200;
/** How long a page gets to pass the focus on, in milliseconds. */
const handOverWait = 300;

/** The field that keys are held to, and how many have reached it. @type {{field: Element, name: string, passed: number, strayed: boolean} | null} */
let keyHold = null;

/** Swallows the rest of a text once a key of it would go elsewhere. A page may draw the field anew. @param {Event} event */
function holdKey(event) {
  if (!keyHold || !event.isTrusted) return;
  const { field, name } = keyHold, focused = focusedElement();
  const redrawn = !field.isConnected && focused !== null && tagOf(focused) === tagOf(field) && nameOf(focused, "textbox") === name;
  if (event.type === "keydown") keyHold.strayed ||= !hasFocus(field) && !redrawn;
  if (keyHold.strayed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "keydown") {
    keyHold.passed++;
  }
}

/** Lets keys reach only this field, until releaseKeys. @param {number} id */
export function holdKeys(id) {
  const field = fieldOf(id);
  keyHold = field && { field, name: nameOf(field, "textbox"), passed: 0, strayed: false };
  listenFirst(["keydown", "keyup"], holdKey);
}

/** Ends holdKeys, and says what it saw. */
export function releaseKeys() {
  const { passed = 0, strayed = false } = keyHold ?? {};
  keyHold = null;
  return { passed, strayed };
}

/** @type {(el: Element) => HTMLInputElement[]} */
function inputsIn(el) {
  if (el instanceof HTMLInputElement) return isRendered(el) ? [el] : [];
  return childrenOf(el).flatMap((child) => (child instanceof Element ? inputsIn(child) : []));
}

/** Whether two boxes have names with no word in common, unlike "Digit 1" and "Digit 2". @type {(box: Element, next: Element) => boolean} */
function labelledApart(box, next) {
  const [a, b] = [box, next].map((el) => nameOf(el, "textbox").toLowerCase().match(/\p{L}{2,}/gu)?.slice() ?? []);
  return a.length > 0 && b.length > 0 && !a.some((word) => b.includes(word));
}

/** Whether one box goes on where another ends: it is alike, and next to it. @type {(box: HTMLInputElement, next: HTMLInputElement) => boolean} */
function continues(box, next) {
  const a = boxOf(box), b = boxOf(next), gap = Math.max(b.left - a.right, a.left - b.right);
  const alike = box.maxLength > 0 ? next.maxLength > 0 && (box.maxLength === 1) === (next.maxLength === 1) : next.maxLength < 0 && Math.abs(a.width - b.width) < 2;
  return alike && !(box.maxLength === 1 && labelledApart(box, next)) && next.type === box.type && Math.abs(a.top - b.top) < a.height / 2 && gap <= maxBoxGap;
}

/** A box and those that continue it. @type {(first: HTMLInputElement) => HTMLInputElement[]} */
function boxesFrom(first) {
  /** @type {Element} */
  let row = first;
  for (let distance = 0, up = parentOf(row); up && distance < maxRowDistance; distance++, up = parentOf(up)) {
    if (Element.prototype.getElementsByTagName.call(up, "*")[maxRowElements]) break;
    row = up;
  }
  const inputs = inputsIn(row), onward = inputs.slice(inputs.indexOf(first));
  const end = onward.findIndex((box, i) => i > 0 && !continues(onward[i - 1], box));
  return end < 0 ? onward : onward.slice(0, end);
}

/**
 * A text on its way along boxes. The box at has taken some of its keys. waits is unset once the page has shown that
 * it does not pass the focus on.
 * @type {WeakMap<Element, {boxes: HTMLInputElement[], at: number, taken: number, waits: boolean}>}
 */
const boxRuns = new WeakMap();

/** Whether a text of some length is meant for a row of boxes from this one on, which it then prepares. @type {(id: number, length: number, append: boolean) => boolean} */
export function beginBoxes(id, length, append) {
  const first = fieldOf(id);
  if (!(first instanceof HTMLInputElement) || isReadOnly(first) || length < 2 || (append && first.value && first.maxLength !== 1)) return false;
  if (first.maxLength > 0 ? first.maxLength >= length : boxOf(first).width > maxBoxWidth) return false;
  const boxes = boxesFrom(first), room = boxes.reduce((sum, box) => sum + Math.max(box.maxLength, 1), 0);
  boxRuns.set(first, { boxes, at: 0, taken: 0, waits: true });
  if (first.maxLength > 1) return room === length;
  return room >= length && (first.maxLength === 1 || boxes.length >= minSingles);
}

/** Resolves once an element has lost the focus, or soon. @type {(el: Element) => Promise<unknown>} */
const handOver = (el) => new Promise((resolve) => {
  el.addEventListener("blur", () => setTimeout(resolve), { once: true });
  setTimeout(resolve, handOverWait);
});

/**
 * The id of the box that takes the next key. Without a maxlength, only the page's passing the focus on shows that
 * the boxes belong together; the same goes for boxes of several characters, or only two.
 * @type {(id: number) => Promise<{id?: number, problem?: import("../nodes/refs.js").Problem}>}
 */
export async function nextBox(id) {
  const first = fieldOf(id), run = first && boxRuns.get(first);
  if (!run) return { problem: removed };
  const box = run.boxes[run.at], next = run.boxes[run.at + 1], full = run.taken >= Math.max(box.maxLength, 1);
  if (full && run.waits && hasFocus(box)) await handOver(box);
  if (full && hasFocus(box)) run.waits = false;
  // A page may not pass the focus on for a digit that the box held already.
  const belongTogether = run.at > 0 || (box.maxLength === 1 && run.boxes.length >= minSingles);
  if (full && hasFocus(box) && belongTogether) next?.focus();
  if (full && next && hasFocus(next) && !isDisabled(next)) {
    run.at++;
    run.taken = 0;
    next.select();
  } else if (!hasFocus(box) || (full && box.maxLength > 0)) {
    return { problem: { code: "unfocused", message: "did not pass the focus on to the box next to it" } };
  }
  run.taken++;
  return { id: idForStep(run.boxes[run.at]) };
}

/** Adds a character to the box that has the focus. @type {(id: number, char: string) => import("../nodes/refs.js").Problem | null} */
export function insertKey(id, char) {
  const box = fieldOf(id);
  if (!box || !hasFocus(box)) return { code: "unfocused", message: "lost the focus" };
  expectTyping(box);
  document.execCommand("insertText", false, char);
  noteTyping(box);
  return null;
}

/** Whether the boxes that took a text hold it, or null if they are gone or show only dots. @type {(id: number, text: string) => boolean | null} */
export function boxesHold(id, text) {
  const first = fieldOf(id), run = first && boxRuns.get(first);
  if (!run) return null;
  const held = run.boxes.slice(0, run.at + 1).map((box) => box.value).join("");
  return held === text || (/^[•●*]+$/.test(held) ? null : false);
}
