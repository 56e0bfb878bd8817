// Accessible names, after accname 1.2 and as Chromium applies it, and the values of fields.
import { looksClickable } from "./clickable.js";
import { attr, childrenOf, is, isRendered, isSecret, opaque, squeeze, styleOf, tagOf } from "./dom.js";
import { selectBehind } from "../fields/dropdowns.js";
import { editContextOf, isTerminal, sheetOf, surfaceOf, textInView } from "./editors.js";
import { isIconSized, nameFromMarkup, nameFromNeighbour, withoutGlyphs } from "./icons.js";
import { hiddenToggleOf, isEditor, namedByContent, roleOf } from "./roles.js";
import { mayGenerate } from "../outline/styles.js";

/** @typedef {{seen: Set<Element>, referenced: boolean, hidden: boolean}} Traversal */

const buttonTypes = new Map(Object.entries({ submit: "Submit", reset: "Reset", button: "", image: "Submit", file: "Choose File" }));
const captions = new Map(Object.entries({ fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" }));

/** What a field holds, or null for what is no field. @type {(el: Element) => string | null} */
export function valueOf(el) {
  if (el instanceof HTMLInputElement) {
    if (el.type === "file") return [...(el.files ?? [])].map((file) => file.name).join(", ");
    return buttonTypes.has(el.type) || el.type === "checkbox" || el.type === "radio" ? null : el.value;
  }
  if (el instanceof HTMLTextAreaElement || isEditor(el)) return textInside(el);
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(", ");
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return String(el.value);
  return attr(el, "aria-valuetext") ?? attr(el, "aria-valuenow");
}

/** The value of a textarea or an editor. What a terminal shows is the page's text instead. @type {(el: Element) => string} */
function textInside(el) {
  const sheet = sheetOf(el), own = el instanceof HTMLTextAreaElement ? el.value : (editContextOf(el)?.text ?? "");
  if (!sheet && el instanceof HTMLTextAreaElement) return own;
  if (sheet && isTerminal(el)) return "";
  return textInView(el) || (own.trim() ? own : "");
}

/** @type {(el: Element, pseudo: string) => string} */
function generated(el, pseudo) {
  if (!mayGenerate(el)) return "";
  const style = getComputedStyle(el, pseudo);
  const content = style.content;
  if (content === "none" || content === "normal" || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  for (const [token, quoted] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    // What follows a slash is the alternative text.
    text = token === "/" ? "" : text + (quoted ?? "");
  }
  text = text.replace(/\\([0-9a-f]{1,6}) ?|\\(.)/g, (_, hex, char) => char ?? String.fromCodePoint(parseInt(hex, 16)));
  return style.display === "inline" ? text : ` ${text} `;
}

/** @type {(text: string, parent: Element) => string} */
function transformed(text, parent) {
  switch (styleOf(parent).textTransform) {
    case "uppercase":
      return text.toUpperCase();
    case "lowercase":
      return text.toLowerCase();
    case "capitalize":
      return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
  }
  return text;
}

/** @type {(el: Element, traversal: Traversal) => string} */
function contentOf(el, traversal) {
  if (opaque.has(tagOf(el)) || el instanceof HTMLInputElement) return "";
  let text = generated(el, "::before");
  for (const child of childrenOf(el)) {
    if (child instanceof Text) text += transformed(child.data, el);
    if (!(child instanceof Element) || traversal.seen.has(child)) continue;
    if (!traversal.referenced && is(child, "[role=group],[role=menu]")) continue; // the items under an item
    const style = styleOf(child);
    if (!traversal.hidden && (style.display === "none" || style.visibility !== "visible" || attr(child, "aria-hidden") === "true")) continue;
    const part = partOf(child, traversal);
    const inline = (style.display === "inline" || style.display === "contents") && !part.apart && tagOf(child) !== "br";
    text += inline ? part.text : ` ${part.text} `;
  }
  return text + generated(el, "::after");
}

/** What an element adds to the name of another. @type {(el: Element, traversal: Traversal) => {text: string, apart: boolean}} */
function partOf(el, traversal) {
  traversal.seen.add(el);
  const value = isSecret(el) ? "" : valueOf(el);
  const given = value || givenName(el, traversal);
  if (given) return { text: given, apart: true };
  const text = contentOf(el, traversal);
  const title = text.trim() || !roleOf(el) ? null : attr(el, "title");
  return { text: title ?? text, apart: title !== null };
}

/** @type {(el: Element, traversal: Traversal) => string} */
function referencedName(el, traversal) {
  if (traversal.referenced || attr(el, "aria-labelledby") === null) return "";
  const root = /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(el));
  const parts = (attr(el, "aria-labelledby") ?? "").split(/\s+/).map((id) => {
    const label = root.getElementById(id);
    if (!label) return "";
    const hidden = !isRendered(label);
    return partOf(label, { seen: new Set(), referenced: true, hidden }).text;
  });
  return parts.join(" ").trim();
}

/** An editor's label less the part that says where the cursor is, which changes with each key. @type {(label: string) => string} */
const withoutCursor = (label) => label.split(",").filter((part) => !/\b(cursor|row|line)\b.*\d/i.test(part)).join(",");

/** The name that markup gives an element, apart from its content. @type {(el: Element, traversal: Traversal) => string} */
function givenName(el, traversal) {
  const aria = referencedName(el, traversal) || attr(el, "aria-label")?.trim();
  if (aria) return sheetOf(el) ? withoutCursor(aria) : aria;
  const tag = tagOf(el);
  let labelled = "";
  for (const label of labelsOf(el)) {
    if (!traversal.seen.has(label) && label.checkVisibility()) labelled += ` ${partOf(label, traversal).text}`;
  }
  if (labelled.trim()) return labelled.trim();
  if (el instanceof HTMLInputElement && buttonTypes.has(el.type)) {
    if (el.type === "file") return el.multiple ? "Choose Files" : "Choose File";
    return (el.type === "image" ? el.alt || el.value || el.title : attr(el, "value")) || (buttonTypes.get(el.type) ?? "");
  }
  if (el instanceof HTMLOptionElement || el instanceof HTMLOptGroupElement) return el.label;
  if (tag === "img") return attr(el, "alt") ?? "";
  if (!captions.has(tag)) return "";
  const caption = el instanceof HTMLTableElement ? el.caption : childrenOf(el).find((child) => child instanceof Element && tagOf(child) === captions.get(tag));
  if (!(caption instanceof Element)) return "";
  return tag === "svg" ? (caption.textContent ?? "") : contentOf(caption, traversal);
}

/** @type {Map<Element, HTMLLabelElement[]> | null} */
let labelIndex = null;
/** @type {Map<Element, HTMLLabelElement[]>} */
let lastLabelIndex = new Map();

/**
 * Runs work, during which the page cannot change, with the document's labels indexed: each read of
 * an element's own list would search the whole document.
 * @template T
 * @param {() => T} work
 * @param {boolean} [unchanged]  no label has come, gone or changed its control since the last call
 * @returns {T}
 */
export function withLabels(work, unchanged = false) {
  if (!unchanged) {
    lastLabelIndex = new Map();
    for (const label of document.querySelectorAll("label")) {
      if (label.control) lastLabelIndex.set(label.control, [...(lastLabelIndex.get(label.control) ?? []), label]);
    }
  }
  labelIndex = lastLabelIndex;
  try {
    return work();
  } finally {
    labelIndex = null;
  }
}

/** @type {(el: Element) => Iterable<HTMLLabelElement>} */
export function labelsOf(el) {
  if (!("labels" in el) || el instanceof HTMLFormElement) return [];
  if (labelIndex && el.getRootNode() === document) return labelIndex.get(el) ?? [];
  return /** @type {HTMLInputElement} */ (el).labels ?? [];
}

/** @type {(el: Element, role: string) => string} */
function statedName(el, role) {
  const traversal = { seen: new Set([el]), referenced: false, hidden: false };
  return (
    squeeze(withoutGlyphs(givenName(el, traversal))) ||
    (namedByContent.has(role) || role === "generic" ? squeeze(withoutGlyphs(contentOf(el, traversal))) : "") ||
    squeeze(attr(el, "title") || attr(el, "placeholder") || attr(el, "aria-placeholder") || "")
  );
}

/** The best name that the page offers for a control that it has given none. @type {(el: Element, role: string) => string} */
function guessedName(el, role) {
  if (/^(checkbox|radio|switch)$/.test(role)) return el instanceof HTMLInputElement ? nameFromNeighbour(el) : nameFromNeighbour(el) || nameFromMarkup(el);
  const isPictured = /^(button|link|tab|menuitem\w*)$/.test(role) || (role === "generic" && isIconSized(el)) || (role === "image" && looksClickable(el));
  return isPictured ? nameFromMarkup(el) || nameFromNeighbour(el) : "";
}

/** The field in whose place an element is drawn, and whose labels it takes over. @type {(el: Element, role: string) => Element | null} */
function hiddenFieldOf(el, role) {
  if (role === "combobox") return el instanceof HTMLSelectElement ? null : selectBehind(el);
  return role === "checkbox" || role === "radio" || role === "switch" ? hiddenToggleOf(el) : null;
}

/** @type {WeakSet<Element>} */
const guessed = new WeakSet();

/** Whether the name that nameOf last gave an element was a guess. @type {(el: Element) => boolean} */
export const isGuessed = (el) => guessed.has(el);

/** @type {(el: Element, role: string) => string} */
export function nameOf(el, role) {
  const hidden = hiddenFieldOf(el, role);
  const stated = (hidden && statedName(hidden, role)) || statedName(el, role);
  const guess = stated ? "" : guessedName(el, role);
  if (guess) guessed.add(el);
  else guessed.delete(el);
  return stated || guess;
}

/** The elements that take a click on behalf of another. @type {(el: Element) => Element[]} */
export function standInsOf(el) {
  const surface = surfaceOf(el);
  return surface ? [...labelsOf(el), surface] : [...labelsOf(el)];
}
