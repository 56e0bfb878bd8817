// Where a drag starts and ends, and where the dragged item has got to.
import { aim } from "./aim.js";
import { boxOf, is, nearest, parentOf, tagOf } from "../nodes/dom.js";
import { elementOf, spanOf, staleness } from "../nodes/refs.js";
import { boxesOf, boxesOfText, scrollAround, showing } from "./spots.js";

/** @typedef {import("./aim.js").Aim} Aim */

/** How far into an item a drop before or after it goes: past its middle, and still inside it. */
const nearEdge = 0.15;
const goneFromPage = { problem: { code: "stale", message: "was removed or replaced" } };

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

/** The part of an element or text that shows, after scrolling to it if too little does. @type {(el: Element, measure: () => DOMRect[]) => DOMRect | undefined} */
function inView(el, measure) {
  const [whole] = measure(), [part] = showing(measure(), el);
  const hit = part && document.elementsFromPoint(part.left + part.width / 2, part.top + part.height / 2);
  const shows = whole && part && (part.height >= whole.height - 1 || whole.height > innerHeight / 2) && hit?.some((other) => el.contains(other) || other.contains(el));
  if (!shows) scrollAround(el, () => measure()[0], 0.5);
  return showing(measure(), el)[0];
}

/**
 * The point "on", "before" or "after" the element of an id, moved by an offset. What a drag lays over the page is no cover.
 * @type {(id: number, side: string, dx: number, dy: number) => Aim}
 */
export function dropPoint(id, side, dx, dy) {
  const el = elementOf(id), span = spanOf(id);
  if (!el) return goneFromPage;
  const holder = side === "on" ? el : itemOf(el);
  const box = inView(holder, () => (span && side === "on" ? boxesOfText(span) : boxesOf(holder)));
  if (!box) return { problem: { code: "not_visible", message: "cannot be brought into view" } };
  let [across, down] = [0.5, 0.5];
  if (side !== "on") {
    const direction = directionOf(holder), far = (side === "after") !== (direction === -1) ? 1 - nearEdge : nearEdge;
    [across, down] = direction ? [far, 0.5] : [0.5, far];
  } else if (!dx && !dy && box.width * box.height < 200 * 200) {
    const free = document.elementsFromPoint(box.left + box.width / 2, box.top + box.height / 2).some((other) => el.contains(other)) ? {} : aim(id, false);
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
