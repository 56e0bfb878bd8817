// The methods that the driver calls. Each takes and returns JSON, unless it says otherwise.
import { aim, aimThrough, placeOf } from "./aim.js";
import { arm, atRest } from "./changes.js";
import { boxOf, closedRoots, elementAt, nearest } from "./dom.js";
import { chooseOptions, conceal, describeField, fieldOf, focusField, hasChosen, hasFiles, holds, insertConcealed, insertHere, isChecked, keepsFocus, listOptions, refusalOf, setPicker } from "./fields.js";
import { aimGuarded, dropGuard, setGuard } from "./guard.js";
import { render } from "./markdown.js";
import { pressedAt, pressedByKey, pressedOn } from "./pressed.js";
import { elementOf, staleness } from "./refs.js";
import { isScrollable, outline, suspects } from "./walk.js";

/** The scrollable element that shows the most, for a page whose document itself does not scroll. */
function mainScroller() {
  const root = document.scrollingElement ?? document.documentElement;
  if (root.scrollHeight > innerHeight + 1 || root.scrollWidth > innerWidth + 1) return root;
  return nearest(elementAt(innerWidth / 2, innerHeight / 2), (el) => isScrollable(el, getComputedStyle(el))) ?? root;
}

arm();

export const agent = {
  outline, atRest, aim, aimGuarded, aimThrough, setGuard, dropGuard, staleness, describeField, refusalOf, focusField, setPicker, holds,
  listOptions, chooseOptions, hasChosen, hasFiles, isChecked, keepsFocus, conceal, insertHere, insertConcealed, pressedAt, pressedOn, pressedByKey,

  /** Returns the element itself. */
  element: fieldOf,

  /** Returns the elements themselves. */
  suspects: () => suspects,

  /** Takes the roots themselves. @param {ShadowRoot[]} roots */
  adopt(...roots) {
    for (const root of roots) closedRoots.set(root.host, root);
  },

  /** Resolves once what has been laid out is on the screen, or soon if nothing is being drawn. */
  painted: () => new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
    setTimeout(() => resolve(null), 500);
  }),

  /** @param {number} id  0 for the whole document */
  markdown(id) {
    const el = id ? elementOf(id) : document.documentElement;
    return el ? render(el).trim() : "";
  },

  /** The boxes of ids, in the viewport; an empty one for what is gone. @param {number[]} ids */
  boxes: (ids) => ids.map((id) => {
    const el = elementOf(id);
    const { x, y, width, height } = el ? boxOf(el) : new DOMRect();
    return { x, y, width, height };
  }),

  /** @param {number} id */
  isShown: (id) => elementOf(id)?.checkVisibility({ visibilityProperty: true }) ?? false,

  /** @param {number} id */
  place(id) {
    const frame = elementOf(id);
    return frame && placeOf(frame);
  },

  /** Scrolls to an element, and says whether it moved. @type {(id: number, centre: boolean) => boolean} */
  reveal(id, centre) {
    const el = elementOf(id);
    if (!el) return false;
    const before = boxOf(el);
    el.scrollIntoView({ block: centre ? "center" : "nearest", inline: "nearest", behavior: "instant" });
    return boxOf(el).x !== before.x || boxOf(el).y !== before.y;
  },

  /** Scrolls by a number of screens, and says whether anything moved. @type {(id: number, across: number, down: number) => boolean} */
  scrollBy(id, across, down) {
    const start = id ? elementOf(id) : null;
    const el = nearest(start, (up) => (across ? up.scrollWidth > up.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(up).overflowX) : isScrollable(up, getComputedStyle(up)))) ?? mainScroller();
    const { scrollLeft, scrollTop } = el;
    el.scrollBy({ left: across * Math.min(el.clientWidth, innerWidth), top: down * Math.min(el.clientHeight, innerHeight), behavior: "instant" });
    return el.scrollLeft !== scrollLeft || el.scrollTop !== scrollTop;
  },

  storage() {
    try {
      return { origin: location.origin, localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })) };
    } catch {
      return null; // a document without an origin has none
    }
  },

  /** @param {{name: string, value: string}[]} items */
  store(items) {
    for (const { name, value } of items) localStorage.setItem(name, value);
  },
};
