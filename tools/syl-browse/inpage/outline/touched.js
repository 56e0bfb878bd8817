// Works out which nodes of a large page may read otherwise than at the last look. A touched node has the parts
// around it walked anew. One that is renewed has those inside it walked anew as well.
import { attr, childrenOf, focusedElement, parentOf, tagOf } from "../nodes/dom.js";
import { sinkOf } from "../nodes/editors.js";
import { noteClasses, Styles, stylesAttribute, stylesClass } from "./styles.js";

/** Past this many changes, a whole walk is as quick as following them. */
const maxPending = 10000;
/** Inline properties that nothing inside an element inherits or is laid out as. */
const ownProperties = /^\s*($|overflow|padding|margin|border|background|(min-|max-)?(width|height)|top|left|right|bottom|transform|translate|z-index)/;

/** What is followed of a page whose parts are kept. */
class Changes {
  /** @type {Set<Node>} */
  touched = new Set();
  /** @type {Set<Element>} */
  renewed = new Set();
  /** Ids whose elements, or whose labels, have changed. @type {Set<string>} */
  ids = new Set();
  /** The elements whose lines depend on an id. @type {Map<string, Set<Element>>} */
  dependants = new Map();
  /** The children of the elements that have many. @type {WeakMap<Node, Node[]>} */
  children = new WeakMap();
  /** @type {Map<Document | ShadowRoot, Styles>} */
  styles = new Map();
  mutated = false;
  /** Whether a label may have come to belong to another control. */
  relabelled = false;
  focused = focusedElement();
  designMode = document.designMode;
}

/** It is null while nothing is kept. @type {Changes | null} */
let followed = null;

/** The text of each row that tells refs apart, as it was when last read. @type {WeakMap<Element, string>} */
export const rowTexts = new WeakMap();

/** Has a node's line made anew at the next look. @type {(node: Node | null) => void} */
export function touch(node) {
  if (node) followed?.touched.add(node);
}

/** Has all lines inside an element made anew at the next look. @type {(el: Element) => void} */
export function renew(el) {
  followed?.renewed.add(el);
}

/** @type {(changes: Changes, el: Element) => void} */
function noteIds(changes, el) {
  if (!changes.dependants.size) return;
  for (const named of [el, ...Element.prototype.querySelectorAll.call(el, "[id],label[for]")]) noteOwnIds(changes, named);
}

/** @type {(changes: Changes, el: Element) => void} */
function noteOwnIds({ ids }, el) {
  for (const id of [attr(el, "id"), attr(el, "for")]) {
    if (id) ids.add(id);
  }
}

/** @type {(before: string[], after: string[]) => string[]} */
const inOneOnly = (before, after) => [...new Set(before).symmetricDifference(new Set(after))];

/** Whether a change of an attribute means nothing to what is inside its element. @type {(el: Element, name: string, old: string) => boolean} */
function staysOutside(el, name, old) {
  const now = attr(el, name) ?? "";
  if (stylesAttribute(name)) return false;
  if (name === "class") return !inOneOnly(old.split(/\s+/), now.split(/\s+/)).some(stylesClass);
  if (name === "style") return inOneOnly(old.split(/;\s*/), now.split(/;\s*/)).every((declaration) => ownProperties.test(declaration));
  return name.startsWith("data-") || name === "aria-activedescendant" || name === "tabindex";
}

/** @type {(changes: Changes, el: Element, name: string, old: string) => void} */
function noteAttribute(changes, el, name, old) {
  if (name === "class") noteClasses(el);
  if (name === "id" || name === "for") changes.ids.add(old);
  changes.relabelled ||= name === "id" || name === "for" || name === "type";
  if (!changes.renewed.has(el) && !staysOutside(el, name, old)) changes.renewed.add(el);
}

/** @type {(changes: Changes, record: MutationRecord) => void} */
function noteChildren(changes, { target, previousSibling, nextSibling, addedNodes, removedNodes }) {
  changes.children.delete(target);
  touch(previousSibling);
  touch(nextSibling);
  for (const node of removedNodes) {
    touch(node);
    if (node instanceof Element) noteIds(changes, node);
    changes.relabelled ||= node instanceof Element;
  }
  for (const node of addedNodes) {
    if (!(node instanceof Element)) continue;
    renew(node);
    changes.relabelled = true;
  }
}

/** @type {(records: MutationRecord[]) => void} */
export function followMutations(records) {
  for (const record of records) {
    if (!followed) return;
    const { target, attributeName, oldValue } = record;
    followed.mutated = true;
    touch(target instanceof ShadowRoot ? target.host : target);
    if (record.type === "childList") noteChildren(followed, record);
    if (attributeName && target instanceof Element) noteAttribute(followed, target, attributeName, oldValue ?? "");
    if (followed.touched.size + followed.renewed.size > maxPending) followed = null;
  }
}

/** @param {Event} event */
function renewTarget({ target }) {
  if (target instanceof Element) renew(target);
}

/**
 * Follows the page from now on, with the shadow roots that a walk has met and the ids that its lines depend on.
 * @type {(roots: ShadowRoot[], dependencies: {id: string, el: Element}[]) => void}
 */
export function followPage(roots, dependencies) {
  followed ??= new Changes();
  const { styles, dependants } = followed;
  for (const root of [document, ...roots]) {
    if (!styles.has(root)) styles.set(root, new Styles(root));
    root.addEventListener("slotchange", renewTarget, true);
  }
  for (const { id, el } of dependencies) dependants.set(id, (dependants.get(id) ?? new Set()).add(el));
}

export function stopFollowing() {
  followed = null;
}

/** The children of an element, from memory if it has many. @type {(el: Element) => Node[]} */
export function knownChildren(el) {
  const many = 256, known = followed?.children.get(el);
  if (known) return known;
  const children = childrenOf(el);
  if (children.length >= many && tagOf(el) !== "slot") followed?.children.set(el, children);
  return children;
}

/** Adds the changes that come with no mutation, and what follows from the renewals. @type {(changes: Changes) => void} */
function pollChanges(changes) {
  const focused = focusedElement();
  touch(changes.focused);
  touch(focused);
  changes.focused = focused;
  for (const el of changes.renewed) {
    noteClasses(el);
    Element.prototype.querySelectorAll.call(el, "[class]").forEach(noteClasses);
  }
  for (const [root, styles] of changes.styles) {
    if (root.isConnected) styles.poll(changes.mutated, renew);
    else changes.styles.delete(root);
  }
  for (const el of changes.renewed) {
    touch(el);
    noteIds(changes, el);
  }
}

/** Touches what holds the touched nodes, and what depends on any of those. @type {(changes: Changes, textOfRow: (row: Element) => string) => void} */
function spread(changes, textOfRow) {
  const { touched, ids, dependants } = changes;
  const touchDependants = () => {
    for (const id of ids) {
      dependants.get(id)?.forEach(touch);
      dependants.delete(id); // the walk finds again those that remain
    }
    ids.clear();
  };
  touchDependants();
  // A set's iterator also visits what is added on the way.
  for (const node of touched) {
    touch(parentOf(node));
    if (!(node instanceof Element)) continue;
    touch(sinkOf(node) ?? null);
    noteOwnIds(changes, node);
    touchDependants();
    if (tagOf(node) === "label") renew(node);
    if (rowTexts.has(node) && rowTexts.get(node) !== textOfRow(node)) {
      rowTexts.set(node, textOfRow(node));
      renew(node);
    }
  }
}

/**
 * Returns what has changed since the last look, or null if anything may have.
 * @type {(textOfRow: (row: Element) => string) => {touched: Set<Node>, renewed: Set<Element>, relabelled: boolean} | null}
 */
export function takeChanges(textOfRow) {
  const changes = followed;
  if (changes?.designMode !== document.designMode) return null;
  pollChanges(changes);
  spread(changes, textOfRow);
  const { touched, renewed, relabelled } = changes;
  for (const el of renewed) changes.children.delete(el);
  Object.assign(changes, { touched: new Set(), renewed: new Set(), mutated: false, relabelled: false });
  return { touched, renewed, relabelled };
}
