// Text that a script has begun to fade out, such as a closed dialog or the rows that a filter has dropped. It is
// still in the document, so a look would list it and a search would find it.
import { boxOf, isRendered } from "../nodes/dom.js";

/** How many milliseconds a page gets to remove what it fades out, and how many changed elements are looked at. */
const fadeTime = 500, maxChanged = 500;

/**
 * The elements that were added or restyled since the input, and when each was first seen fading. What fades by
 * a :hover rule stays, and is not among them.
 * @type {Map<Element, number | null>}
 */
const changedElements = new Map();

/** @param {MutationRecord[]} records */
export function noteRestyled(records) {
  if (document.readyState === "loading") return;
  for (const { type, target, addedNodes } of records) {
    for (const node of type === "attributes" ? [target] : addedNodes) {
      if (changedElements.size >= maxChanged) return;
      if (node instanceof Element && !changedElements.has(node)) changedElements.set(node, null);
    }
  }
}

export function forgetFading() {
  changedElements.clear();
}

/** @type {(animation: Animation) => Element | null} */
function fadedOutBy({ effect, playState }) {
  if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return null;
  return Number(effect.getComputedTiming().endTime) <= fadeTime && Number(effect.getKeyframes().at(-1)?.opacity) === 0 ? effect.target : null;
}

/** @type {(el: Element) => boolean} */
function hasTextInView(el) {
  const { top, bottom } = boxOf(el);
  return bottom > Math.max(top, 0) && top < innerHeight && isRendered(el) && Boolean(el.textContent?.trim());
}

/** Whether some text is about to go. */
export function isFading() {
  if (changedElements.size === 0) return false;
  const now = performance.now(), fadingOut = new Set(document.getAnimations().map(fadedOutBy));
  let found = false;
  for (const [el, since] of changedElements) {
    if (now - (since ?? now) >= fadeTime || !(fadingOut.has(el) || getComputedStyle(el).opacity === "0") || !hasTextInView(el)) continue;
    changedElements.set(el, since ?? now);
    found = true;
  }
  return found;
}
