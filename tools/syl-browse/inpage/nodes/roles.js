// Roles and states, after HTML-AAM and as Chromium applies it.
import { attr, boxOf, is, isBare, isRendered, nearest, parentOf, styleOf, tagOf } from "./dom.js";
import { isDropdown } from "../fields/dropdowns.js";
import { editContextOf } from "./editors.js";
import { isGuessed, labelsOf } from "./names.js";
import { ariaScale } from "../fields/sliders.js";

/** @type {(list: string) => Set<string>} */
const words = (list) => new Set(list.split(" "));

export const controlRoles = words(
  "button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton tab " +
    "menuitem menuitemcheckbox menuitemradio treeitem",
);
export const namedByContent = words("button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem heading tooltip");
export const cellRoles = words("cell gridcell columnheader rowheader");
/** Roles that get a line of their own, though they are not controls. */
export const structureRoles = words(
  "heading image canvas iframe video audio dialog alertdialog alert status log tooltip progressbar meter banner navigation main " +
    "complementary contentinfo search form region article group radiogroup toolbar menu menubar tablist tabpanel tree treegrid grid " +
    "table row list listitem application",
);
const otherRoles = words("none generic paragraph separator rowgroup figure note document code term definition blockquote caption");

const rolesOfTags = new Map(Object.entries({
  button: "button", textarea: "textbox", option: "option", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading",
  h6: "heading", nav: "navigation", main: "main", aside: "complementary", search: "search", form: "form", article: "article",
  dialog: "dialog", fieldset: "group", details: "group", optgroup: "group", table: "table", tr: "row", td: "cell", th: "columnheader",
  ul: "list", ol: "list", menu: "list", li: "listitem", output: "status", progress: "progressbar", meter: "meter", canvas: "canvas",
  iframe: "iframe", frame: "iframe", video: "video", audio: "audio",
}));
const rolesOfInputs = new Map(Object.entries({
  button: "button", submit: "button", reset: "button", image: "button", file: "button", checkbox: "checkbox", radio: "radio",
  range: "slider", number: "spinbutton", search: "searchbox",
}));

/** Whether el is the root of an editor. @type {(el: Element) => boolean} */
export function isEditor(el) {
  if (!isBare(el) && editContextOf(el)) return true;
  if ((attr(el, "contenteditable") === null && tagOf(el) !== "body") || !(el instanceof HTMLElement) || el.isContentEditable !== true) return false;
  return !el.parentElement?.isContentEditable;
}

/** Whether an element is a checkbox or radio button that the page has hidden, to draw its own. @type {(el: Element | null) => el is HTMLInputElement} */
export function isHiddenToggle(el) {
  if (!(el instanceof HTMLInputElement) || (el.type !== "checkbox" && el.type !== "radio")) return false;
  return !isRendered(el) || attr(el, "aria-hidden") === "true";
}

/** The hidden input for which an element is drawn: as its first label that shows, or without one as its clickable box. @type {(el: Element) => HTMLInputElement | null} */
export function hiddenToggleOf(el) {
  const input = el instanceof HTMLLabelElement ? el.control : isBare(el) ? null : el.firstElementChild;
  if (!isHiddenToggle(input)) return null;
  const label = [...labelsOf(input)].find((other) => isRendered(other));
  return (label ? label === el : styleOf(el).cursor === "pointer" || attr(el, "onclick") !== null) ? input : null;
}

/** @type {(el: Element, tag: string) => string} */
function nativeRole(el, tag) {
  if (isEditor(el)) return "textbox";
  if (el instanceof HTMLInputElement) return el.list && el.type !== "range" ? "combobox" : (rolesOfInputs.get(el.type) ?? "textbox");
  if (el instanceof HTMLSelectElement && isDropdown(el)) return ""; // the one drawn in its place has the line
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  switch (tag) {
    case "label":
    case "div":
    case "span": {
      const toggle = hiddenToggleOf(el);
      return toggle ? roleOf(toggle) : "";
    }
    case "a":
      return attr(el, "href") !== null || attr(el, "xlink:href") !== null || attr(el, "onclick") !== null ? "link" : "";
    case "summary":
      return el.parentElement instanceof HTMLDetailsElement ? "button" : "";
    case "img":
      return attr(el, "alt") === "" ? "" : "image";
    case "svg":
      return attr(el, "aria-label") || el.querySelector(":scope > title") ? "image" : "";
    case "section":
      return attr(el, "aria-label") || attr(el, "aria-labelledby") ? "region" : "";
    case "header":
    case "footer":
      if (nearest(parentOf(el), (up) => is(up, "article,aside,main,nav,section"))) return "";
      return tag === "header" ? "banner" : "contentinfo";
  }
  return rolesOfTags.get(tag) ?? "";
}

/** The role, or "" for an element that has none worth saying. @type {(el: Element) => string} */
export function roleOf(el) {
  const tag = tagOf(el);
  if (tag === "iframe" || tag === "frame") return "iframe";
  for (const token of attr(el, "role")?.toLowerCase().split(/\s+/) ?? []) {
    if (token === "img") return "image";
    if (token === "none" || token === "presentation") {
      const native = nativeRole(el, tag);
      return controlRoles.has(native) ? native : "";
    }
    if (/^doc-(backlink|biblioref|glossref|noteref)$/.test(token)) return "link";
    if (controlRoles.has(token) || cellRoles.has(token) || (structureRoles.has(token) && token !== "iframe")) return token;
    if (otherRoles.has(token)) return "";
  }
  return nativeRole(el, tag);
}

const disabledSelector = ":disabled,[aria-disabled=true],[aria-disabled=true] *";

/** @type {(el: Element) => boolean} */
export const isDisabled = (el) => is(el, disabledSelector) || (hiddenToggleOf(el)?.disabled ?? false);

/** @type {(el: Element) => boolean} */
export const isReadOnly = (el) => is(el, "input[readonly],textarea[readonly],[aria-readonly=true]");

/** The elements whose aria-checked has been seen to change. On such an input, a page may cancel the click and keep the state only there. @type {WeakSet<Node>} */
export const keepsAriaChecked = new WeakSet();

/** "true", "false", "mixed", or null for what cannot be checked. @type {(el: Element) => string | null} */
export function checkedOf(el) {
  if (el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio") && !(keepsAriaChecked.has(el) && attr(el, "aria-checked"))) return el.indeterminate ? "mixed" : String(el.checked);
  const toggle = hiddenToggleOf(el);
  return attr(el, "aria-checked") ?? attr(el, "aria-pressed") ?? (toggle && checkedOf(toggle));
}

const plainTypes = words("text search number range checkbox radio button submit reset image");

/** The words that follow an element's ref. Ask for its name first. @type {(el: Element, role: string) => string} */
export function statesOf(el, role) {
  const states = declaredStates(el, role);
  if (!isGuessed(el)) return states;
  // Often only its class says that an icon is switched on.
  const active = checkedOf(el) === null && /(^|\s)(is-)?(on|active|selected|checked)(\s|$)/.test(attr(el, "class") ?? "");
  return `${states}${active ? " active" : ""} guessed`.trim();
}

/** The ends of the scale of a slider that the page draws itself, if it gives them. @type {(el: Element) => string[]} */
function rangeOf(el) {
  const { min, max } = ariaScale(el);
  return min === undefined || max === undefined || el instanceof HTMLInputElement ? [] : [`range=${min}..${max}`];
}

/** @type {(el: Element, role: string) => string} */
function declaredStates(el, role) {
  if (role === "heading") return `level=${Number(attr(el, "aria-level")) || Number(tagOf(el)[1]) || 2}`;
  if (role === "canvas") return `size=${Math.round(boxOf(el).width)}x${Math.round(boxOf(el).height)}`;
  if (isBare(el) && !controlRoles.has(role)) return "";
  const states = [];
  if (el instanceof HTMLInputElement && !plainTypes.has(el.type)) states.push(`type=${el.type}`);
  if (role === "slider") states.push(...rangeOf(el));
  const checked = checkedOf(el);
  if (checked === "true") states.push(attr(el, "aria-pressed") ? "pressed" : "checked");
  if (checked === "mixed") states.push("mixed");
  const parent = tagOf(el) === "summary" ? el.parentElement : null;
  const expanded = parent instanceof HTMLDetailsElement ? String(parent.open) : attr(el, "aria-expanded");
  if (expanded === "true" || expanded === "false") states.push(expanded === "true" ? "expanded" : "collapsed");
  if (checked !== null && hiddenToggleOf(el)?.disabled && !is(el, disabledSelector)) states.push("disabled");
  if (!is(el, anyFlag)) return states.join(" ");
  for (const [state, selector] of flags) {
    if (is(el, selector)) states.push(state);
  }
  return states.join(" ");
}

const flags = Object.entries({
  disabled: disabledSelector,
  selected: "option:checked,[aria-selected=true]",
  current: "[aria-current]:not([aria-current=false])",
  readonly: "input[readonly],textarea[readonly],[aria-readonly=true]",
  required: ":required,[aria-required=true]",
  invalid: ":user-invalid,[aria-invalid=true]",
  modal: ":modal,[aria-modal=true]",
  busy: "[aria-busy=true]",
});
const anyFlag = flags.map(([, selector]) => selector).join(",");
