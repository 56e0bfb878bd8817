// Selecting text, and reading the selection back.
import { focusedElement, is, isSecret, nearest, parentOf, squeeze } from "../nodes/dom.js";
import { elementOf, spanOf, staleness } from "../nodes/refs.js";
import { boxesOfText, scrollAround, showing } from "../targets/spots.js";

/** A place between two characters. @typedef {[Node, number]} Caret */

/** The places before and after the text of an id. @type {(id: number) => Caret[]} */
function endsOf(id) {
  const span = spanOf(id), el = elementOf(id);
  if (!span) return el ? [[el, 0], [el, el.childNodes.length]] : [];
  return [span.from + 1, span.to].map((offset, end) => {
    let left = offset;
    const text = span.texts.find(({ length }) => (left -= length) <= 0) ?? span.texts[0];
    return [text, left + text.length - (end ? 0 : 1)];
  });
}

/** From the start of one id's text to the end of another's. @type {(id: number, lastId: number) => Range} */
function rangeOver(id, lastId) {
  const range = document.createRange();
  range.setStart(...endsOf(id)[0]);
  range.setEnd(...endsOf(lastId)[1]);
  return range;
}

/** The point just inside the start or the end of an id's text, which is scrolled to. @type {(id: number, end: boolean) => import("../targets/aim.js").Aim} */
export function edgeOfText(id, end) {
  const span = spanOf(id), el = elementOf(id), problem = staleness(id);
  if (problem || !el) return { problem: problem ?? undefined };
  const measure = () => (span ? boxesOfText(span) : [...rangeOver(id, id).getClientRects()].filter(({ width }) => width >= 1)).at(end ? -1 : 0);
  const whole = measure();
  if (!whole) return { problem: { code: "invalid", message: "shows no text" } };
  const { userSelect, cursor } = getComputedStyle(el);
  if (userSelect === "none" && cursor !== "text" && !is(el, ":read-write")) return { problem: { code: "invalid", message: "is text that the page lets nobody select" } };
  if (showing([whole], el)[0]?.height !== whole.height) scrollAround(el, measure, 0.5);
  const box = measure() ?? whole, atRight = end !== (getComputedStyle(el).direction === "rtl");
  return { x: atRight ? box.right - 1 : box.left + 1, y: box.top + box.height / 2 };
}

/** @type {(el: Element) => boolean} */
const isWorked = (el) => is(el, "a[href],button,label,[draggable=true],[onclick],[role=button]") || getComputedStyle(el).cursor === "pointer";

/**
 * Prepares to select from one id's text to another's. A press on a link or a button would drag or work that, so there it
 * sets the selection itself, and says so.
 * @type {(id: number, lastId: number) => boolean}
 */
export function selectsItself(id, lastId) {
  const range = rangeOver(id, lastId), ends = [range.startContainer, range.endContainer];
  getSelection()?.removeAllRanges(); // a press on selected text would drag it
  if (!ends.some((node) => nearest(node, isWorked))) return false;
  getSelection()?.addRange(range);
  return true;
}

/** Whether one id's text comes before or at another's. @type {(id: number, lastId: number) => boolean} */
export const inOrder = (id, lastId) => !rangeOver(id, lastId).collapsed || nearest(elementOf(id), (el) => getComputedStyle(el).position === "absolute") !== null;

/** Whether just that text is selected, or null if an editor keeps its selection to itself. @type {(id: number, lastId: number) => boolean | null} */
export function hasSelected(id, lastId) {
  const selection = getSelection(), focused = focusedElement(), el = elementOf(id);
  if (!el || !elementOf(lastId) || !selection) return null;
  const letters = (/** @type {Range} */ range) => squeeze(String(range)).replaceAll(" ", "");
  if (selection.rangeCount && letters(selection.getRangeAt(0)) === letters(rangeOver(id, lastId))) return true;
  const keepsOwn = focused && focused !== document.body && parentOf(focused) && !focused.contains(el) && (is(focused, ":read-write") || Reflect.get(focused, "editContext"));
  return keepsOwn ? null : false;
}

/** @type {(id: number) => string} */
export function textToSelectIn(id) {
  const el = elementOf(id);
  return (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && !isSecret(el) ? el.value : "";
}

/** Selects from some words to some later ones in a native field, whose text is in no node. @type {(id: number, words: string[]) => import("../nodes/refs.js").Problem | null} */
export function selectInField(id, [first, last]) {
  const el = elementOf(id);
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) || el.selectionStart === null || isSecret(el)) {
    return { code: "invalid", message: "is a field in which no part can be selected" };
  }
  const from = el.value.indexOf(first), to = last ? el.value.indexOf(last, from) : el.value.length;
  if (from < 0 || to < 0) return { code: "not_found", message: "holds no such text: give the words as they are written" };
  if (first && el.value.includes(first, from + 1)) return { code: "ambiguous", message: "holds that text more than once" };
  el.focus();
  el.setSelectionRange(from, Math.max(to + last.length, from + first.length));
  return null;
}

/** @type {(id: number, words: string[]) => boolean | null} */
export function hasSelectedInField(id, [first, last]) {
  const el = elementOf(id);
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return null;
  const selected = el.value.slice(el.selectionStart ?? 0, el.selectionEnd ?? 0);
  return selected.startsWith(first) && selected.includes(last);
}
