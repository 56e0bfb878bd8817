// Giving text to editors, and reading it back.
//
// An editor that keeps its own model of the text knows nothing of the browser's selection, and indents and closes
// brackets in what is typed. It is asked as a person would ask it: select all, paste, copy. Those events are made
// here, so that the person's clipboard is left alone.
import { hasFocus } from "../targets/aim.js";
import { is, parentOf, squeeze } from "../nodes/dom.js";
import { drawnText, editContextOf, isTerminal, isTucked, sheetOf } from "../nodes/editors.js";
import { painted } from "../targets/view.js";

const onMac = navigator.platform.startsWith("Mac");
const selectAllKey = { key: "a", code: "KeyA", keyCode: 65, ctrlKey: !onMac, metaKey: onMac };
const endKey = onMac ? { key: "ArrowDown", code: "ArrowDown", keyCode: 40, metaKey: true } : { key: "End", code: "End", keyCode: 35, ctrlKey: true };
const rightKey = { key: "ArrowRight", code: "ArrowRight", keyCode: 39 };
const backspaceKey = { key: "Backspace", code: "Backspace", keyCode: 8 };
const likeInput = { bubbles: true, cancelable: true, composed: true };
/** How many milliseconds an editor gets to show its input, and how many elements around a field may repeat its text. */
const redrawWait = 400, maxEchoElements = 500;

/**
 * What is known of a field since it was last given the focus. before is the text that it showed then, or that showed
 * around it. modelled says that it took the key that selects all. copied is what a copy gave while it showed shown.
 * @typedef {{before: string, scope?: Element, modelled?: boolean, copy?: {shown: string, copied: string}}} Edit
 */

/** @type {WeakMap<Element, Edit>} */
const edits = new WeakMap();

/** Offers a key to the page's scripts, and says whether one took it. @type {(el: Element, key: KeyboardEventInit) => boolean} */
function offerKey(el, key) {
  const taken = !el.dispatchEvent(new KeyboardEvent("keydown", { ...key, ...likeInput }));
  el.dispatchEvent(new KeyboardEvent("keyup", { ...key, ...likeInput }));
  return taken;
}

/** Notes what an editor shows, and asks it to select "all" or its "end". Says whether it saw to that. @type {(el: Element, selection: string) => boolean} */
export function beginEdit(el, selection) {
  /** @type {Edit} */
  const edit = { before: drawnText(el) };
  edits.set(el, edit);
  // Any key would go to the program behind a terminal.
  if (!selection || (sheetOf(el) && isTerminal(el))) return true;
  if (el.parentElement?.isContentEditable) return false; // only this part of a text is meant
  // In an empty block of a document, the key would select all the other blocks.
  if (!edit.before && is(el, "p,h1,h2,h3,h4,h5,h6,li,figcaption")) return false;
  const taken = offerKey(el, selection === "all" ? selectAllKey : endKey), context = editContextOf(el);
  edit.modelled = taken && selection === "all";
  if (!taken) context?.updateSelection(selection === "all" ? 0 : context.text.length, context.text.length);
  return taken || context !== null;
}

/** Plain text loses its empty lines in an editor of paragraphs. @type {(text: string) => string} */
function asParagraphs(text) {
  return text.split("\n").map((line) => `<p style="white-space:pre-wrap">${line.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</p>`).join("");
}

/** @type {(el: Element) => boolean} */
const hasParagraphs = (el) => el.querySelector("p,h1,h2,h3,li") !== null;

/** Resolves once an editor shows something new, or soon. A terminal's echo may come from a server. @type {(el: Element) => Promise<void>} */
export async function redrawn(el) {
  const giveUp = performance.now() + redrawWait;
  do await painted();
  while (drawnText(el) === edits.get(el)?.before && performance.now() < giveUp);
}

/** Pastes into an editor that has its own model, and says whether that took the paste. @type {(el: Element, text: string) => Promise<boolean>} */
export async function pasteInto(el, text) {
  const edit = edits.get(el);
  if (!edit?.modelled) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (hasParagraphs(el)) clipboardData.setData("text/html", asParagraphs(withLineFeeds(text)));
  if (el.dispatchEvent(new ClipboardEvent("paste", { clipboardData, ...likeInput }))) return false;
  // Some apply a paste later, and drop it if the selection moves meanwhile.
  if (edit.before !== text) await redrawn(el);
  // Some take a single character for a typed one, and close its bracket.
  const closed = text.length === 1 && drawnText(el).length === 2 && hasFocus(el);
  if (closed && offerKey(el, selectAllKey) && (await pasteInto(el, `${text}x`))) offerKey(el, backspaceKey);
  return true;
}

/** All of an editor's text as it would copy it, or "" if it does not say. The cursor is left at the end. @type {(el: Element) => string} */
function copyAll(el) {
  if (!hasFocus(el) || !offerKey(el, selectAllKey)) return "";
  const clipboardData = new DataTransfer();
  const leftToBrowser = el.dispatchEvent(new ClipboardEvent("copy", { clipboardData, ...likeInput }));
  const selected = leftToBrowser && el instanceof HTMLTextAreaElement ? el.value.slice(el.selectionStart, el.selectionEnd) : "";
  if (!offerKey(el, rightKey) && getSelection()?.rangeCount) getSelection()?.collapseToEnd();
  return clipboardData.getData("text/plain") || selected;
}

/** @type {(text: string) => string} */
export const withLineFeeds = (text) => text.replace(/\r\n?/g, "\n");
/** @type {(text: string) => string} */
const unspaced = (text) => text.replace(/\s+/g, "");
/** @type {(text: string) => string} */
const wordsByLine = (text) => text.split("\n").map(squeeze).filter(Boolean).join("\n");
/** Whether a text has another more often than it did, however its lines wrap. @type {(before: string, now: string, added: string) => boolean} */
const gained = (before, now, added) => unspaced(added) !== "" && unspaced(now).split(unspaced(added)).length > unspaced(before).split(unspaced(added)).length;

/** Whether an editor holds just this text, or null if nothing tells. @type {(el: Element, text: string) => boolean | null} */
export function editorHolds(el, text) {
  const edit = edits.get(el), shown = drawnText(el), wanted = withLineFeeds(text);
  const editable = !sheetOf(el) && !editContextOf(el);
  if (shown === wanted && (shown || editable || edit?.before)) return true;
  // The browser makes paragraphs and hard spaces of its own, and pads empty lines.
  if (editable && (!edit?.modelled || hasParagraphs(el))) return wordsByLine(shown) === wordsByLine(wanted);
  if (edit?.modelled) {
    if (edit.copy?.shown !== shown && hasFocus(el)) edit.copy = { copied: withLineFeeds(copyAll(el)), shown };
    // An empty editor copies nothing, or its one line.
    return edit.copy?.shown === shown && edit.copy.copied.trim() ? edit.copy.copied === wanted : null;
  }
  const own = el instanceof HTMLTextAreaElement ? el.value : editContextOf(el)?.text;
  if (own === wanted) return shown && unspaced(wanted).includes(unspaced(shown)) ? true : null;
  return own ? false : null;
}

/** Whether an editor shows what was typed. An editor may make something else of keys, and a terminal need not echo them. @type {(el: Element, text: string) => boolean | null} */
export function editorGained(el, text) {
  const before = edits.get(el)?.before ?? "", shown = drawnText(el);
  if (gained(before, shown, text)) return true;
  const ignored = shown === before && !unspaced(shown).includes(unspaced(text));
  return ignored && !sheetOf(el) && !editContextOf(el) ? false : null;
}

/** Notes the text around an empty field, which may only catch keys for the page to show elsewhere. @type {(el: Element) => void} */
export function watchEcho(el) {
  let scope = el;
  for (let up = parentOf(el); up && up !== document.documentElement && !Element.prototype.getElementsByTagName.call(up, "*")[maxEchoElements]; up = parentOf(up)) scope = up;
  edits.set(el, { before: scope.textContent ?? "", scope });
}

/**
 * Whether the page took a text that it has emptied its field of. It did if the text is all that is new around
 * the field. If the text shows among other news, that may as well be a complaint about it.
 * @type {(el: Element, text: string, partly: boolean) => boolean | null}
 */
export function echoed(el, text, partly) {
  const { before = "", scope } = edits.get(el) ?? {}, now = scope?.textContent ?? "";
  if (!scope || !gained(before, now, text)) return isTucked(el) ? null : false;
  if (unspaced(now).length !== unspaced(before).length + unspaced(text).length) return null;
  return partly || [...Element.prototype.querySelectorAll.call(scope, "*")].some((shown) => shown.textContent === text) || null;
}
