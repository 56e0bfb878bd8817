// The visible page as Markdown.
import { attr, childrenOf, opaque, squeeze, tagOf } from "../nodes/dom.js";
import { elementOf, idOf, Rows } from "../nodes/refs.js";
import { drawnText, showsOutput, sinkOf } from "../nodes/editors.js";
import { nameOf } from "../nodes/names.js";
import { readLists } from "../targets/virtual.js";

const marks = new Map(Object.entries({ strong: "**", b: "**", em: "*", i: "*", del: "~~", s: "~~" }));

/** @type {(text: string) => string} */
const paragraph = (text) => (text.trim() ? `\n\n${text.trim()}\n\n` : "");
/** Wraps text, and leaves its outer spaces outside. @type {(text: string, before: string, after: string) => string} */
const wrap = (text, before, after) => (text.trim() ? `${/^\s/.test(text) ? " " : ""}${before}${squeeze(text)}${after}${/\s$/.test(text) ? " " : ""}` : text);
/** A run of backticks that the text does not hold. @type {(text: string, least: number) => string} */
const fenceFor = (text, least) => "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
/** @type {(text: string, language: string) => string} */
function fenced(text, language) {
  const code = text.replaceAll("\0", "").replace(/\n$/, ""), fence = fenceFor(code, 3);
  return paragraph(`${fence}${language}\n${code}\n${fence}`);
}
/** @type {(url: string) => string} */
const target = (url) => url.replace(/[()]/g, (char) => (char === "(" ? "%28" : "%29"));

/** @param {Element} el */
function inner(el) {
  const visible = getComputedStyle(el).visibility === "visible";
  let text = "";
  let broken = true;
  let breaks = "";
  for (const child of childrenOf(el)) {
    let part = "";
    if (child instanceof Text && visible) part = child.data.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\\`*[\]<]/g, "\\$&");
    else if (child instanceof Element) part = render(child);
    if (broken && text) part = part.replace(/^ +/, "");
    if (!part) continue;
    // The breaks between two blocks are shared, not added up.
    const core = part.replace(/^\n+|\n+$/g, ""), leading = /^\n*/.exec(part)?.[0] ?? "";
    text += (leading.length > breaks.length ? leading : breaks) + core;
    breaks = core ? part.slice(leading.length + core.length) : "";
    broken = part.endsWith("\n");
  }
  return text + breaks;
}

/** @param {HTMLTableElement} table */
function renderTable(table) {
  if (table.querySelector("table")) return paragraph(inner(table));
  const rows = [...table.rows].filter((row) => row.checkVisibility()).map((row) => [...row.cells].map((cell) => squeeze(inner(cell)).replaceAll("|", "\\|")));
  if (!rows.length) return "";
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  rows.splice(1, 0, Array(width).fill("---"));
  return paragraph(table.caption ? inner(table.caption) : "") + paragraph(rows.map((row) => `| ${row.join(" | ")} |`).join("\n"));
}

/** @param {Element} item */
function renderItem(item) {
  const list = item.parentElement;
  const bullet = list instanceof HTMLOListElement ? `${list.start + [...list.children].indexOf(item)}. ` : "- ";
  return `\n${bullet}${inner(item).trim().replace(/\n\n(?=- |\d+\. )/g, "\n").replace(/\n(?=.)/g, "\n" + " ".repeat(bullet.length))}\n`;
}

/** A frame is left as its id between NULs, for the driver to fill in. @type {(el: Element) => string} */
export function render(el) {
  const tag = tagOf(el), display = getComputedStyle(el).display;
  const sink = sinkOf(el), list = readLists.get(el);
  if (display === "none" || (attr(el, "aria-hidden") === "true" && !sink && !showsOutput(el))) return "";
  if (sink) return fenced(drawnText(sink), "");
  if (list) return paragraph(list.lines.join("\n") + (list.whole ? "" : "\n[the list goes on]"));
  if (attr(el, "role") === "row" && !(el instanceof HTMLTableRowElement)) return `\n${inner(el).trim().replace(/\s*\n\s*/g, " | ")}\n`;
  if (tag === "iframe" || tag === "frame") return paragraph(`\0${idOf(el, "iframe", nameOf(el, "iframe"), new Rows(), false, false)}\0`);
  if (opaque.has(tag)) return "";
  if (el instanceof HTMLTableElement) return renderTable(el);
  if (el instanceof HTMLImageElement) return el.alt ? `![${squeeze(el.alt)}](${el.src.startsWith("data:") ? "" : target(el.src)})` : "";
  if (el instanceof HTMLInputElement) return el.type === "checkbox" ? `[${el.checked ? "x" : " "}] ` : "";
  if (el instanceof HTMLAnchorElement && /^(https?|file|mailto):/.test(el.href)) {
    const href = attr(el, "href") ?? "";
    return wrap(inner(el), "[", `](${target(href.startsWith("#") ? href : el.href)})`);
  }
  if (el instanceof HTMLPreElement) {
    return fenced(el.innerText, /language-([\w+-]+)/.exec(`${el.className} ${el.firstElementChild?.className}`)?.[1] ?? "");
  }
  if (/^h[1-6]$/.test(tag)) return paragraph(`${"#".repeat(Number(tag[1]))} ${squeeze(inner(el))}`);
  switch (tag) {
    case "br":
      return "\n";
    case "hr":
      return paragraph("---");
    case "li":
      return renderItem(el);
    case "blockquote":
      return paragraph(inner(el).trim().replace(/^/gm, "> "));
    case "code":
    case "kbd": {
      const code = squeeze(el.textContent ?? "");
      return el.querySelector("a") ? inner(el) : wrap(code, fenceFor(code, 1), fenceFor(code, 1));
    }
  }
  const mark = marks.get(tag);
  if (mark) return wrap(inner(el), mark, mark);
  return display.startsWith("inline") || display === "contents" ? inner(el) : paragraph(inner(el));
}

/** @param {number} id  0 for the whole document */
export function markdown(id) {
  const el = id ? elementOf(id) : document.documentElement;
  const text = el ? render(el).trim() : "";
  readLists.clear();
  return text;
}
