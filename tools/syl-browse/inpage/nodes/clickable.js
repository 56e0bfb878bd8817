// Which elements are there to be clicked, though no role says so.
//
// The page's listeners cannot be seen from this world, and frameworks hang them all on the root anyway. So this goes
// by what a person goes by: the cursor, and what a thing looks like.
import { attr, childrenOf, is, isBare, isRendered, nearest, parentOf, styleOf, tagOf } from "./dom.js";
import { isTucked } from "./editors.js";
import { isIcon, isIconSized, nameFromMarkup, namesAnAction, wordsBeside } from "./icons.js";
import { controlRoles, isHiddenToggle, roleOf } from "./roles.js";

/** Attributes by which a handler further up knows what was clicked. */
const handlerAttributes = ["onclick", "onmousedown", "onpointerdown", "data-action", "data-command", "data-toggle", "data-bs-toggle", "data-dismiss", "data-bs-dismiss", "jsaction", "ng-click", "hx-post", "hx-delete"];
const maxBarIcons = 30;
const handCursors = new Set(["grab", "move", "crosshair"]);
/** Controls that may have smaller ones inside, as a tab has its cross. */
const hostRoles = new Set(["tab", "treeitem", "option"]);

/** The selectors of each style sheet that give the pointer only under the pointer. @type {WeakMap<CSSStyleSheet, {rules: number, selectors: string[]}>} */
const hoverRules = new WeakMap();
/** Those of all sheets, by the class, id or tag that they end in. It lasts for one task. @type {Map<string, string[]> | null} */
let hoverIndex = null;

/** @type {(rules: CSSRuleList) => string[]} */
function hoverSelectorsIn(rules) {
  return [...rules].flatMap((rule) => {
    if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? hoverSelectorsIn(rule.cssRules) : [];
    if (rule.style.cursor !== "pointer") return [];
    const hovered = rule.selectorText.split(/,(?![^(]*\))/).filter((selector) => selector.includes(":hover"));
    return hovered.map((selector) => selector.replaceAll(":hover", "").trim()).filter((selector) => CSS.supports(`selector(${selector})`));
  });
}

/** @type {(sheet: CSSStyleSheet) => string[]} */
function hoverSelectorsOf(sheet) {
  try {
    const rules = sheet.cssRules;
    if (hoverRules.get(sheet)?.rules !== rules.length) hoverRules.set(sheet, { rules: rules.length, selectors: hoverSelectorsIn(rules) });
  } catch {
    // A sheet of another origin cannot be read.
  }
  return hoverRules.get(sheet)?.selectors ?? [];
}

function indexHoverRules() {
  /** @type {Map<string, string[]>} */
  const index = new Map();
  for (const selector of [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(hoverSelectorsOf)) {
    const subject = selector.replace(/\(.*\)|\[.*?\]/g, "").split(/[ >+~]/).at(-1) ?? "";
    const key = /[.#]((?:[\w-]|\\.)+)/.exec(subject)?.[1].replaceAll("\\", "") ?? /^[\w-]+/.exec(subject)?.[0];
    if (key) index.set(key, [...(index.get(key) ?? []), selector]);
  }
  queueMicrotask(() => (hoverIndex = null));
  return index;
}

/** @type {(el: Element, tag: string, bare: boolean) => boolean} */
function pointsOnHover(el, tag, bare) {
  const index = (hoverIndex ??= indexHoverRules());
  if (!index.size) return false;
  const matchesAny = (/** @type {string | null} */ key) => (key && index.get(key)?.some((selector) => is(el, selector))) || false;
  return matchesAny(tag) || (!bare && (matchesAny(attr(el, "id")) || (attr(el, "class")?.split(" ").some(matchesAny) ?? false)));
}

/** Whether all that an element holds is one control, whose line says it all. @type {(el: Element) => boolean} */
function onlyWrapsControl(el) {
  const children = childrenOf(el);
  if (children.length > 8 || children.some((child) => child instanceof Text && child.data.trim())) return false;
  const shown = children.filter((child) => child instanceof Element).filter((child) => styleOf(child).display !== "none");
  return shown.length === 1 && attr(shown[0], "aria-hidden") !== "true" && styleOf(shown[0]).visibility === "visible" && (controlRoles.has(roleOf(shown[0])) || onlyWrapsControl(shown[0]));
}

/** The one character that is all an element holds, or "". @type {(el: Element) => string} */
function signOf(el) {
  const only = el.firstChild, text = only instanceof Text && !only.nextSibling ? only.data.trim() : "";
  return text.length === 1 ? text : "";
}

/** A cross at the end of something, or one of a plus and minus that stand together. In code or a sum they are text. @type {(el: Element) => boolean} */
function isSignButton(el) {
  const sign = signOf(el);
  if (!sign || !"+-−–×✕✖✗".includes(sign) || el.closest("pre,code,kbd,math") || is(el, "td,th")) return false;
  if ("×✕✖✗".includes(sign)) return !wordsBeside(el, "nextSibling") || !wordsBeside(el, "previousSibling");
  const siblings = el.parentElement?.children ?? [], partners = sign === "+" ? ["-", "−", "–"] : ["+"];
  return siblings.length <= 5 && [...siblings].some((other) => partners.includes(signOf(other)));
}

/** Whether an icon only illustrates the words after it, or is one of a rating's stars. @type {(el: Element) => boolean} */
function illustrates(el) {
  const isStar = (/** @type {Element | null} */ icon) => icon !== null && isIcon(icon) && /\bstar\b/.test(nameFromMarkup(icon));
  return wordsBeside(el, "nextSibling") !== "" || (isStar(el) && (isStar(el.nextElementSibling) || isStar(el.previousElementSibling)));
}

/** Those that isClickable has last found to be. @type {WeakSet<Element>} */
const clickables = new WeakSet();

/** Whether an element is clickable as a whole, but is only a bar of icons. @type {(el: Element) => boolean} */
const isIconBar = (el) => clickables.has(el) && el.childElementCount > 1 && el.childElementCount <= maxBarIcons && !el.textContent?.trim();

/** Whether an icon is the picture of something around it that is clickable. @type {(el: Element) => boolean} */
function isPictureOfHost(el) {
  const host = nearest(parentOf(el), (up) => clickables.has(up) || controlRoles.has(roleOf(up)));
  return host !== null && (isIcon(host) || (!clickables.has(host) && !hostRoles.has(roleOf(host))));
}

/** Looks at attributes before it measures, as most elements are none. @type {(el: Element, tag: string, cursor: string, inside: boolean) => boolean} */
function isIconButton(el, tag, cursor, inside) {
  const held = handCursors.has(cursor), handled = held || hasHandlerMark(el) || (inside && isIconBar(el.parentElement ?? el));
  const parent = handled || namesAnAction(el, tag) ? parentOf(el) : null;
  if (!parent || (held && styleOf(parent).cursor === cursor) || !isIcon(el)) return false;
  // The shapes of a drawing are parts of one picture, unless the cursor tells them apart.
  if (parent instanceof SVGElement) return held && !inside;
  return !(inside && isPictureOfHost(el)) && (handled || !illustrates(el));
}

/** @type {(el: Element) => boolean} */
const hasHandlerMark = (el) => handlerAttributes.some((name) => attr(el, name) !== null) || Number(attr(el, "tabindex") ?? -1) >= 0;

/** @type {(el: Element, tag: string, bare: boolean, style: CSSStyleDeclaration) => boolean} */
function isClickableAlone(el, tag, bare, style) {
  if (tag === "body" || tag === "html") return false;
  if (tag === "label" && el instanceof HTMLLabelElement && el.control) return !isRendered(el.control) && !isHiddenToggle(el.control);
  if (!bare && attr(el, "draggable") === "true") return true;
  if (!bare && attr(el, "onclick") !== null) return !(onlyWrapsControl(el) && isIconSized(el));
  const { cursor } = style;
  if (cursor === "pointer" || pointsOnHover(el, tag, bare)) return !onlyWrapsControl(el);
  return !bare && (isIconButton(el, tag, cursor, false) || isSignButton(el));
}

/** Whether an element is only the picture or the caption of a checkbox or radio button that has a line of its own. @type {(el: Element) => boolean} */
function drawsToggle(el) {
  const toggle = parentOf(el)?.closest("label")?.control ?? (isIconSized(el) ? el.previousElementSibling : null);
  return toggle instanceof HTMLInputElement && /^(checkbox|radio)$/.test(toggle.type) && isTucked(toggle) && !isHiddenToggle(toggle) && !hasHandlerMark(el);
}

/**
 * Whether an element without a control's role is made to be clicked. Inside a control, or something else that is
 * clickable, only an icon with a job of its own is. Ask about an element before those inside it.
 * @type {(el: Element, tag: string, bare: boolean, style: CSSStyleDeclaration, inside?: boolean) => boolean}
 */
export function isClickable(el, tag, bare, style, inside = false) {
  const clickable = (inside ? !bare && isIconButton(el, tag, "", true) : isClickableAlone(el, tag, bare, style)) && !drawsToggle(el);
  if (clickable) clickables.add(el);
  else if (!bare) clickables.delete(el);
  return clickable;
}

/** isClickable for an element on its own. @type {(el: Element) => boolean} */
export const looksClickable = (el) => clickables.has(el) || isClickableAlone(el, tagOf(el), isBare(el), styleOf(el));
