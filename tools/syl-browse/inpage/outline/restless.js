// Finds the elements whose text keeps changing by itself, as a spinner's, a clock's or a feed's does.
import { tagOf } from "../nodes/dom.js";
import { touch } from "./touched.js";

/** Flags of a line. TICKING: its numbers and signs change by themselves. CHURNING: its words do. */
const TICKING = 32, CHURNING = 64;

/** It takes leastChanges over leastSpan, with no input between them. A change may be late by slack. Times are in milliseconds. */
const leastChanges = 3, leastSpan = 250, slack = 250, maxCompared = 2000;
/** Past this many lively elements, those that have left the page are let go without waiting for an action. */
const maxLively = 1000;
const textAttributes = new Set(["aria-label", "aria-valuenow", "aria-valuetext", "value", "alt", "title"]);

/**
 * A run of changes to one element.
 * @typedef {object} Streak
 * @property {number} inputs  the count of inputs when it began
 * @property {number} first
 * @property {number} last
 * @property {number} gap  the longest recent time between two changes
 * @property {number} changes
 * @property {number} rewordings  the changes that were to letters
 */
/** @type {WeakMap<Node, Streak>} */
const streaks = new WeakMap();
/** Each element's flag as it was just before the latest action. @type {WeakMap<Node, number>} */
let verdicts = new WeakMap();
/** The elements whose flag the next judgement may change. @type {Set<Node>} */
const lively = new Set();
let inputs = 0, judging = false;
/** The mutations so far, apart from those of what changes by itself. */
let mutations = 0;

for (const type of ["keydown", "input", "pointermove", "pointerdown", "wheel"]) {
  addEventListener(type, ({ isTrusted }) => { if (isTrusted) inputs++; }, { capture: true, passive: true });
}

/** @type {(streak: Streak, now: number) => number} */
function flagOf({ first, last, gap, changes, rewordings }, now) {
  if (changes < leastChanges || last - first < leastSpan || now - last > 2 * gap + slack) return 0;
  return rewordings >= leastChanges ? CHURNING : TICKING;
}

/** @type {(nodes: NodeList) => string} */
function textOfNodes(nodes) {
  let text = "";
  for (const node of nodes) {
    if (text.length > maxCompared) break;
    if (node instanceof Text || (node instanceof Element && !/^(script|style)$/.test(tagOf(node)))) text += node.textContent;
  }
  return text;
}

/** The text that a mutation took away, and the text that it brought. @type {(record: MutationRecord) => string[]} */
function exchanged({ type, target, attributeName, oldValue, removedNodes, addedNodes }) {
  if (type === "childList") return [textOfNodes(removedNodes), textOfNodes(addedNodes)];
  if (target instanceof Text) return [oldValue ?? "", target.data];
  const shows = target instanceof Element && attributeName && textAttributes.has(attributeName);
  return shows ? [oldValue ?? "", Element.prototype.getAttribute.call(target, attributeName) ?? ""] : ["", ""];
}

/** @type {(text: string) => string} */
const lettersOf = (text) => text.slice(0, maxCompared).replace(/\P{L}+/gu, "");

/** Whether a node is, or lies in, an element that is changing by itself. @type {(node: Node | null, now: number) => boolean} */
function isAmbient(node, now) {
  for (; node && node !== document.body; node = node.parentNode) {
    const streak = streaks.get(node);
    if (streak && flagOf(streak, now)) return true;
  }
  return false;
}

/** Goes up with each mutation that the page did not seem to make by itself. */
export const mutationCount = () => mutations;

/** Adds a batch of mutations to the streaks. @type {(records: MutationRecord[]) => void} */
export function noteMutations(records) {
  if (document.readyState === "loading") return;
  /** @type {Map<Node, {gone: string, come: string}>} */
  const batch = new Map();
  const now = performance.now();
  if (records.some(({ target }) => !isAmbient(target, now))) mutations++;
  for (const record of records) {
    const holder = record.target instanceof Text ? record.target.parentNode : record.target;
    const [gone, come] = exchanged(record);
    if (!holder || gone === come) continue;
    const sum = batch.get(holder);
    batch.set(holder, { gone: (sum?.gone ?? "") + gone, come: (sum?.come ?? "") + come });
  }
  if (lively.size > maxLively) lively.forEach((node) => node.isConnected || lively.delete(node));
  for (const [holder, { gone, come }] of batch) {
    if (gone === come) continue;
    let streak = streaks.get(holder);
    if (!streak || (streak.inputs !== inputs && !flagOf(streak, now))) {
      streaks.set(holder, (streak = { inputs, first: now, last: now, gap: 0, changes: 0, rewordings: 0 }));
    }
    streak.gap = Math.max(now - streak.last, streak.gap / 2);
    streak.last = now;
    streak.changes++;
    if (streak.changes >= leastChanges) lively.add(holder);
    if (streak.inputs === inputs && lettersOf(gone) !== lettersOf(come)) streak.rewordings++;
  }
}

/** Begins a walk. One before an action judges each element anew, and later ones keep to that. @param {boolean} beforeAction */
export function beginWalk(beforeAction) {
  judging = beforeAction;
  if (!beforeAction) return;
  inputs++;
  verdicts = new WeakMap();
  for (const node of lively) {
    touch(node);
    const streak = streaks.get(node);
    if (!streak || !node.isConnected || !flagOf(streak, performance.now())) lively.delete(node);
  }
}

/** The flag for an element and all that is in it, or 0. @type {(el: Element) => number} */
export function restlessness(el) {
  const streak = streaks.get(el);
  if (!streak) return 0;
  // Toasts that come and go in the body must not hide what happens to the rest of the page.
  if (judging) verdicts.set(el, flagOf(streak, performance.now()) & (el === document.body ? TICKING : TICKING | CHURNING));
  return verdicts.get(el) ?? 0;
}
