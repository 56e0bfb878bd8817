// Where a drag starts and ends, and where the dragged item has got to.
import { aim, coveredBy, stops } from "./aim.js";
import { boxOf, elementAt, is, nearest, parentOf, tagOf, within } from "../nodes/dom.js";
import { elementOf, removed, spanOf, staleness } from "../nodes/refs.js";
import { roleOf } from "../nodes/roles.js";
import { boxesOf, boxesOfText, firstWordsIn, scrollAround, showing } from "./spots.js";
import { painted } from "./view.js";

/** @typedef {import("./aim.js").Aim} Aim */
/** @typedef {import("../nodes/refs.js").Problem} Problem */

/** How far into an item a drop before or after it goes: past its middle, and still inside it. */
const nearEdge = 0.15;
/** How many pixels apart the page is probed for what stays in place. */
const fixtureGap = 16;

/** @type {(el: Element) => Element[]} */
const likesOf = (el) => [...(el.parentElement?.children ?? [])].filter((other) => tagOf(other) === tagOf(el) && boxOf(other).height > 0);

/** The item of a list that an element is part of. @type {(el: Element) => Element} */
function itemOf(el) {
  const marked = nearest(el, (up) => is(up, "li,tr,[draggable=true],[role=row],[role=listitem],[role=option],[role=tab],[role=treeitem],[role=columnheader],th"));
  const alike = (/** @type {Element} */ up) => likesOf(up).some((other) => other !== up && other.classList[0] === up.classList[0]);
  const repeated = nearest(el, (up) => getComputedStyle(up).display !== "inline" && alike(up));
  // Cells repeat inside a row, and cards inside a column that is itself an item.
  return (marked && (is(marked, "tr,[role=row]") || !repeated?.matches("[class]") || repeated.contains(marked)) ? marked : repeated) ?? marked ?? el;
}

/** Which way an item's list runs: 0 for down, 1 for to the right and -1 for to the left. @type {(item: Element) => number} */
function directionOf(item) {
  const box = boxOf(item), level = likesOf(item).filter((other) => other !== item && !isLifted(other) && Math.abs(boxOf(other).top - box.top) < box.height / 2);
  const beside = level.some((other) => Math.abs(boxOf(other).left - box.left) > box.width / 4);
  return !beside ? 0 : getComputedStyle(item).direction === "rtl" ? -1 : 1;
}

/** Whether an element is a copy that follows the pointer. @type {(el: Element) => boolean} */
const isLifted = (el) => getComputedStyle(el).position === "fixed" || getComputedStyle(el).pointerEvents === "none";

/** What stayed in place over the page before the drag began. What a drag itself lays over the page is no cover. @type {Set<Element>} */
let fixtures = new Set();

/** Notes the fixtures, and says whether scrolling to the dragged item has made the goal's node another's. @type {(id: number) => Promise<Problem | null>} */
export async function prepareDrop(id) {
  await painted();
  const el = elementOf(id), x = el ? Math.min(boxOf(el).left + boxOf(el).width / 2, innerWidth - 1) : 0;
  fixtures = new Set();
  for (let y = 0; el && y < innerHeight; y += fixtureGap) {
    const fixture = nearest(elementAt(x, y), (up) => /^(fixed|sticky)$/.test(getComputedStyle(up).position));
    if (fixture && !within(el, fixture)) fixtures.add(fixture);
  }
  return staleness(id);
}

/** What is at the middle of a box, from the top down. @type {(box: DOMRect) => Element[]} */
const stackAt = (box) => document.elementsFromPoint(box.left + box.width / 2, box.top + box.height / 2);

/** The fixture that lies over an element at a box of it. @type {(box: DOMRect, el: Element) => Element | undefined} */
function fixtureOver(box, el) {
  const stack = stackAt(box), own = stack.findIndex((other) => within(other, el));
  return stack.slice(0, own < 0 ? undefined : own).find((other) => [...fixtures].some((fixture) => within(other, fixture)));
}

/** Whether enough of an element or text shows to drop on. @type {(el: Element, measure: () => DOMRect[]) => boolean} */
function showsFreely(el, measure) {
  const [whole] = measure(), [part] = showing(measure(), el);
  if (!whole || !part || (part.height < whole.height - 1 && whole.height <= innerHeight / 2)) return false;
  return stackAt(part).some((other) => el.contains(other) || other.contains(el)) && !fixtureOver(part, el);
}

/** The cell that an element is the caption of, as a day's number is in a calendar. @type {(el: Element) => Element | null} */
function captionedCell(el) {
  const cell = nearest(el, (up) => roleOf(up) === "gridcell"), words = cell && firstWordsIn(cell);
  return words && within(words.texts[0], el) && boxOf(cell).height > 2 * boxOf(el).height ? cell : null;
}

/**
 * The point "on", "before" or "after" the element of an id, moved by an offset. It scrolls there if need be.
 * @type {(id: number, side: string, dx: number, dy: number) => Promise<Aim>}
 */
export async function dropPoint(id, side, dx, dy) {
  const el = elementOf(id), span = spanOf(id);
  if (!el) return { problem: removed };
  const holder = side === "on" ? (captionedCell(el) ?? el) : itemOf(el);
  const measure = () => (span && side === "on" && holder === el ? boxesOfText(span) : boxesOf(holder));
  for (const stop of stops) {
    if (showsFreely(holder, measure)) break;
    const wasFresh = !staleness(id);
    scrollAround(holder, () => measure()[0], stop);
    await painted(); // a virtual list draws its rows anew
    const problem = wasFresh && staleness(id);
    if (problem) return { problem };
  }
  const [box] = showing(measure(), holder), cover = box && fixtureOver(box, holder);
  if (!box) return { problem: { code: "not_visible", message: "cannot be brought into view" } };
  if (cover) return { problem: coveredBy(cover, holder) };
  let [across, down] = [0.5, 0.5];
  if (side !== "on") {
    const direction = directionOf(holder), far = (side === "after") !== (direction === -1) ? 1 - nearEdge : nearEdge;
    [across, down] = direction ? [far, 0.5] : [0.5, far];
  } else if (!dx && !dy && box.width * box.height < 200 * 200) {
    const free = stackAt(box).some((other) => holder.contains(other)) ? {} : aim(id, false);
    if (free.x !== undefined) return free;
  }
  return { x: box.left + box.width * across + dx, y: box.top + box.height * down + dy };
}

/**
 * How the item of one id stands to that of another, once neither is sliding. placed: it is on the wanted side, with no item between.
 * fresh: both still mean what they did. places changes whenever either has moved.
 * @type {(id: number, goalId: number, side: string) => Promise<{placed: boolean, together: boolean, fresh: boolean, places: string} | null>}
 */
export async function standing(id, goalId, side) {
  const sliding = document.getAnimations().filter(({ playState, effect }) => playState === "running" && Number(effect?.getComputedTiming().endTime) <= 500);
  await Promise.allSettled(sliding.map(({ finished }) => finished));
  const el = elementOf(id), other = elementOf(goalId);
  if (!el || !other) return null;
  const item = itemOf(el), goal = itemOf(other), direction = directionOf(goal);
  const middleOf = (/** @type {Element} */ some) => (direction ? direction * (boxOf(some).left + boxOf(some).width / 2) : boxOf(some).top + boxOf(some).height / 2);
  const [first, last] = (side === "before" ? [item, goal] : [goal, item]).map(middleOf), together = parentOf(item) === parentOf(goal);
  const level = (/** @type {Element} */ some) => !direction || Math.abs(boxOf(some).top - boxOf(goal).top) < boxOf(goal).height / 2;
  const between = likesOf(goal).some((some) => some !== item && some !== goal && !isLifted(some) && level(some) && first < middleOf(some) && middleOf(some) < last);
  const follows = side === "before" ? item.nextElementSibling === goal : item.previousElementSibling === goal; // in a grid, on another line
  return {
    placed: together && (level(item) ? first < last && !between : follows), together, fresh: !staleness(id) && !staleness(goalId),
    places: JSON.stringify([boxOf(item), boxOf(goal)]),
  };
}
