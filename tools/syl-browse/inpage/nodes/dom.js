// The flat tree: the DOM as it is rendered, through shadow roots and slots.
//
// A form's controls shadow its properties even in an isolated world (<input name="firstChild">), so
// whatever may be a form is read through the prototypes.

/** @type {(prototype: object, name: string) => (this: Node) => any} */
const getter = (prototype, name) => /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
const getFirst = getter(Node.prototype, "firstChild");
const getNext = getter(Node.prototype, "nextSibling");
const getPrevious = getter(Node.prototype, "previousSibling");
const getParent = getter(Node.prototype, "parentNode");
const getTag = getter(Element.prototype, "localName");
const getShadow = getter(Element.prototype, "shadowRoot");
const { checkVisibility, getAttribute, getAttributeNames, hasAttributes, getBoundingClientRect, matches } = Element.prototype;
const { contains } = Node.prototype;
const textRange = new Range();

/** Closed roots, which only the debugger can hand over. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** What is asked of an element over and over. Calls into the DOM are most of a walk's time. */
class Facts {
  /** @type {Node[] | undefined} */
  children;
  /** @type {CSSStyleDeclaration | undefined} */
  style;
  /** @type {Element | null | undefined} */
  parent;

  /** @param {Element} el */
  constructor(el) {
    this.el = el;
    /** @type {string} */
    this.tag = getTag.call(el);
    this.attributes = hasAttributes.call(el) ? getAttributeNames.call(el) : null;
    /** @type {ShadowRoot | undefined} */
    this.shadow = mayHost(this.tag) ? (getShadow.call(el) ?? closedRoots.get(el)) : undefined;
    if (this.shadow) sawShadow = true;
  }
}

/** @type {Map<Element, Facts> | null} */
let remembered = null;
/** @type {Facts | null} */
let latest = null;
/** @type {{width: number, height: number} | null} */
let stillViewport = null;
/** Whether any element has been seen to have a shadow root. */
let sawShadow = false;
export const hasShadows = () => sawShadow;

/** @type {(el: Element) => Facts} */
function factsOf(el) {
  if (latest?.el === el) return latest;
  if (!remembered) return new Facts(el);
  latest = remembered.get(el) ?? null;
  if (!latest) remembered.set(el, (latest = new Facts(el)));
  return latest;
}

/** Runs work, during which the page cannot change, reading each element once. @type {<T>(work: () => T) => T} */
export function whileStill(work) {
  remembered = new Map();
  stillViewport = viewport();
  try {
    return work();
  } finally {
    remembered = latest = stillViewport = null;
  }
}

const hostTags = new Set("div span p section article aside blockquote body footer header main nav h1 h2 h3 h4 h5 h6".split(" "));

/** Whether such an element can have a shadow root. @type {(tag: string) => boolean} */
export const mayHost = (tag) => hostTags.has(tag) || tag.includes("-");
/** @type {(el: Element) => string} */
export const tagOf = (el) => factsOf(el).tag;
/** @type {(el: Element, name: string) => string | null} */
export const attr = (el, name) => (factsOf(el).attributes?.includes(name) ? getAttribute.call(el, name) : null);
/** @type {(el: Element) => boolean} */
export const isBare = (el) => !factsOf(el).attributes;
/** @type {(el: Element) => CSSStyleDeclaration} */
export const styleOf = (el) => (factsOf(el).style ??= getComputedStyle(el));
/** @type {(el: Element) => DOMRect} */
export const boxOf = (el) => getBoundingClientRect.call(el);
/** @type {(text: Text) => DOMRect} */
export function textBoxOf(text) {
  textRange.selectNodeContents(text);
  return textRange.getBoundingClientRect();
}
/** @type {(node: Element | Text) => number} */
export const topOf = (node) => (node instanceof Text ? textBoxOf(node) : boxOf(node)).top;
/** @type {(el: Element, selector: string) => boolean} */
export const is = (el, selector) => matches.call(el, selector);
/** @type {(el: Element) => boolean} */
export const isRendered = (el) => checkVisibility.call(el, { visibilityProperty: true });
/** @type {(el: Element) => ShadowRoot | undefined} */
export const shadowOf = (el) => factsOf(el).shadow;
/** @type {(text: string) => string} */
export const squeeze = (text) => (/[^ -~]| {2}/.test(text) ? text.replace(/[\s\p{Cc}]+/gu, " ") : text).trim();

/** @type {(el: Element) => Node[]} */
export function childrenOf(el) {
  const facts = factsOf(el);
  if (facts.children) return facts.children;
  const children = (facts.children = facts.tag === "slot" && el instanceof HTMLSlotElement ? el.assignedNodes() : []);
  if (children.length) return children;
  const folded = facts.tag === "details" && attr(el, "open") === null;
  for (let node = getFirst.call(facts.shadow ?? el); node; node = getNext.call(node)) {
    if (!folded || node.localName === "summary") children.push(node);
  }
  return children;
}

/** A node, and up to so many of its siblings in the DOM on each side. @type {(node: Node, most: number) => Node[]} */
export function neighboursOf(node, most) {
  const nodes = [node];
  for (const step of [getPrevious, getNext]) {
    for (let next = step.call(node), taken = 0; next && taken < most; next = step.call(next), taken++) nodes.push(next);
  }
  return nodes;
}

/** @type {(node: Node) => Element | null} */
export function parentOf(node) {
  return remembered && node instanceof Element ? (factsOf(node).parent ??= findParent(node)) : findParent(node);
}

/** @type {(node: Node) => Element | null} */
function findParent(node) {
  const parent = getParent.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  for (const slot of shadowOf(parent)?.querySelectorAll("slot") ?? []) {
    if (slot.assignedNodes().includes(node)) return slot;
  }
  return parent;
}

/** The elements inside a root that match a selector, also those in shadow roots and slots. @type {(root: Element | Document, selector: string) => Element[]} */
export function allIn(root, selector) {
  const el = root instanceof Document ? root.documentElement : root;
  if (!sawShadow) return [...Element.prototype.querySelectorAll.call(el, selector)];
  return childrenOf(el).flatMap((child) => (child instanceof Element ? [...(is(child, selector) ? [child] : []), ...allIn(child, selector)] : []));
}

/** The nearest of node and its ancestors that passes a test. @type {(node: Node | null, test: (el: Element) => boolean) => Element | null} */
export function nearest(node, test) {
  for (; node; node = parentOf(node)) {
    if (node instanceof Element && test(node)) return node;
  }
  return null;
}

/** @type {(node: Node | null, ancestor: Element) => boolean} */
export const within = (node, ancestor) => contains.call(ancestor, node) || nearest(node, (el) => el === ancestor) !== null;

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

export const viewport = () => stillViewport ?? { width: innerWidth, height: innerHeight };

/** @type {(box: DOMRect) => boolean} */
export const onScreen = (box) => box.top < viewport().height && box.bottom > 0 && box.right > 0 && box.left < viewport().width;

/** @type {(style: CSSStyleDeclaration) => boolean} */
export const mayScroll = ({ overflowY }) => overflowY === "auto" || overflowY === "scroll";

/** @type {(el: Element, style: CSSStyleDeclaration) => boolean} */
export function isScrollable(el, style) {
  return mayScroll(style) && el !== document.scrollingElement && el.scrollHeight > el.clientHeight + 1;
}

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

/** Fields that hold a secret of the vault, or did, with what they held then. @type {WeakMap<Element, string>} */
export const concealed = new WeakMap();

/** Whether what a field holds is never shown. @type {(el: Element) => boolean} */
export const isSecret = (el) => isPassword(el) || concealed.has(el);
