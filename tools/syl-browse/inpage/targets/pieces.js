// The pieces of a line's text: a row's cells, the items of a clickable box, an inline element, or some words.
import { attr, boxOf, childrenOf, nearest, opaque, squeeze, styleOf, tagOf, whileStill } from "../nodes/dom.js";
import { sheetOf } from "../nodes/editors.js";
import { idOfText, nodeOf, Rows } from "../nodes/refs.js";
import { cellRoles, controlRoles, roleOf } from "../nodes/roles.js";
import { boxesOfText } from "./spots.js";

/** The type Piece of search.go. @typedef {{id: number, text: string, apart: boolean, cell: string, above?: string}} Piece */

const maxPlacesInRun = 5, maxLinesAbove = 12;

/** @type {(el: Element) => boolean} */
const isInline = (el) => /^(inline|contents)$/.test(styleOf(el).display);
/** Whether text before and after an element is on separate lines of an outline. @type {(el: Element) => boolean} */
const endsLine = (el) => !/^(inline|contents)/.test(styleOf(el).display) && !cellRoles.has(roleOf(el));

/** @type {(el: Element) => boolean} */
const followsWords = (el) => el.previousSibling instanceof Text && /\S\s$/.test(el.previousSibling.data);

/** Reads the visible text of an element as runs, between which it is laid out apart. */
class Runs {
  /** The runs of each line. @type {Text[][][]} */
  lines = [[[]]];
  /** The text of each inline element. @type {Text[][]} */
  inlines = [];

  /** Without deep, it stays out of the blocks inside. @type {(el: Element, deep: boolean) => Text[]} */
  read(el, deep) {
    const visible = styleOf(el).visibility === "visible";
    /** @type {Text[]} */
    let texts = [];
    for (const child of childrenOf(el)) {
      if (child instanceof Text && visible) {
        texts.push(child);
        this.lines.at(-1)?.at(-1)?.push(child);
      } else if (child instanceof Element) {
        texts = texts.concat(this.#readChild(child, deep));
      }
    }
    return texts;
  }

  /** @type {(el: Element, deep: boolean) => Text[]} */
  #readChild(el, deep) {
    if (styleOf(el).display === "none" || attr(el, "aria-hidden") === "true" || opaque.has(tagOf(el))) return [];
    if (controlRoles.has(roleOf(el)) || (!deep && endsLine(el))) {
      this.lines.push([[]]);
      return [];
    }
    // A flex box makes a block of each child, also of a stressed word.
    const stressed = /^(mark|b|strong|em|i|u)$/.test(tagOf(el)), apart = (!isInline(el) && !(stressed && followsWords(el))) || tagOf(el) === "br";
    if (apart) this.lines.at(-1)?.push([]);
    const texts = this.read(el, deep);
    if (apart) this.lines.at(-1)?.push([]);
    else if (!stressed) this.inlines.push(texts);
    return texts;
  }
}

/** @type {(texts: Text[]) => string} */
const dataOf = (texts) => texts.map((text) => text.data).join("");

/** Whether no other run's words are on the same line as a run's, closer than the height of a letter. @type {(run: Text[], runs: Text[][]) => boolean} */
function standsApart(run, runs) {
  const boxesOfRun = (/** @type {Text[]} */ texts) => boxesOfText({ texts, from: 0, to: dataOf(texts).length });
  const others = runs.filter((other) => other !== run && /\p{L}/u.test(dataOf(other))).flatMap(boxesOfRun);
  return boxesOfRun(run).every((a) => others.every((b) => Math.abs(a.bottom - b.bottom) > a.height / 2 || Math.max(a.left - b.right, b.left - a.right) > 0.8 * a.height));
}

/** Finds words that the driver has folded, at the start of a word. It only places them: the driver judges the match. @param {string} words */
function patternOf(words) {
  const source = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['"-]/g, "[^\\p{L}\\p{N}\\s]").replaceAll(" ", "\\s+");
  const start = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]/u.test(words) ? "(?<!\\p{L})" : /^\p{N}/u.test(words) ? "(?<!\\p{N})" : "";
  return new RegExp(start + source, "giu");
}

/** Each piece of an editor is near the lines that lead up to it from the piece before. @type {(lines: Text[][], find: (line: Text[]) => Piece[]) => Piece[]} */
function piecesOfEditor(lines, find) {
  const placed = lines.filter((line) => dataOf(line).trim()).map((line) => ({ line, top: boxOf(nearest(line[0], endsLine) ?? document.body).top }));
  /** @type {string[]} */
  let above = [];
  return placed.sort((a, b) => a.top - b.top).flatMap(({ line }) => {
    above.push(squeeze(dataOf(line)));
    const pieces = find(line).map((piece) => ({ ...piece, above: above.slice(-maxLinesAbove).join(" | ") }));
    if (pieces.length) above = [];
    return pieces;
  });
}

/** @type {(node: Element | Text, pattern: RegExp, rows: Rows) => Piece[]} */
function piecesOf(node, pattern, rows) {
  const runs = new Runs(), root = node instanceof Text ? nearest(node, endsLine) : (sheetOf(node) ?? node);
  if (root && !opaque.has(tagOf(root))) runs.read(root, node instanceof Element);
  const line = node instanceof Text ? (runs.lines.find((some) => some.flat().includes(node)) ?? []) : runs.lines.flat();
  const inLine = new Set(line.flat()), isControl = node instanceof Element && controlRoles.has(roleOf(node));
  /** @type {(texts: Text[], apart: boolean, from: number, to: number) => Piece} */
  const piece = (texts, apart, from, to) => {
    const cell = nearest(texts[0], (up) => cellRoles.has(roleOf(up)));
    return { id: idOfText(texts, from, to, rows), text: squeeze(dataOf(texts)), apart, cell: cell ? roleOf(cell) : "" };
  };
  /** Where the words are in a run. If they are there whole, a longer word that starts with them does not count. @param {Text[]} texts */
  const places = (texts) => {
    const data = dataOf(texts), all = [...data.matchAll(pattern)].map(({ index, 0: words }) => [index, index + words.length]);
    const whole = all.filter(([, to]) => !/[\p{L}\p{N}]/u.test(data[to] ?? ""));
    return (whole.length ? whole : all).slice(0, maxPlacesInRun);
  };
  /** @type {(run: Text[]) => Piece[]} */
  const piecesOfRun = (run) => places(run).map(([from, to]) => piece(run, !isControl || standsApart(run, line), from, to));
  if (node instanceof Element && roleOf(node) === "textbox") return piecesOfEditor(line, piecesOfRun);
  const pieces = line.flatMap(piecesOfRun);
  for (const texts of runs.inlines) {
    const [place] = inLine.has(texts[0]) && !line.some((run) => squeeze(dataOf(run)) === squeeze(dataOf(texts))) ? places(texts) : [];
    if (place && squeeze(dataOf(texts)).length <= place[1] - place[0] + 1) pieces.push(piece(texts, false, place[0], place[1]));
  }
  return pieces;
}

/** Returns, for the line of each id, the pieces that hold some words. @type {(ids: number[], words: string) => Piece[][]} */
export function piecesIn(ids, words) {
  const pattern = patternOf(words), rows = new Rows();
  /** @type {Piece[][]} */
  let pieces = [];
  whileStill(() => {
    pieces = ids.map(nodeOf).map((node) => (node ? piecesOf(node, pattern, rows) : []));
  });
  return pieces;
}
