// Readiness and hit-testing.
import { boxOf, elementAt, focusedElement, is, nearest, onScreen, parentOf, squeeze, within } from "./dom.js";
import { nameOf, standInsOf } from "./names.js";
import { caption, elementOf, idOf, Rows, staleness } from "./refs.js";
import { controlRoles, isDisabled, roleOf } from "./roles.js";

/** @typedef {import("./refs.js").Problem} Problem */
/** @typedef {{x?: number, y?: number, problem?: Problem}} Aim */

/** Where in a box to try, as fractions: its middle first, since a corner may be all that is free. */
const spots = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8]];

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

/** Whether a click on hit is a click on el, rather than on another control inside it. @type {(hit: Element | null, el: Element) => boolean} */
export function reaches(hit, el) {
  const labels = [...standInsOf(el)];
  const taker = nearest(hit, (up) => up === el || labels.some((label) => label === up) || is(up, "a[href],button,input,select,textarea"));
  if (taker === el || labels.some((label) => label === taker)) return true;
  // Text inside a control, and a tab or menu item that is only a wrapper, share that control's clicks.
  if (!taker || !within(hit, el)) return false;
  return within(el, taker) || squeeze(taker.textContent ?? "") === squeeze(el.textContent ?? "");
}

/** @type {(el: Element) => DOMRect[]} */
function boxesOf(el) {
  const boxes = [...Element.prototype.getClientRects.call(el)].filter((box) => box.width >= 1 && box.height >= 1);
  return boxes.length ? boxes : [...Element.prototype.querySelectorAll.call(el, "*")].slice(0, 20).map(boxOf).filter((box) => box.width >= 1 && box.height >= 1);
}

/** @type {(el: Element, surface: Element) => Aim} */
function freeSpot(el, surface) {
  let first;
  for (const box of boxesOf(surface).filter(onScreen).slice(0, 4)) {
    const left = Math.max(box.left, 0), top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left, height = Math.min(box.bottom, innerHeight) - top;
    for (const [across, down] of spots) {
      const x = left + width * across, y = top + height * down, hit = elementAt(x, y);
      if (reaches(hit, el)) return { x, y };
      first ??= hit;
    }
  }
  return first === undefined ? notYet("not_visible", "cannot be brought into view") : { problem: coveredBy(first, el) };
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
  const surfaces = [el, ...standInsOf(el)].filter((surface) => getComputedStyle(surface).visibility === "visible" && boxesOf(surface).length);
  if (!surfaces.length) return notYet("not_visible", "is not visible");
  if (isMoving(el)) return notYet("moving", "is still moving");
  /** @type {Aim | undefined} */
  let refusal;
  for (const scroll of [false, true]) {
    refusal = undefined;
    for (const surface of surfaces) {
      if (scroll) surface.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const found = freeSpot(el, surface);
      if (!found.problem) return found;
      refusal ??= found;
    }
  }
  return refusal ?? {};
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
