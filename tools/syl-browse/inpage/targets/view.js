// What the driver asks about how elements are drawn.
import { placeOf } from "./aim.js";
import { boxOf } from "../nodes/dom.js";
import { elementOf, spanOf } from "../nodes/refs.js";
import { boxesOfText } from "./spots.js";

/** Resolves once what has been laid out is on the screen, or soon if nothing is being drawn. */
export const painted = () => new Promise((resolve) => {
  requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
  setTimeout(() => resolve(null), 500);
});

/** The boxes of ids, in the viewport; an empty one for what is gone. @param {number[]} ids */
export const boxesOfIds = (ids) => ids.map((id) => {
  const el = elementOf(id), span = spanOf(id);
  const { x, y, width, height } = (span && boxesOfText(span)[0]) ?? (el ? boxOf(el) : new DOMRect());
  return { x, y, width, height };
});

/** @param {number} id */
export const isShown = (id) => elementOf(id)?.checkVisibility({ visibilityProperty: true }) ?? false;

/** @param {number} id */
export function framePlace(id) {
  const frame = elementOf(id);
  return frame && placeOf(frame);
}
