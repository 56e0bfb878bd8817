// Selects that a page draws itself: a combobox or button that opens a list of options, or such a list on its own.
import { allIn, attr, boxOf, childrenOf, focusedElement, is, isRendered, isScrollable, nearest, opaque, parentOf, squeeze, styleOf, tagOf, within } from "../nodes/dom.js";
import { isTucked } from "../nodes/editors.js";
import { fieldOf, idForStep } from "./fields.js";
import { nameOf } from "../nodes/names.js";
import { isDisabled, isEditor, isReadOnly, roleOf } from "../nodes/roles.js";

const openerSelector = "[role=combobox],[aria-haspopup=listbox]", optionSelector = "[role=option],[role=menuitemradio]";
/** How far up from its field a dropdown's outer box may be, and how large. */
const maxBoxDistance = 3, maxBoxElements = 5000;

/** @type {(el: Element | null) => el is HTMLSelectElement} */
const isReplacedSelect = (el) => el instanceof HTMLSelectElement && (!isRendered(el) || (el.tabIndex < 0 && isTucked(el)));

/** The hidden select element in which a dropdown keeps its value: inside it, or just before its box. @type {(opener: Element) => HTMLSelectElement | null} */
export function selectBehind(opener) {
  /** @type {Element | null} */
  let up = opener;
  for (let distance = 0; up && distance <= maxBoxDistance; distance++, up = parentOf(up)) {
    if (up instanceof HTMLFormElement || up.getElementsByTagName("*")[maxBoxElements] || (up !== opener && up.querySelectorAll(openerSelector).length > 1)) break;
    const found = [up.previousElementSibling, up === opener ? up.querySelector("select") : null].find(isReplacedSelect);
    if (found) return found;
  }
  return null;
}

/** The element that is worked for a field: for a hidden select element, the one drawn in its place. @type {(el: Element) => Element | null} */
function openerOf(el) {
  if (!(el instanceof HTMLSelectElement)) return el;
  if (!isReplacedSelect(el)) return null;
  const next = el.nextElementSibling, drawn = el.parentElement?.closest(openerSelector) ?? (next?.matches(openerSelector) ? next : next?.querySelector(openerSelector));
  return drawn && selectBehind(drawn) === el ? drawn : null;
}

/** Whether a field offers options. A text field that does may well take any text. @type {(el: Element) => boolean} */
const offersOptions = (el) => is(el, `${openerSelector},[role=listbox],input[aria-autocomplete=list],input[aria-autocomplete=both]`);

/** Whether a field's value can only be one of its options, and it is no plain select element. @type {(el: Element) => boolean} */
export function isDropdown(el) {
  if (el instanceof HTMLSelectElement) return openerOf(el) !== null;
  if (!is(el, `${openerSelector},[role=listbox]`) || is(el, "textarea") || isEditor(el)) return false;
  if (!(el instanceof HTMLInputElement)) return true;
  return isReadOnly(el) || el.type === "button" || isTucked(el) || selectBehind(el) !== null;
}

/** @type {(id: number) => boolean} */
export function takesOption(id) {
  const el = fieldOf(id);
  return el !== null && (offersOptions(el) || isDropdown(el));
}

/**
 * A choice under way. strangers are the options that showed before it, which are another list's. before is what the dropdown
 * showed then. offered has the labels of all options that were seen, and held those that needed no click.
 * @typedef {{opener: Element, strangers: Set<Element>, before: string, offered: Set<string>, held: Set<string>}} Choosing
 */

/** @type {WeakMap<Element, Choosing>} */
const choosings = new WeakMap();

/** @type {(root: Element | Document) => Element[]} */
const optionsIn = (root) => allIn(root, optionSelector).filter((option) => isRendered(option) && boxOf(option).height > 1);
/** @type {(el: Element) => Document | ShadowRoot} */
const rootOf = (el) => /** @type {Document | ShadowRoot} */ (el.getRootNode());

/** The options that show for a dropdown: those that it names or holds, or else any that have come since it was opened. @type {(choosing: Choosing) => Element[]} */
function optionsFor({ opener, strangers }) {
  const named = `${attr(opener, "aria-controls") ?? ""} ${attr(opener, "aria-owns") ?? ""}`.split(/\s+/).flatMap((id) => rootOf(opener).getElementById(id) ?? []);
  if (roleOf(opener) === "listbox" && attr(opener, "aria-expanded") === null) return optionsIn(opener);
  if (attr(opener, "aria-expanded") === "false") return [];
  const own = [...named, opener].map(optionsIn).find((options) => options.length);
  // The chosen item may be marked as an option too, outside the list.
  const listed = own?.filter((option) => nearest(option, (up) => is(up, "[role=listbox],[role=menu]")) && !option.closest("[aria-hidden=true]"));
  if (own) return listed?.length ? listed : own;
  return named.length ? [] : optionsIn(document).filter((option) => !strangers.has(option));
}

/** The texts that a closed dropdown shows. @type {(el: Element) => string[]} */
function textsShownBy(el) {
  if (el instanceof HTMLInputElement) return [el.value];
  if (opaque.has(tagOf(el)) || styleOf(el).display === "none" || styleOf(el).visibility !== "visible") return [];
  const children = childrenOf(el).filter((child) => !(child instanceof Element && is(child, `[role=listbox],[role=menu],${optionSelector},label,a[href]`)));
  const inner = children.flatMap((child) => (child instanceof Element ? textsShownBy(child) : child instanceof Text ? [child.data] : []));
  return [...inner, inner.join("")].map(squeeze);
}

/** A text field shows its choice itself, or leaves that to the box around it. @type {(opener: Element) => string[]} */
function choiceShownBy(opener) {
  let box = opener;
  for (let distance = 0, up = parentOf(box); opener instanceof HTMLInputElement && !opener.value && up && distance < 2; distance++, up = parentOf(up)) {
    if (boxOf(up).height > 4 * Math.max(boxOf(opener).height, 20)) break;
    box = up;
  }
  return textsShownBy(box);
}

/** @param {number} id */
export function beginChoice(id) {
  const el = fieldOf(id), opener = el && openerOf(el);
  if (!opener) return;
  const open = attr(opener, "aria-expanded") === "true";
  choosings.set(el, { opener, strangers: new Set(open ? [] : optionsIn(document)), before: choiceShownBy(opener).join(), offered: new Set(), held: new Set() });
}

/** @type {(id: number) => Choosing | undefined} */
function choosingOf(id) {
  const el = fieldOf(id);
  return el ? choosings.get(el) : undefined;
}

/** Whether a closed dropdown plainly has an option chosen, so that it need not be opened. @type {(id: number, label: string) => boolean} */
export function hasChoice(id, label) {
  const choosing = choosingOf(id);
  if (!choosing || roleOf(choosing.opener) === "listbox" || attr(choosing.opener, "aria-expanded") === "true") return false;
  const select = selectBehind(choosing.opener);
  const has = select ? [...select.selectedOptions].some((option) => squeeze(option.label) === label) : textsShownBy(choosing.opener).at(-1) === label;
  if (has) choosing.held.add(label);
  return has;
}

/** An option's own words, without a hint that a style adds while it is highlighted. @type {(option: Element) => string} */
const labelOfOption = (option) => squeeze(attr(option, "aria-label") ?? (option instanceof HTMLElement ? option.innerText : "")) || nameOf(option, "option");

/** Some lists mark as selected the option that is merely highlighted, so the dropdown must show it too. @type {(opener: Element, option: Element, label: string) => boolean} */
function isChosen(opener, option, label) {
  return is(option, "[aria-selected=true],[aria-checked=true]") && (roleOf(opener) === "listbox" || (choiceShownBy(opener).includes(label) && !("value" in opener && opener.value === label)));
}

/** The type dropdown of dropdown.go, or null if it is gone. @param {number} id */
export function surveyDropdown(id) {
  const choosing = choosingOf(id);
  if (!choosing?.opener.isConnected) return null;
  const { opener } = choosing, found = optionsFor(choosing), labels = found.map(labelOfOption);
  const options = found.map((option, i) => ({
    id: idForStep(option), label: labels[i], disabled: isDisabled(option), chosen: isChosen(opener, option, labels[i]),
    value: attr(option, "data-value") ?? attr(option, "value") ?? (labels.indexOf(labels[i]) === labels.lastIndexOf(labels[i]) ? labels[i] : `${labels[i]} #${i + 1}`),
  }));
  for (const { label, chosen } of options) {
    if (chosen && !choosing.offered.has(label)) choosing.held.add(label);
    choosing.offered.add(label);
  }
  const expanded = attr(opener, "aria-expanded"), focused = focusedElement();
  const searches = focused instanceof HTMLInputElement && is(focused, ":read-write") && attr(focused, "aria-readonly") !== "true" &&
    (within(focused, opener) || (expanded === "true" && is(focused, "[aria-autocomplete],[aria-controls],[type=search]")));
  return {
    opener: idForStep(opener), options, open: expanded === "true" || options.length > 0, search: searches ? idForStep(focused) : 0, query: searches ? focused.value : "",
    // Escape might close the dialog along with the list.
    escapes: (expanded === "true" || (expanded === null && options.length > 0 && roleOf(opener) !== "listbox")) && !nearest(opener, (up) => /dialog$/.test(roleOf(up))),
  };
}

/** Scrolls a list that draws only the options in view, to its top or else a page on, and says whether it moved. @type {(id: number, toTop: boolean) => boolean} */
export function scrollOptions(id, toTop) {
  const choosing = choosingOf(id), options = choosing ? optionsFor(choosing) : [];
  const list = nearest(options[0] ?? null, (up) => isScrollable(up, styleOf(up)));
  if (!list || !choosing || (list !== choosing.opener && within(choosing.opener, list))) return false;
  const drawn = options.reduce((sum, option) => sum + boxOf(option).height, 0), from = list.scrollTop;
  if (drawn < list.scrollHeight * 0.6) list.scrollTo({ top: toTop ? 0 : from + list.clientHeight, behavior: "instant" });
  return list.scrollTop !== from;
}

/** Whether a dropdown has all of some options chosen, or null if it is gone or shows its choice in other words. @type {(id: number, labels: string[]) => boolean | null} */
export function showsChoice(id, labels) {
  const choosing = choosingOf(id);
  if (!choosing?.opener.isConnected) return null;
  const { opener, before, offered, held } = choosing, hasAll = (/** @type {string[]} */ texts) => labels.every((label) => texts.includes(label));
  if (roleOf(opener) === "listbox" && attr(opener, "aria-expanded") === null) {
    const marked = optionsIn(opener).filter((option) => is(option, "[aria-selected],[aria-checked]"));
    return marked.length ? hasAll(marked.filter((option) => isChosen(opener, option, "")).map(labelOfOption)) : null;
  }
  const select = selectBehind(opener), shown = choiceShownBy(opener);
  if (select && hasAll([...select.selectedOptions].map((option) => squeeze(option.label)))) return true;
  // While it is open, the text may only be what was typed to search.
  const searching = opener instanceof HTMLInputElement && opener.value !== "" && attr(opener, "aria-expanded") === "true";
  const unchanged = shown.join() === before;
  // Words that were there all along may be a hint, or part of another option.
  if (hasAll(shown)) return select || searching || (unchanged && !hasAll([...held])) ? null : true;
  if (!unchanged && shown.some((text) => offered.has(text) && !labels.includes(text) && !held.has(text) && !labels.some((label) => label.includes(text)))) return false;
  return unchanged && shown.some(Boolean) && !labels.every((label) => shown.some((text) => text.includes(label))) ? false : null;
}
