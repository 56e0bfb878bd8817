// Ids: each names one node as it was when it was shown. A node that comes to mean something else gets
// a new id, and the old one is stale.
import { attr, childrenOf, isSecret, nearest, opaque, parentOf, squeeze, tagOf, within } from "./dom.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";
import { touch } from "../outline/touched.js";

/** Some text nodes, and the part of their joined data that is meant. @typedef {{texts: Text[], from: number, to: number}} Span */
/** @typedef {{id: number, node: Element | Text, role: string, name: string, row: Element | null, rowTexts: string[], span?: Span}} Identity */
/** @typedef {{code: string, message: string, other?: number, temporary?: boolean}} Problem */

/** @type {Problem} */
export const removed = { code: "stale", message: "was removed or replaced" };

const maxRowText = 400;
const maxItemDepth = 6;

/** @type {Map<number, Identity>} */
const byId = new Map();
/** @type {WeakMap<Node, Identity>} */
const byNode = new WeakMap();
/** The spans that start in a text node, by their length and bounds. @type {WeakMap<Text, Map<string, Identity>>} */
const spansByNode = new WeakMap();
/** What fields held before real input changed them: typing in a row does not make it another row. @type {WeakMap<Element, {before: string, now: string}>} */
const typed = new WeakMap();
let lastId = 0;
let pruneAt = 1000;

/** @type {(field: HTMLInputElement) => string} */
function untyped(field) {
  const record = typed.get(field);
  return record?.now === field.value ? record.before : field.value;
}

/** Lets the next change of a field's value pass as typing. @type {(field: EventTarget | null) => void} */
export function expectTyping(field) {
  if (field instanceof HTMLInputElement) typed.set(field, { before: untyped(field), now: field.value });
}

/** @type {(field: EventTarget | null) => void} */
export function noteTyping(field) {
  const record = field instanceof HTMLInputElement && typed.get(field);
  if (record) record.now = field.value;
}

/** @type {(el: Element) => boolean} */
const isButton = (el) => tagOf(el) === "button" || attr(el, "role") === "button";
/** @type {(el: Element) => boolean} */
export const isRow = (el) => /^(tr|li)$/.test(tagOf(el)) || /^(row|listitem|treeitem)$/.test(attr(el, "role") ?? "");

/**
 * What tells a row from its neighbours: its text and fields, without the captions of its buttons. The second text has the
 * captions that are only marked as buttons, which a row's own name can become when it is selected.
 * @type {(row: Element) => string[]}
 */
function textsOfRow(row) {
  let text = "", marked = "";
  /** @type {(el: Element, inButton: boolean) => void} */
  const add = (el, inButton) => {
    for (const child of childrenOf(el)) {
      if (text.length > maxRowText) return;
      let words = "";
      if (child instanceof Text) {
        words = child.data.trim();
      } else if (child instanceof HTMLInputElement) {
        if (/^(text|email|hidden|tel|url)$/.test(child.type) && !isSecret(child)) words = untyped(child);
      } else if (child instanceof Element && !opaque.has(tagOf(child)) && tagOf(child) !== "button" && attr(child, "contenteditable") === null) {
        add(child, inButton || isButton(child));
      }
      if (words && !inButton) text += words + " ";
      if (words && marked.length <= maxRowText) marked += words + " ";
    }
  };
  add(row, false);
  return [text, marked];
}

/** Reads each row once, for as long as the page cannot change. */
export class Rows {
  /** @type {Map<Element, string[]>} */
  #texts = new Map();

  /** @param {Element} row */
  texts(row) {
    let texts = this.#texts.get(row);
    if (!texts) this.#texts.set(row, (texts = textsOfRow(row)));
    return texts;
  }

  /** @param {Element} row */
  text(row) {
    return this.texts(row)[0];
  }

  /**
   * The row or item that a node belongs to. Where markup names none, a control that has a twin belongs
   * to the nearest element that says more than the control does.
   * @param {Element | Text} node
   * @param {boolean} twinned
   */
  of(node, twinned) {
    const row = nearest(node, (el) => isRow(el) && this.text(el) !== "");
    const own = node instanceof Element && !isButton(node) ? this.text(node) : "";
    if (row && (!twinned || this.text(row) !== own)) return row;
    let el = parentOf(node);
    for (let depth = 0; el && el !== document.body && depth < maxItemDepth; depth++, el = parentOf(el)) {
      if (this.text(el) === own || this.text(el) === "") continue;
      return twinned || /(item|card)(\s|$)/i.test(attr(el, "class") ?? "") || attr(el, "data-id") !== null ? el : row;
    }
    return row;
  }
}

/** @type {(identity: Identity, rows: Rows) => boolean} */
const inSameRow = ({ node, row, rowTexts }, rows) => !row || (rows.texts(row).some((text, i) => text === rowTexts[i]) && within(node, row));

/** @type {(node: Element | Text, role: string, name: string, rows: Rows, inRow: boolean, twinned: boolean) => number} */
export function idOf(node, role, name, rows, inRow, twinned) {
  const known = byNode.get(node);
  if (known && known.role === role && known.name === name && byId.has(known.id) && inSameRow(known, rows)) return known.id;
  const row = inRow ? rows.of(node, twinned) : null;
  const identity = { id: ++lastId, node, role, name, row, rowTexts: row ? rows.texts(row) : [] };
  byId.set(identity.id, identity);
  byNode.set(node, identity);
  return identity.id;
}

/** @type {(span: Span) => string} */
const nameOfSpan = ({ texts }) => squeeze(texts.map((text) => text.data).join(""));

/** The id of a piece of text. Input for it goes to where it is drawn. @type {(texts: Text[], from: number, to: number, rows: Rows) => number} */
export function idOfText(texts, from, to, rows) {
  const span = { texts, from, to }, [node] = texts, name = nameOfSpan(span), key = `${texts.length} ${from} ${to}`;
  const spans = spansByNode.get(node) ?? new Map(), known = spans.get(key);
  if (known?.name === name && byId.has(known.id) && !staleness(known.id, rows)) return known.id;
  const row = rows.of(node, false);
  const identity = { id: ++lastId, node, role: "text", name, row, rowTexts: row ? rows.texts(row) : [], span };
  byId.set(identity.id, identity);
  spansByNode.set(node, spans.set(key, identity));
  return identity.id;
}

/** Lets go of what has left the page, once there may be much of it. */
export function prune() {
  if (byId.size < pruneAt) return;
  for (const [id, identity] of byId) {
    if (!identity.node.isConnected || (!identity.span && byNode.get(identity.node) !== identity)) byId.delete(id);
  }
  pruneAt = 1000 + 2 * byId.size;
}

/** @type {(role: string, name: string) => string} */
export const caption = (role, name) => (name ? `${role} ${JSON.stringify(name)}` : role);

/** The element of an id, whatever has become of it. @type {(id: number) => Element | null} */
export function elementOf(id) {
  const node = nodeOf(id);
  if (!(node instanceof Text)) return node;
  const texts = byId.get(id)?.span?.texts ?? [];
  return nearest(node, (el) => texts.every((text) => within(text, el)));
}

/** @type {(id: number) => Element | Text | null} */
export function nodeOf(id) {
  const node = byId.get(id)?.node;
  return node?.isConnected ? node : null;
}

/** The text that an id stands for, or null if it stands for an element. @type {(id: number) => Span | null} */
export function spanOf(id) {
  const node = nodeOf(id);
  return node instanceof Text ? (byId.get(id)?.span ?? { texts: [node], from: 0, to: node.length }) : null;
}

/** A field, or the one of the same id or name that a page has drawn in its place. It is only read. @type {(id: number) => Element | null} */
export function successorOf(id) {
  const old = byId.get(id)?.node;
  if (!(old instanceof Element) || old.isConnected) return elementOf(id);
  const same = old.id ? ["id"] : attr(old, "name") ? ["name", "type"] : [];
  if (old instanceof HTMLInputElement && /^(checkbox|radio)$/.test(old.type) && same.length) same.push("value");
  const found = same.length ? [...document.getElementsByTagName(tagOf(old))].filter((el) => same.every((name) => attr(el, name) === attr(old, name))) : [];
  return found.length === 1 ? found[0] : null;
}

/** Whether an element is still called as an id's was. A label may gain an error or a count, but another name is another item's. @type {(id: number, el: Element) => boolean} */
export function keepsName(id, el) {
  const { node, role = "", name = "" } = byId.get(id) ?? {};
  const now = node instanceof Text ? squeeze(node.data) : nameOf(node?.isConnected ? node : el, role);
  return now.includes(name) || name.includes(now);
}

/** Why an id no longer means what it did, or null if it does. @type {(id: number, rows?: Rows) => Problem | null} */
export function staleness(id, rows = new Rows()) {
  const identity = byId.get(id), span = spanOf(id);
  if (!identity?.node.isConnected || span?.texts.some((text) => !text.isConnected)) return removed;
  const { node } = identity;
  const role = node instanceof Text ? "text" : roleOf(node) || "generic";
  const name = node instanceof Text ? nameOfSpan(span ?? { texts: [], from: 0, to: 0 }) : nameOf(node, identity.role === "region" ? "region" : role);
  const renamed = name !== identity.name || (role !== identity.role && identity.role !== "region");
  if (!renamed && inSameRow(identity, rows)) return null;
  touch(node); // so that no kept line holds on to this id
  return { code: "stale", message: renamed ? `was ${caption(identity.role, identity.name)} and is now ${caption(role, name)}` : "is in a row or item that has changed" };
}
