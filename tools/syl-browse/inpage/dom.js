// The flat tree: the DOM as it is rendered, through shadow roots and slots.
//
// A form's controls shadow its properties even in an isolated world (<input name="firstChild">), so
// whatever may be a form is read through the prototypes.

/** @type {(prototype: object, name: string) => (this: Node) => any} */
const getter = (prototype, name) => /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
const getFirst = getter(Node.prototype, "firstChild");
const getNext = getter(Node.prototype, "nextSibling");
const getParent = getter(Node.prototype, "parentNode");
const getTag = getter(Element.prototype, "localName");
const getShadow = getter(Element.prototype, "shadowRoot");
const { getAttribute, hasAttributes, getBoundingClientRect, matches } = Element.prototype;

/** Closed roots, which only the debugger can hand over. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @type {(el: Element) => string} */
export const tagOf = (el) => getTag.call(el);
/** @type {(el: Element, name: string) => string | null} */
export const attr = (el, name) => getAttribute.call(el, name);
/** @type {(el: Element) => boolean} */
export const isBare = (el) => !hasAttributes.call(el);
/** @type {(el: Element) => DOMRect} */
export const boxOf = (el) => getBoundingClientRect.call(el);
/** @type {(el: Element, selector: string) => boolean} */
export const is = (el, selector) => matches.call(el, selector);
/** @type {(el: Element) => ShadowRoot | undefined} */
export const shadowOf = (el) => getShadow.call(el) ?? closedRoots.get(el);
/** @type {(text: string) => string} */
export const squeeze = (text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

/** @type {(el: Element) => Node[]} */
export function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  const folded = el instanceof HTMLDetailsElement && !el.open;
  const children = [];
  for (let node = getFirst.call(shadowOf(el) ?? el); node; node = getNext.call(node)) {
    if (!folded || node.localName === "summary") children.push(node);
  }
  return children;
}

/** @type {(node: Node) => Element | null} */
export function parentOf(node) {
  const parent = getParent.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  for (const slot of shadowOf(parent)?.querySelectorAll("slot") ?? []) {
    if (slot.assignedNodes().includes(node)) return slot;
  }
  return parent;
}

/** The nearest of node and its ancestors that passes a test. @type {(node: Node | null, test: (el: Element) => boolean) => Element | null} */
export function nearest(node, test) {
  for (; node; node = parentOf(node)) {
    if (node instanceof Element && test(node)) return node;
  }
  return null;
}

/** @type {(node: Node | null, ancestor: Element) => boolean} */
export const within = (node, ancestor) => nearest(node, (el) => el === ancestor) !== null;

/** @type {(x: number, y: number) => Element | null} */
export function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  while (el) {
    const inner = shadowOf(el)?.elementFromPoint(x, y);
    if (!inner || inner === el) break;
    el = inner;
  }
  return el;
}

/** @type {() => Element | null} */
export function focusedElement() {
  let el = document.activeElement;
  for (let inner; el && (inner = shadowOf(el)?.activeElement); ) el = inner;
  return el;
}

/** @type {(box: DOMRect) => boolean} */
export const onScreen = (box) => box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;

/** Elements whose children are never shown as the page's text. */
export const opaque = new Set([
  "script", "style", "noscript", "template", "head", "title", "desc", "defs", "datalist",
  "textarea", "select", "iframe", "frame", "object", "video", "audio",
]);

/** @type {WeakSet<Element>} */
const passwords = new WeakSet();

/** A field stays a password when "show password" changes its type. @type {(el: Element, wasOne?: boolean) => boolean} */
export function isPassword(el, wasOne = false) {
  if (el instanceof HTMLInputElement && (wasOne || el.type === "password" || el.autocomplete.includes("password"))) passwords.add(el);
  return passwords.has(el);
}
