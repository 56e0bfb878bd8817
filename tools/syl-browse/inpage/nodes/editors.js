// How editors are built, and the text that they show.
//
// A code editor or web terminal takes keys in a field that nobody sees, its sink, and draws the text in another
// element, its sheet. Both are known by their shape and style, whichever library made them.
import { attr, boxOf, childrenOf, is, isRendered, nearest, opaque, parentOf, styleOf, tagOf, within } from "./dom.js";

/** A box no wider or taller than speck, in pixels, shows no text. The others bound the search for a sheet. */
const speck = 8, maxFaceDistance = 3, maxSheetDepth = 5, maxSheetSiblings = 12;
/** The most empty lines in a row that are read, and the length from which a value may not be shown whole. */
const maxGap = 100, longText = 500;
const nativeControls = "a[href],button,input:not([type=hidden]),select,textarea";

/** @typedef {{text: string, selectionStart: number, selectionEnd: number, updateSelection: (start: number, end: number) => void}} TextContext */

/** The EditContext through which an element takes text, if it has one. @type {(el: Element) => TextContext | null} */
export const editContextOf = (el) => (el instanceof HTMLFormElement ? null : (Reflect.get(el, "editContext") ?? null));

/** @type {(el: Element) => boolean} */
function isSpeck(el) {
  const { width, height } = boxOf(el);
  return width <= speck || height <= speck;
}

/** Whether a field is rendered so that it takes the focus, but cannot be seen. @type {(el: Element) => boolean} */
export function isTucked(el) {
  if (!isRendered(el)) return false;
  const style = styleOf(el), parent = parentOf(el);
  if (style.opacity === "0" || Number(style.zIndex) < 0 || isSpeck(el)) return true;
  return (style.position === "absolute" && boxOf(el).right + scrollX < -innerWidth) || (parent !== null && styleOf(parent).overflowX === "hidden" && isSpeck(parent));
}

/** What a person sees in place of a tucked field: the nearest box around it, short of the page or a form. @type {(el: Element) => Element | null} */
function faceOf(el) {
  let up = parentOf(el);
  for (let distance = 0; up && distance < maxFaceDistance && !is(up, "body,form,main,dialog"); distance++, up = parentOf(up)) {
    if (!isSpeck(up)) return up;
  }
  return null;
}

/** The face of a tucked field, if that is there for this field alone. @type {(el: Element) => Element | null} */
function wrapperOf(el) {
  const face = faceOf(el);
  return face && [...face.querySelectorAll(nativeControls)].every((other) => other === el || !other.checkVisibility()) ? face : null;
}

/** @type {(el: Element) => boolean} */
const keepsSpaces = (el) => styleOf(el).whiteSpaceCollapse !== "collapse";

/** The outermost element of a face that passes a test, and the largest of several. @type {(face: Element, test: (el: Element) => boolean) => Element | null} */
function outermost(face, test) {
  let level = [face];
  for (let depth = 0; depth <= maxSheetDepth && level.length; depth++) {
    const passed = level.filter(test).sort((a, b) => boxOf(b).width - boxOf(a).width);
    if (passed.length) return passed[0];
    const inside = level.flatMap((el) => childrenOf(el).filter((child) => child instanceof Element).slice(0, maxSheetSiblings));
    level = inside.filter((el) => !is(el, nativeControls) && isRendered(el) && !editContextOf(el));
  }
  return null;
}

/** How high among its siblings an element is painted. @type {(el: Element) => number} */
const layerOf = (el) => (styleOf(el).position === "static" ? -0.5 : Number(styleOf(el).zIndex) || 0);

/** Preformatted text that is laid over the whole of a field. @type {(el: Element) => Element | null} */
function sheetOver(el) {
  const covers = (/** @type {Element | null} */ other) => {
    if (!other || is(other, nativeControls) || styleOf(other).position !== "absolute" || styleOf(other).pointerEvents === "none" || !keepsSpaces(other)) return false;
    const rise = layerOf(other) - layerOf(el);
    if (rise < 0 || (rise === 0 && other === el.previousElementSibling)) return false;
    const below = boxOf(el), above = boxOf(other);
    return above.left <= below.left + speck && above.top <= below.top + speck && above.right >= below.right - speck && above.bottom >= below.bottom - speck;
  };
  return [el.nextElementSibling, el.previousElementSibling].find(covers) ?? null;
}

/** @type {WeakMap<Element, Element>} */
const sinks = new WeakMap();

/** The element in which a sink's text is drawn, or null for what is no sink. @type {(el: Element) => Element | null} */
export function sheetOf(el) {
  if (!(el instanceof HTMLTextAreaElement || editContextOf(el)) || attr(el, "aria-hidden") === "true") return null;
  const sheet = isTucked(el) ? sheetAround(el) : sheetOver(el);
  if (sheet) sinks.set(sheet, el);
  return sheet;
}

/** @type {(sink: Element) => Element | null} */
function sheetAround(sink) {
  const face = faceOf(sink);
  if (!face) return null;
  const sheet = outermost(face, (el) => styleOf(el).cursor === "text") ?? outermost(face, (el) => keepsSpaces(el) || tagOf(el) === "canvas") ?? wrapperOf(sink);
  if (sheet !== face || isTerminal(sink)) return sheet;
  // Of columns side by side, the widest has the text and the others are gutters.
  const parts = childrenOf(face).filter((child) => !child.contains(sink) && child.textContent?.trim());
  const columns = parts.filter((part) => part instanceof Element).sort((a, b) => boxOf(b).width - boxOf(a).width);
  const level = columns.every((column) => Math.abs(boxOf(column).top - boxOf(columns[0]).top) < speck);
  return columns.length && columns.length === parts.length && level ? columns[0] : face;
}

/** The sink of a sheet, once that sink has been seen. @type {(el: Element) => Element | undefined} */
export function sinkOf(el) {
  const sink = sinks.get(el);
  return sink?.isConnected && sheetOf(sink) === el ? sink : undefined;
}

/** Whether a sink feeds a prompt, so that its sheet shows a program's output and no value. @type {(sink: Element) => boolean} */
export const isTerminal = (sink) => attr(sink, "aria-multiline") === "false" || /^terminal\b/i.test(attr(sink, "aria-label") ?? "");

/** Whether all the text in an element is the value of a sink outside it. @type {(el: Element) => boolean} */
export function drawsValue(el) {
  const next = el.nextElementSibling;
  if (next instanceof HTMLTextAreaElement) sheetOf(next); // a walk has not come to it yet
  const sink = sinkOf(el);
  return sink !== undefined && !isTerminal(sink) && !within(sink, el);
}

/** Whether an element holds the rows of a terminal, which are hidden from screen readers but not from the eye. @type {(el: Element) => boolean} */
export function showsOutput(el) {
  const parent = parentOf(el), sink = sinkOf(el) ?? (parent && sinkOf(parent));
  return Boolean(sink && isTerminal(sink));
}

/** What takes a click for a field that cannot be seen itself. A cover beside that is still a cover. @type {(el: Element) => Element | null} */
export function surfaceOf(el) {
  if (el instanceof HTMLInputElement) return el.type !== "file" && isTucked(el) ? wrapperOf(el) : null;
  const sheet = sheetOf(el);
  if (!sheet || within(el, sheet)) return sheet;
  // A long text's sheet reaches far out of the box that scrolls it.
  const frame = nearest(sheet, (up) => within(el, parentOf(up) ?? up));
  return frame && !isSpeck(frame) ? frame : faceOf(el);
}

/** A run of text, and the block that it is in. @typedef {{text: string, block: Element}} Run */

/** The runs of text in a root, less what is in the elements to skip. @type {(root: Element, skips: (el: Element) => boolean) => Run[]} */
function runsOf(root, skips) {
  /** @type {Run[]} */
  const runs = [];
  let text = "";
  const end = (/** @type {Element} */ block) => {
    if (text) runs.push({ text: text.replace(/\n$/, "").replace(/[\u200b\ufeff]/g, "").replaceAll("\u00a0", " ").split("\n").map((line) => line.trimEnd()).join("\n"), block });
    text = "";
  };
  /** @type {(el: Element, block: Element) => void} */
  const read = (el, block) => {
    for (const child of childrenOf(el)) {
      if (child instanceof Text) text += keepsSpaces(el) ? child.data : collapsed(child.data, text.at(-1));
      if (!(child instanceof Element) || opaque.has(tagOf(child))) continue;
      const { display, visibility } = styleOf(child);
      if (display === "none" || visibility !== "visible" || skips(child)) continue;
      if (tagOf(child) === "br") {
        text += "\n";
      } else if (display.startsWith("inline") || display === "contents") {
        read(child, block);
      } else {
        end(block);
        read(child, child);
        end(child);
      }
    }
  };
  read(root, root);
  end(root);
  return runs;
}

/** Text as CSS collapses its spaces, after the character before it in its line. @type {(data: string, before?: string) => string} */
function collapsed(data, before = "\n") {
  const text = data.replace(/[ \t\r\n]+/g, " ");
  return before === " " || before === "\n" ? text.replace(/^ /, "") : text;
}

/** A sheet's lines from the top down. Editors reuse lines in any order, and an empty one is only a gap. @type {(sheet: Element) => Run[]} */
function linesOfSheet(sheet) {
  const { cursor, userSelect } = styleOf(sheet);
  /** A gutter is set off from the text by its cursor, or by not being selectable. @type {(el: Element) => boolean} */
  const isAside = (el) => (cursor === "text" && styleOf(el).cursor === "default") || (userSelect !== "none" && styleOf(el).userSelect === "none") || editContextOf(el) !== null;
  const lines = runsOf(sheet, isAside).filter(({ text }) => text).map((run) => ({ ...run, box: boxOf(run.block) }));
  lines.sort((a, b) => a.box.top - b.box.top);
  const lineHeight = lines.reduce((least, { box }) => Math.min(least, box.height || least), Infinity);
  return lines.map(({ text, block, box }, i) => {
    const gap = i ? Math.round((box.top - lines[i - 1].box.bottom) / lineHeight) : 0;
    return { text: "\n".repeat(Math.min(Math.max(gap, 0), maxGap)) + text, block };
  });
}

/** @type {(el: Element) => Run[]} */
function drawnLines(el) {
  const sheet = sheetOf(el);
  return sheet ? linesOfSheet(sheet) : runsOf(el, (inner) => attr(inner, "aria-hidden") === "true");
}

/** @type {(lines: Run[]) => string} */
const joined = (lines) => lines.map(({ text }) => text).join("\n");

/** The text that an editor draws, a line or paragraph to a line. It may be only a part of a long text. @type {(el: Element) => string} */
export const drawnText = (el) => joined(drawnLines(el));

/** drawnText, but a long text starts with the first line in view of the box that scrolls it, after an ellipsis. @type {(el: Element) => string} */
export function textInView(el) {
  const lines = drawnLines(el), text = joined(lines);
  if (text.length <= longText) return text;
  const face = sheetOf(el) ? faceOf(el) : parentOf(el), box = nearest(lines[0].block, (up) => up === face || up.scrollTop > 0);
  const top = box?.scrollTop && box !== document.scrollingElement ? boxOf(box).top : -Infinity;
  const first = lines.findIndex(({ block }) => boxOf(block).bottom > top);
  return first > 0 ? `…\n${joined(lines.slice(first))}` : text;
}
