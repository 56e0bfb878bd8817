// Readiness and hit-testing.
import { boxOf, childrenOf, elementAt, focusedElement, is, nearest, parentOf, squeeze, within } from "../nodes/dom.js";
import { nameOf, standInsOf } from "../nodes/names.js";
import { caption, elementOf, idOf, Rows, spanOf, staleness } from "../nodes/refs.js";
import { controlRoles, isDisabled, roleOf } from "../nodes/roles.js";
import { boxesOf, boxesOfText, firstWordsIn, scrollAround, showing } from "./spots.js";

/** @typedef {import("../nodes/refs.js").Problem} Problem */
/** @typedef {{x?: number, y?: number, problem?: Problem}} Aim */

/** Where in a box to try, as fractions: its middle first, since a corner may be all that is free. */
const spots = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8], [0.05, 0.5], [0.95, 0.5]];
/** Where in a scrolled box to bring an element, as fractions. What stays in place may cover any one of them. */
export const stops = [0.5, 0.75, 0.25, 0.92, 0.08];
/** Roles whose middle may be blank, or another item. They are aimed at by their first words, unless they are a large area. */
const wordyRoles = /^(|row|listitem|heading|treeitem|tab|menuitem)$/, largeArea = 200;

/** A problem that may pass if the driver waits. @type {(code: string, message: string) => Aim} */
const notYet = (code, message) => ({ problem: { code, message, temporary: true } });

/** @type {(hit: Element | null, el: Element) => Problem} */
export function coveredBy(hit, el) {
  const modal = document.querySelector(":modal");
  if (modal && !within(el, modal)) hit = modal;
  if (!hit || within(el, hit)) return { code: "covered", message: "takes no pointer input where it is drawn", temporary: true };
  const cover = nearest(hit, (up) => !within(el, up) && /dialog$/.test(roleOf(up))) ?? nearest(hit, (up) => !within(el, up) && roleOf(up) !== "") ?? hit;
  const role = roleOf(cover) || "generic", name = nameOf(cover, role);
  const shown = name || squeeze(cover.textContent ?? "") || (cover.id ? `#${cover.id}` : "");
  return { code: "covered", message: `is covered by ${caption(role, shown)}`, other: idOf(cover, role, name, new Rows(), false, false), temporary: true };
}

/** A caption that lets the pointer through, as a diagram's does, stands for the small element that it is drawn on. @type {(el: Element) => Element} */
function receiverOf(el) {
  const takesPointer = (/** @type {Element} */ up) => getComputedStyle(up).pointerEvents !== "none" || controlRoles.has(roleOf(up));
  const receiver = nearest(el, takesPointer);
  if (!receiver || receiver === el || boxOf(receiver).height > 4 * boxOf(el).height + 40) return el;
  // Among words that do take the pointer, it is rather something that has been switched off.
  const isCaption = receiver instanceof SVGElement || controlRoles.has(roleOf(receiver)) || !squeeze(el.textContent ?? "") || !hasPointedWords(receiver);
  return isCaption ? receiver : el;
}

/** @type {(el: Element) => boolean} */
function hasPointedWords(el) {
  return childrenOf(el).some((child) => (child instanceof Element ? hasPointedWords(child) : child.textContent?.trim() && child instanceof Text && getComputedStyle(el).pointerEvents !== "none"));
}

/** Whether an element is the blank box in which a dropdown lays its chosen items over its field. @type {(hit: Element, field: Element) => boolean} */
function isTrayOf(hit, field) {
  const box = parentOf(field);
  return field instanceof HTMLInputElement && roleOf(field) === "combobox" && box !== null && within(hit, box) && !roleOf(hit) && boxOf(hit).width >= 0.75 * boxOf(box).width;
}

/** Whether a click on hit is a click on target, rather than on another control inside it. @type {(hit: Element | null, target: Element) => boolean} */
export function reaches(hit, target) {
  const el = receiverOf(target);
  const labels = [...standInsOf(el)];
  const taker = nearest(hit, (up) => up === el || labels.some((label) => label === up) || is(up, "a[href],button,input,select,textarea"));
  if (taker === el || labels.some((label) => label === taker) || (hit && isTrayOf(hit, el))) return true;
  // Text inside a control, and a tab or menu item that is only a wrapper, share that control's clicks.
  if (!taker || !within(hit, el)) return false;
  return within(el, taker) || squeeze(taker.textContent ?? "") === squeeze(el.textContent ?? "");
}

/**
 * Somewhere that input for an element may be sent: its boxes, the element that they are in, and whether what is at a point will do.
 * @typedef {{boxes: () => DOMRect[], holder: Element, takes: (hit: Element | null) => boolean}} Surface
 */

/** @type {(span: import("../nodes/refs.js").Span, el: Element, takes: Surface["takes"]) => Surface} */
const surfaceOfText = (span, el, takes) => ({ boxes: () => boxesOfText(span), holder: parentOf(span.texts[0]) ?? el, takes });

/** The visible surfaces of an id, the best first. @type {(id: number, el: Element) => Surface[]} */
function surfacesOf(id, el) {
  /** @type {Surface["takes"]} */
  const takes = (hit) => reaches(hit, el);
  /** @type {Surface["takes"]} */
  const takesItself = (hit) => takes(hit) && !nearest(hit, (up) => up !== el && within(up, el) && controlRoles.has(roleOf(up)));
  const span = spanOf(id), role = roleOf(el), surfaces = [];
  if (span) {
    // Something else in the text's element may lie over the text.
    surfaces.push(surfaceOfText(span, el, (hit) => takes(hit) && (receiverOf(el) !== el || span.texts.some((text) => hit && within(text, hit)))));
  } else {
    const words = wordyRoles.test(role) && (role === "treeitem" || boxOf(el).height <= largeArea) && firstWordsIn(el);
    if (words) surfaces.push(surfaceOfText(words, el, takesItself));
    surfaces.push({ boxes: () => boxesOf(el), holder: el, takes: takesItself });
    surfaces.push(...[el, ...standInsOf(el)].map((holder) => ({ boxes: () => boxesOf(holder), holder, takes })));
  }
  return surfaces.filter(({ boxes, holder }) => getComputedStyle(holder).visibility === "visible" && boxes().length);
}

/** @type {(el: Element, surface: Surface) => Aim} */
function freeSpot(el, { boxes, holder, takes }) {
  let first;
  for (const { left, top, width, height } of showing(boxes(), holder)) {
    for (const [across, down] of spots) {
      const x = left + width * across, y = top + height * down, hit = elementAt(x, y);
      if (takes(hit)) return { x, y };
      first ??= hit;
    }
  }
  return first === undefined ? notYet("not_visible", "cannot be brought into view") : { problem: coveredBy(first, el) };
}

/** Tries the surfaces in turn, after scrolling each to a stop if one is given. @type {(el: Element, surfaces: Surface[], stop?: number) => Aim} */
function firstFreeSpot(el, surfaces, stop) {
  /** @type {Aim} */
  let refusal = {};
  for (const surface of surfaces) {
    if (stop) scrollAround(surface.holder, () => surface.boxes()[0], stop);
    const found = freeSpot(el, surface);
    if (!found.problem) return found;
    // Words that are out of view are scrolled to, and not given up for another part of their element.
    if (!stop && surface === surfaces[0] && surface.holder !== el && found.problem.code === "not_visible" && within(surface.holder, el)) return found;
    if (refusal.problem?.code !== "covered") refusal = found;
  }
  return refusal;
}

/** @type {(el: Element) => boolean} */
function isMoving(el) {
  return document.getAnimations().some(({ playState, effect }) =>
    playState === "running" && effect instanceof KeyframeEffect && effect.target !== null && within(el, effect.target) &&
    effect.getComputedTiming().endTime !== Infinity &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => /^(transform|translate|scale|top|left|right|bottom|margin|height|width)/.test(key))));
}

/** @type {(el: Element) => Problem | null} */
export function whyDisabled(el) {
  return isDisabled(nearest(el, (up) => controlRoles.has(roleOf(up))) ?? el) ? { code: "disabled", message: "is disabled", temporary: true } : null;
}

/**
 * Finds a point where input reaches the element of an id, and scrolls only if there is none in view.
 * @type {(id: number, needsEnabled: boolean) => Aim}
 */
export function aim(id, needsEnabled) {
  const el = elementOf(id), problem = staleness(id);
  if (problem || !el) return { problem: problem ?? undefined };
  const disabled = needsEnabled && whyDisabled(el);
  if (disabled) return { problem: disabled };
  const surfaces = surfacesOf(id, el);
  if (!surfaces.length) return notYet("not_visible", "is not visible");
  if (isMoving(el)) return notYet("moving", "is still moving");
  let found = firstFreeSpot(el, surfaces);
  for (const stop of stops) {
    if (!found.problem) return found;
    found = firstFreeSpot(el, surfaces, stop);
  }
  return found.problem ? firstFreeSpot(el, surfaces, stops[0]) : found;
}

/** Where a frame's content begins, and how it is scaled. @type {(frame: Element) => {left: number, top: number, scale: number}} */
export function placeOf(frame) {
  const box = boxOf(frame), style = getComputedStyle(frame);
  const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  return { left: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale, top: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

/** Carries a point of a frame into this document, where it must be free too. @type {(id: number, x: number, y: number) => Aim} */
export function aimThrough(id, x, y) {
  const frame = elementOf(id);
  if (!frame) return { problem: { code: "stale", message: "was in a frame that is gone" } };
  let hit = null;
  for (const block of /** @type {const} */ ([null, "center", "start", "end"])) {
    if (block) frame.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    const { left, top, scale } = placeOf(frame), point = { x: left + x * scale, y: top + y * scale };
    const found = elementAt(point.x, point.y);
    if (found === frame) return point;
    hit ??= found;
  }
  return { problem: coveredBy(hit, frame) };
}

/** @type {(el: Element) => boolean} */
export function hasFocus(el) {
  const focused = focusedElement();
  return within(focused, el) || (focused instanceof HTMLElement && focused.isContentEditable && within(parentOf(el), focused));
}
