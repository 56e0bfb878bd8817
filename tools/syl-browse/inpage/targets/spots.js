// Where an element or a piece of text is drawn, and how to scroll to it.
import { boxOf, childrenOf, nearest, onScreen, opaque, parentOf, tagOf } from "../nodes/dom.js";

/** @typedef {import("../nodes/refs.js").Span} Span */

/** @type {(box: DOMRect) => boolean} */
const hasArea = (box) => box.width >= 1 && box.height >= 1;

/** @type {(a: DOMRect, b: DOMRect) => DOMRect} */
function overlap(a, b) {
  const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
  return new DOMRect(left, top, Math.max(0, Math.min(a.right, b.right) - left), Math.max(0, Math.min(a.bottom, b.bottom) - top));
}

/** An element's own boxes, or else those of what it holds. @type {(el: Element) => DOMRect[]} */
export function boxesOf(el) {
  const own = [...Element.prototype.getClientRects.call(el)].filter(hasArea);
  return own.length ? own : [...Element.prototype.querySelectorAll.call(el, "*")].slice(0, 20).map(boxOf).filter(hasArea);
}

/** The boxes of a span's characters, in reading order. @type {(span: Span) => DOMRect[]} */
export function boxesOfText({ texts, from, to }) {
  const range = document.createRange(), found = [];
  let start = 0;
  for (const text of texts) {
    if (start < to && start + text.length > from) {
      range.setStart(text, Math.max(0, from - start));
      range.setEnd(text, Math.min(text.length, to - start));
      found.push(...range.getClientRects());
    }
    start += text.length;
  }
  return found.filter(hasArea);
}

/** The first words that an element shows. @type {(el: Element) => Span | null} */
export function firstWordsIn(el) {
  for (const child of opaque.has(tagOf(el)) ? [] : childrenOf(el)) {
    let span = null;
    if (child instanceof Text && /[\p{L}\p{N}]/u.test(child.data)) span = { texts: [child], from: 0, to: child.length };
    else if (child instanceof Element && boxOf(child).height !== 1) span = firstWordsIn(child); // one pixel is for screen readers
    if (span && boxesOfText(span).length) return span;
  }
  return null;
}

/** @type {(el: Element) => boolean} */
const clips = (el) => el !== document.body && el !== document.documentElement && getComputedStyle(el).overflow !== "visible";

/**
 * The parts of some boxes that are in the viewport. One that the boxes around holder cut off in part is cut to what shows.
 * @type {(some: DOMRect[], holder: Element | null) => DOMRect[]}
 */
export function showing(some, holder) {
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  return some.filter(onScreen).slice(0, 4).map((whole) => {
    let box = overlap(whole, viewport);
    for (let up = nearest(holder, clips); up; up = nearest(parentOf(up), clips)) {
      const cut = overlap(box, boxOf(up));
      if (hasArea(cut)) box = cut; // otherwise it is out of sight, or fixed and so not held by this box at all
    }
    return box;
  });
}

/**
 * Scrolls each box around el, and then the page, until the middle of what measure finds is at a fraction of its width and height.
 * @type {(el: Element, measure: () => DOMRect | undefined, fraction: number) => void}
 */
export function scrollAround(el, measure, fraction) {
  el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  for (let up = /** @type {Element | null} */ (el); up; up = parentOf(up)) {
    const box = measure(), isPage = up === document.documentElement;
    if (!box) return;
    if (isPage ? getComputedStyle(up).overflow === "hidden" : !/auto|scroll/.test(getComputedStyle(up).overflow)) continue;
    const frame = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(up);
    const left = box.left + box.width / 2 - frame.left - frame.width * fraction, top = box.top + box.height / 2 - frame.top - frame.height * fraction;
    (isPage ? window : up).scrollBy({ left, top, behavior: "instant" });
    if (!isPage && getComputedStyle(up).position === "fixed") return;
  }
}
