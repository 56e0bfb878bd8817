// Scrolling, of the document and of boxes in it.
import { boxOf, elementAt, isScrollable, nearest } from "../nodes/dom.js";
import { elementOf } from "../nodes/refs.js";

/** The scrollable element that shows the most, for a page whose document itself does not scroll. */
function mainScroller() {
  const root = document.scrollingElement ?? document.documentElement;
  if (root.scrollHeight > innerHeight + 1 || root.scrollWidth > innerWidth + 1) return root;
  return nearest(elementAt(innerWidth / 2, innerHeight / 2), (el) => isScrollable(el, getComputedStyle(el))) ?? root;
}

/** Scrolls to an element, and says whether it moved. @type {(id: number, centre: boolean) => boolean} */
export function reveal(id, centre) {
  const el = elementOf(id);
  if (!el) return false;
  const before = boxOf(el);
  el.scrollIntoView({ block: centre ? "center" : "nearest", inline: "nearest", behavior: "instant" });
  return boxOf(el).x !== before.x || boxOf(el).y !== before.y;
}

/** Scrolls by a number of screens, and says whether anything moved. @type {(id: number, across: number, down: number) => boolean} */
export function scrollScreens(id, across, down) {
  const start = id ? elementOf(id) : null;
  const el = nearest(start, (up) => (across ? up.scrollWidth > up.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(up).overflowX) : isScrollable(up, getComputedStyle(up)))) ?? mainScroller();
  const { scrollLeft, scrollTop } = el;
  el.scrollBy({ left: across * Math.min(el.clientWidth, innerWidth), top: down * Math.min(el.clientHeight, innerHeight), behavior: "instant" });
  return el.scrollLeft !== scrollLeft || el.scrollTop !== scrollTop;
}
