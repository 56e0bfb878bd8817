// Icons: small pictures without words, and the names that a page's markup suggests for them.
import { attr, boxOf, childrenOf, is, opaque, parentOf, squeeze, styleOf, tagOf } from "./dom.js";

/** An icon's size in pixels, how deep its picture may be wrapped, and the longest guess. */
const minIconSize = 6, maxIconSize = 56, maxIconDepth = 3, maxGuess = 40;
/** An element with more classes than this is styled by them, and not named. */
const maxNamingClasses = 4;
const maxClassLists = 5000;

/** What icons that do something are called. */
const actionWord = new RegExp(`\\b(${
  "delete|remove|destroy|trash|close|dismiss|clear|cancel|edit|pencil|rename|star|favou?rite|bookmark|pin|add|plus|minus|copy|download|upload|share|refresh|reload|" +
  "more|ellipsis|kebab|menu|settings|gear|cog|play|pause|expand|collapse|toggle|handle|thumb|knob|grip|undo|redo|save|send|next|prev|previous"
})\\b`);
/** Words that say how something is drawn or what state it is in, and not what it is. */
const idleWords = new Set((
  "icon icons ico btn button buttons link img image svg glyph glyphicon codicon material symbols mdi fas far fab lucide feather octicon tabler anticon mui css " +
  "solid regular light dark outline outlined filled fill round rounded small medium large mini tiny primary secondary default danger ghost flat " +
  "root base wrap wrapper container inner item component control toolbar action clickable pointer cursor styles module sprite " +
  "flex inline block absolute relative full text center items hidden visible active inactive selected checked disabled enabled focus focused hover hovered off state corner all red green blue gray grey white black"
).split(" "));
const iconClass = /^(fa|bi|mdi|ti|ri|pi|bx|la|ph|ion|icon|glyphicon|codicon|lucide|feather|octicon|anticon)-|[-_]icon([-_]|$)|[a-z]Icon$/;
const tooltipAttributes = ["title", "aria-label", "alt", "data-tooltip", "data-tooltip-content", "data-tip", "data-title", "data-original-title", "data-bs-title", "data-bs-original-title", "data-label"];
const codeAttributes = ["data-action", "data-command", "data-cmd", "data-icon", "data-lucide", "data-feather", "icon", "data-testid", "data-name", "name"];

/** Text without the glyphs of icon fonts, which are private characters. @type {(text: string) => string} */
export const withoutGlyphs = (text) => text.replace(/\p{Co}/gu, "");

/** @type {(node: Node) => boolean} */
const isWords = (node) => node instanceof Text && withoutGlyphs(node.data).trim() !== "";

/** An element and those nested in it, down to its picture, or null if it has words or several parts. @type {(el: Element) => Element[] | null} */
function layersOf(el) {
  const layers = [el];
  for (let layer = el; layers.length <= maxIconDepth; layers.push(layer)) {
    if (tagOf(layer) === "svg") return layers;
    const children = childrenOf(layer);
    if (children.length > 5 || children.some(isWords)) return null;
    const inner = children.filter((child) => child instanceof Element).filter((child) => !opaque.has(tagOf(child)));
    if (inner.length !== 1) return inner.length ? null : layers;
    layer = inner[0];
  }
  return null;
}

/** @type {(el: Element) => boolean} */
export function isIconSized(el) {
  const { width, height } = boxOf(el);
  return Math.max(width, height) <= maxIconSize;
}

/** Whether an element is one small picture, and nothing else. @type {(el: Element) => boolean} */
export function isIcon(el) {
  const layers = layersOf(el);
  if (!layers || layers.some((layer) => is(layer, "a[href],button,input,select,textarea,td,th"))) return false;
  const { width, height } = boxOf(el);
  return Math.min(width, height) >= minIconSize && Math.max(width, height) <= maxIconSize;
}

/** The words of a name in code that tell something: "btn-deleteRow_x7f" has "delete row". @type {(code: string | null | undefined) => string} */
function wordsOf(code) {
  const parts = (code ?? "").split(/[^A-Za-z\d]+/).filter((part) => !/\d/.test(part)).flatMap((part) => part.split(/(?<=[a-z])(?=[A-Z])/));
  return parts.map((part) => part.toLowerCase()).filter((word) => (word.length > 2 || word === "up" || word === "x") && !idleWords.has(word)).slice(-2).join(" ");
}

/** @type {(el: Element) => string[]} */
const classesOf = (el) => (attr(el, "class") ?? "").split(/\s+/).filter((name) => name && !/[:[]/.test(name));

/** The name of a picture's file, or of its symbol in a sprite. @type {(url: string | null | undefined) => string} */
function wordsOfAddress(url) {
  if (!url || /^(data|blob):/.test(url)) return "";
  const [path, symbol] = url.split("#");
  return wordsOf(symbol ?? path.replace(/\?.*/, "").replace(/.*\//, "").replace(/\.\w+$/, ""));
}

/** @type {(el: Element) => string} */
function wordsOfPicture(el) {
  if (tagOf(el) === "img" || tagOf(el) === "use") return wordsOfAddress(attr(el, "src") ?? attr(el, "href") ?? attr(el, "xlink:href"));
  const { backgroundImage, maskImage } = styleOf(el);
  return wordsOfAddress(/url\("(.*?)"\)/.exec(backgroundImage + maskImage)?.[1]);
}

/** An element's class at its most specific, which a wrapper's class may spell out further. @type {(el: Element) => string} */
function wordsOfAnyClass(el) {
  const own = classesOf(el), parent = parentOf(el);
  if (own.length > maxNamingClasses) return "";
  const first = own.find(wordsOf);
  return wordsOf(first && ((parent && classesOf(parent).find((name) => name.startsWith(`${first}-`))) || first));
}

/** @type {(el: Element) => string | undefined} */
const tooltipOf = (el) => tooltipAttributes.map((name) => squeeze(attr(el, name) ?? "")).find(Boolean);

/** The words of an element that is hidden from screen readers. @type {(el: Element) => string} */
const hiddenWordsOf = (el) => squeeze(withoutGlyphs(childrenOf(el).filter(isWords).map((node) => node.textContent).join(" "))).replaceAll("_", " ");

/** Where a name may be, the most telling first. @type {((el: Element) => string | undefined)[]} */
const clues = [
  tooltipOf,
  hiddenWordsOf,
  (el) => codeAttributes.map((name) => wordsOf(attr(el, name))).find(Boolean),
  (el) => classesOf(el).map(wordsOf).find((words) => actionWord.test(words)),
  (el) => classesOf(el).filter((name) => iconClass.test(name)).map(wordsOf).find(Boolean),
  wordsOfPicture,
  (el) => (actionWord.test(wordsOf(attr(el, "id"))) ? wordsOf(attr(el, "id")) : ""),
  wordsOfAnyClass,
  (el) => wordsOf(attr(el, "id")),
];

/** An element and the first few inside it. @type {(el: Element) => Element[]} */
function partsOf(el) {
  const parts = [el];
  for (let i = 0; i < parts.length && parts.length < 8; i++) {
    parts.push(...childrenOf(parts[i]).slice(0, 6).filter((child) => child instanceof Element).filter((child) => !is(child, "style,script,defs,path")));
  }
  return parts;
}

/** The name that an icon's own markup suggests, or "". @type {(el: Element) => string} */
export function nameFromMarkup(el) {
  const parts = partsOf(el), parent = parentOf(el);
  const around = parent && layersOf(parent) && tooltipOf(parent);
  // A page's own words are not cut here: part of a password would get past the driver's mask.
  if (around) return around;
  for (const clue of clues) {
    for (const part of parts) {
      const name = clue(part);
      if (name) return clue === tooltipOf || clue === hiddenWordsOf ? name : name.slice(0, maxGuess);
    }
  }
  return "";
}

/** Pages repeat a few lists of classes many times. @type {Map<string, boolean>} */
const actionClasses = new Map();

/** Whether an element's own attributes call it by something that one does. This is asked of most elements. @type {(el: Element, tag: string) => boolean} */
export function namesAnAction(el, tag) {
  const classes = attr(el, "class") ?? "";
  if (actionClasses.size > maxClassLists) actionClasses.clear();
  if (!actionClasses.has(classes)) actionClasses.set(classes, classesOf(el).some((name) => actionWord.test(wordsOf(name))));
  if (actionClasses.get(classes)) return true;
  const picture = tag === "svg" && el.firstElementChild?.localName === "use" ? el.firstElementChild : el;
  const name = attr(el, "title") ?? attr(el, "data-icon") ?? attr(el, "data-testid") ?? (tag === "img" || picture !== el ? wordsOfPicture(picture) : attr(el, "id"));
  return Boolean(name) && actionWord.test(String(name).replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase());
}

/** The words next to a node among its siblings, on one side. @type {(node: Node, side: "nextSibling" | "previousSibling") => string} */
export function wordsBeside(node, side) {
  for (let other = node[side], steps = 0; other && steps < 4; other = other[side], steps++) {
    if (other instanceof Element && (is(other, "br,button,input,select,textarea") || other.childElementCount > 3)) break;
    const shown = other instanceof Text || (other instanceof Element && !opaque.has(tagOf(other)) && other.checkVisibility());
    const words = shown ? squeeze(withoutGlyphs(other.textContent ?? "")) : "";
    if (words) return words;
  }
  return "";
}

/** A name by the neighbouring words. It is not those words alone, which would pass for the text itself. @type {(el: Element) => string} */
export function nameFromNeighbour(el) {
  /** @type {Element | null} */
  let up = el;
  for (let depth = 0; up && depth < 2 && !is(up, "body,td,th,li,p"); depth++, up = parentOf(up)) {
    const words = wordsBeside(up, "nextSibling") || wordsBeside(up, "previousSibling");
    if (words) return words.length <= maxGuess ? `beside ${words}` : "";
  }
  return "";
}
