// A look at the document. It walks what may have changed, and tells outline.go how to make the outline from the last one.
import { countCaretMoves } from "./caret.js";
import { arm } from "./changes.js";
import { squeeze, whileStill } from "../nodes/dom.js";
import { forgetFading, isFading } from "./fading.js";
import { withLabels } from "../nodes/names.js";
import { enlist, Part, retire, runProbes, spoil } from "./parts.js";
import { Places } from "./places.js";
import { idOf, prune, Rows } from "../nodes/refs.js";
import { beginWalk, mutationCount, restlessness } from "./restless.js";
import { withStyles } from "./styles.js";
import { followPage, rowTexts, stopFollowing, takeChanges } from "./touched.js";
import { CONTROL, suspected, Walk } from "./walk.js";

/** @typedef {import("./walk.js").Line} Line */
/** @typedef {import("./parts.js").Cutter} Cutter */

/** A page with fewer elements is walked whole at each look. */
const leastKept = 2000;

/** The last outline, if it is kept. @type {Part | null} */
let keptOutline = null;
/** How many of its controls have each role and name. @type {Map<string, number>} */
const twinCounts = new Map();
let outlineVersion = 0, updating = false;

/** Notes the rows that ids depend on, so that touched.js can tell when one changes. */
class NotedRows extends Rows {
  /** @param {Element | Text} node @param {boolean} twinned */
  of(node, twinned) {
    const row = super.of(node, twinned);
    if (row) rowTexts.set(row, this.allText(row));
    return row;
  }

  /** @param {Element} row */
  allText(row) {
    const [plain, marked] = this.texts(row);
    return plain === marked ? plain : `${plain}\n${marked}`;
  }
}

/** @type {(line: Line, step: number) => void} */
function countTwin({ flags, role, name }, step) {
  if (!(flags & CONTROL)) return;
  const key = role + name, count = (twinCounts.get(key) ?? 0) + step;
  if (count) twinCounts.set(key, count);
  else twinCounts.delete(key);
}

/** Lets go of what a walk has not kept of a part whose lines began at an index. @type {(part: Part, at: number, cutter: Cutter) => void} */
function dropUnkept(part, at, cutter) {
  retire(part);
  for (const item of part.items) {
    if (!(item instanceof Part)) countTwin(item, -1);
    else if (item.keptBy === cutter) item.from = at;
    else dropUnkept(item, at, cutter);
    at += item instanceof Part ? item.lines : 1;
  }
}

/**
 * Lists the lines of a part in order. A part that the cutter has kept is listed as itself, and each new one is passed to meet.
 * @type {(part: Part, cutter: Cutter | null, meet?: (part: Part) => void, list?: (Line | Part)[]) => (Line | Part)[]}
 */
function itemsOf(part, cutter, meet, list = []) {
  meet?.(part);
  for (const item of part.items) {
    if (item instanceof Part && (!cutter || item.keptBy !== cutter)) itemsOf(item, cutter, meet, list);
    else list.push(item);
  }
  return list;
}

/** @type {(items: (Line | Part)[], rows: Rows) => void} */
function giveIds(items, rows) {
  const lines = /** @type {Line[]} */ (items.filter((item) => !(item instanceof Part)));
  for (const line of lines) countTwin(line, 1);
  for (const line of lines) {
    const { node, flags, role, name } = line, control = (flags & CONTROL) !== 0;
    const inRow = control || role === "row" || role === "listitem" || role === "text";
    line.id = idOf(node, role, node instanceof Text ? squeeze(node.data) : name, rows, inRow, control && role !== "row" && (twinCounts.get(role + name) ?? 0) > 1);
  }
}

/** Writes lines out, and for a kept part where to find its lines in the last outline. @type {(items: (Line | Part)[]) => string} */
function written(items) {
  let text = "";
  for (const item of items) {
    if (item instanceof Part) text += `=${item.from}\t${item.lines}\n`;
    else text += `${item.depth}\t${item.flags}\t${item.id}\t${item.role}\t${item.shown}\t${item.states.trim()}\t${item.value && item.value.replaceAll("\n", "\r")}\n`;
  }
  return text;
}

/** The index and the place of each line that has one. @type {(whole: Part) => string} */
function writtenPlaces(whole) {
  const places = new Places();
  let text = "";
  /** @type {Line[]} */ (itemsOf(whole, null)).forEach(({ node, depth, role }, i) => {
    const place = places.next(node, depth, role);
    if (place) text += `${i}\t${place}\n`;
  });
  return text;
}

/** Walks the document, keeps the outline if it is large, and returns its items. @type {() => {walk: Walk, whole: Part, items: (Line | Part)[]}} */
function update() {
  const rows = new NotedRows();
  if (updating) forgetOutline(); // the last look threw, and took its changes with it
  updating = true;
  if (keptOutline) runProbes();
  const changes = keptOutline ? takeChanges((row) => rows.allText(row)) : null;
  if (changes) changes.touched.forEach(spoil);
  else stopFollowing();
  const walk = new Walk(changes?.renewed ?? null), { cutter } = walk;
  withLabels(() => walk.run(), changes?.relabelled === false);
  const whole = cutter.finish(), keeps = !walk.cut && (cutter.keptAny || walk.elements >= leastKept);
  if (keptOutline) dropUnkept(keptOutline, 0, cutter);
  const items = itemsOf(whole, cutter, keeps ? enlist : undefined);
  giveIds(items, rows);
  keptOutline = whole;
  if (keeps) followPage(walk.roots, walk.dependencies);
  else forgetOutline();
  updating = false;
  return { walk, whole, items };
}

function forgetOutline() {
  if (keptOutline) itemsOf(keptOutline, null, retire);
  keptOutline = null;
  twinCounts.clear();
  stopFollowing();
}

/** The type Detail of walk.go. @typedef {{places?: boolean, beforeAction?: boolean, afresh?: boolean}} Detail */

/** Outlines the document, for a driver that has the outline of a version. @type {(detail: Detail, known: number) => object} */
export function outline(detail, known) {
  arm();
  beginWalk(detail.beforeAction ?? false);
  if (detail.beforeAction) forgetFading();
  if (detail.afresh) forgetOutline();
  prune();
  const title = document.title ? document.querySelector("title") : null;
  return whileStill(() => withStyles(() => {
    const { walk, whole, items } = update();
    const lines = written(known && known === outlineVersion ? items : itemsOf(whole, null));
    return {
      version: ++outlineVersion, lines, places: detail.places ? writtenPlaces(whole) : "",
      passwords: walk.passwords, cut: walk.cut, suspects: suspected().length, title: document.title, url: location.href, origin: self.origin,
      restlessTitle: title !== null && restlessness(title) !== 0, mutations: mutationCount(), caretMoves: countCaretMoves(), fading: isFading(),
      parsed: document.readyState !== "loading" && location.href !== "about:blank",
      view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }, pixelRatio: devicePixelRatio,
    };
  }));
}
