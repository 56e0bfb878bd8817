// The walk that turns a document into an outline. Its lines are read by outline.go.
import { arm, watch } from "./changes.js";
import { isClickable } from "./clickable.js";
import { attr, boxOf, childrenOf, focusedElement, isBare, isScrollable, isSecret, mayHost, onScreen, opaque, shadowOf, squeeze, styleOf, tagOf, whileStill } from "./dom.js";
import { nameOf, valueOf, withLabels } from "./names.js";
import { Places } from "./places.js";
import { idOf, prune, Rows } from "./refs.js";
import { beginWalk, mutationCount, restlessness } from "./restless.js";
import { cellRoles, controlRoles, isEditor, namedByContent, roleOf, statesOf, structureRoles } from "./roles.js";

/**
 * @typedef {object} Line
 * @property {Element | Text} node
 * @property {number} depth
 * @property {number} flags
 * @property {string} role
 * @property {string} name  what identifies the node
 * @property {string} shown  the name, or else the text that is all the node holds
 * @property {string} states
 * @property {string} value
 */
/** What an element passes down. @typedef {{depth: number, seen: boolean, away: boolean, visible: boolean, pointer: boolean, mute: boolean, restless: number}} Context */

const IN_VIEW = 1, CONTROL = 2, FOCUSED = 4, HAS_REF = 8, SECRET = 16;
const maxLines = 200000, maxDepth = 400, maxOptions = 25, maxProbes = 1000, maxClickableName = 100;
const withoutRef = new Set(["text", "status", "alert", "log", "tooltip", "progressbar", "meter"]);
const leafRoles = new Set(["image", "canvas", "iframe", "video", "audio", "progressbar", "meter"]);
/** Elements that are taken to hold their content, so that if one is out of view nothing in it is measured. */
const compactTags = new Set(["tr", "li", "p", "dt", "pre"]);

/** The height of each element when the debugger last looked in it for a closed root. @type {WeakMap<Element, number>} */
const probed = new WeakMap();
/** Elements that may hide a closed root. @type {Element[]} */
const suspects = [];

/** Returns the elements themselves. */
export const suspected = () => suspects;

class Walk {
  /** @type {Line[]} */
  lines = [];
  /** @type {string[]} */
  passwords = [];
  cut = false;
  #nesting = 0;
  #focused = focusedElement();
  #text = "";
  /** @type {Text | null} */
  #textNode = null;
  /** @type {Context | null} */
  #textContext = null;
  /** The flags of restless.js for the run of text, and for all that was visited inside the line being emitted. */
  #textRestless = 0;
  #innerRestless = 0;

  /** Ends a run of text. */
  flush() {
    const node = this.#textNode, context = this.#textContext;
    if (node && context) {
      const shown = squeeze(this.#text).replace(/( \|)+$/, "");
      this.lines.push({ node, depth: context.depth, flags: (context.seen ? IN_VIEW : 0) | context.restless | this.#textRestless, role: "text", name: "", shown, states: "", value: "" });
    }
    this.#text = "";
    this.#textNode = null;
    this.#textRestless = 0;
  }

  /** @type {(el: Element, children: Node[], context: Context) => void} */
  #descend(el, children, context) {
    let measured = false;
    for (const child of children) {
      if (child instanceof Element) {
        this.visit(child, context);
      } else if (context.visible && !context.mute && child instanceof Text) {
        const data = child.data;
        if (!this.#textNode) {
          if (!data.trim()) continue;
          if (!measured) context.seen = !context.away && onScreen(boxOf(el instanceof HTMLSlotElement ? (child.parentElement ?? el) : el));
          [measured, this.#textNode, this.#textContext] = [true, child, context];
        }
        this.#text += data;
      }
    }
  }

  /** @type {(el: Element, tag: string, childless: boolean) => void} */
  #suspect(el, tag, childless) {
    const likely = childless || tag.includes("-");
    if (!likely && (probed.has(el) || (suspects.length >= maxProbes && !onScreen(boxOf(el))))) return;
    const height = likely ? boxOf(el).height : 0;
    if (probed.get(el) !== height) suspects.push(el);
    probed.set(el, height);
  }

  /** @type {(el: Element, outer: Context) => void} */
  visit(el, outer) {
    const tag = tagOf(el), bare = isBare(el);
    if (!bare && (attr(el, "aria-hidden") === "true" || attr(el, "inert") !== null)) return;
    const style = styleOf(el), display = style.display;
    if (display === "none") return;
    if (this.lines.length >= maxLines || this.#nesting >= maxDepth) {
      this.cut = true;
      return;
    }
    const shadow = shadowOf(el);
    const children = opaque.has(tag) || (!bare && style.contentVisibility === "hidden") ? [] : childrenOf(el);
    if (shadow) watch(shadow);
    else if (mayHost(tag)) this.#suspect(el, tag, children.length === 0);

    const away = outer.away ? bare || style.position !== "fixed" : compactTags.has(tag) && display !== "contents" && !onScreen(boxOf(el));
    const context = { depth: outer.depth, seen: false, away, visible: style.visibility === "visible", pointer: outer.pointer, mute: outer.mute, restless: outer.restless | restlessness(el) };
    this.#innerRestless |= context.restless;
    let role = context.visible ? roleOf(el) : "";
    let clickable = false;
    if (controlRoles.has(role)) {
      context.pointer = true;
    } else if (context.visible && !outer.pointer) {
      clickable = context.pointer = isClickable(el, tag, bare, style);
    }
    const scrolls = !bare && display !== "inline" && isScrollable(el, style);
    const cell = cellRoles.has(role) && !clickable;
    if (!role && (clickable || scrolls)) role = clickable ? "generic" : "region";
    const block = !cell && !display.startsWith("inline") && display !== "contents";

    this.#nesting++;
    if (role && !cell && (clickable || controlRoles.has(role) || (structureRoles.has(role) && !(outer.mute && role !== "iframe")))) {
      this.#emit(el, role, children, context, clickable, scrolls);
    } else {
      if (block) this.flush();
      this.#textRestless |= context.restless;
      if (tag === "br") this.#text += " ";
      this.#descend(el, children, context);
      if (block) this.flush();
      else if (cell && this.#textNode) this.#text += " | ";
      else if (display !== "inline" && display !== "contents") this.#text += " ";
    }
    this.#nesting--;
  }

  /** @type {(el: Element, role: string, children: Node[], context: Context, clickable: boolean, scrolls: boolean) => void} */
  #emit(el, role, children, context, clickable, scrolls) {
    this.flush();
    const control = clickable || controlRoles.has(role);
    const name = nameOf(el, role);
    const summed = namedByContent.has(role) || (role === "generic" && name.length <= maxClickableName);
    /** @type {Line} */
    const line = {
      node: el, depth: context.depth, role, name, shown: role === "generic" && !summed ? "" : name, states: statesOf(el, role), value: valueOf(el) ?? "",
      flags: (!context.away && onScreen(boxOf(el)) ? IN_VIEW : 0) | (control ? CONTROL : 0) | (el === this.#focused ? FOCUSED : 0) | (control || !withoutRef.has(role) ? HAS_REF : 0) | context.restless,
    };
    if (clickable) line.states += attr(el, "draggable") === "true" ? " draggable" : " clickable";
    if (scrolls) line.states += ` scroll=${Math.round((100 * el.scrollTop) / Math.max(1, el.scrollHeight - el.clientHeight))}%`;
    if (isSecret(el) && line.value) {
      this.passwords.push(line.value);
      [line.value, line.flags] = ["", line.flags | SECRET];
    }
    const at = this.lines.push(line);
    if (el instanceof HTMLSelectElement && role === "listbox") children = childrenOf(el);
    else if (el instanceof HTMLSelectElement) line.states += optionsOf(el);
    if (leafRoles.has(role) || isEditor(el)) return;
    // Text that a label has replaced, as in <button aria-label="Cart">3</button>, is still news.
    const mute = summed && (attr(el, "aria-label") === null || name.includes(squeeze(el.textContent ?? "")));
    const outside = this.#innerRestless;
    this.#innerRestless = 0;
    this.#descend(el, children, { depth: context.depth + 1, seen: false, away: context.away, visible: true, pointer: context.pointer, mute, restless: context.restless });
    this.flush();
    const inside = this.#innerRestless;
    this.#innerRestless |= outside;
    if (summed) line.flags |= inside;
    if (control || name || scrolls) return;
    if (this.lines.length === at && !role.endsWith("dialog")) this.lines.pop();
    else if (this.lines.length === at + 1 && this.lines[at].role === "text") [line.shown, line.flags] = [this.lines.pop()?.shown ?? "", line.flags | inside];
  }
}

/** @type {(select: HTMLSelectElement) => string} */
function optionsOf(select) {
  const labels = [...select.options].slice(0, maxOptions).map((option) => squeeze(option.label).slice(0, 60));
  const more = select.options.length - labels.length;
  return ` options=${JSON.stringify(labels)}${more ? `+${more}` : ""}`;
}

/** The type Detail of walk.go. @typedef {{keyword?: string, places?: boolean, beforeAction?: boolean}} Detail */

/** Gives lines their ids, and writes them out. @type {(lines: Line[], detail: Detail) => string} */
function written(lines, { keyword, places: placed }) {
  /** @type {Map<string, number>} */
  const twins = new Map();
  for (const line of lines) {
    if (line.flags & CONTROL) twins.set(line.role + line.name, (twins.get(line.role + line.name) ?? 0) + 1);
  }
  const rows = new Rows(), places = placed ? new Places() : null;
  let text = "";
  for (const { node, depth, flags, role, name, shown, states, value } of lines) {
    let id = 0;
    if (flags & HAS_REF || (keyword !== undefined && shown.normalize("NFKC").toLowerCase().includes(keyword))) {
      const inRow = (flags & CONTROL) !== 0 || role === "row" || role === "listitem" || role === "text";
      id = idOf(node, role, node instanceof Text ? squeeze(node.data) : name, rows, inRow, (twins.get(role + name) ?? 0) > 1);
    }
    text += `${depth}\t${flags}\t${id}\t${places?.next(node, depth, role) ?? ""}\t${role}\t${shown}\t${states.trim()}\t${value.replaceAll("\n", "\r")}\n`;
  }
  return text;
}

/** Outlines the document. @param {Detail} detail */
export function outline(detail) {
  arm();
  beginWalk(detail.beforeAction ?? false);
  prune();
  suspects.length = 0;
  const walk = new Walk(), root = document.documentElement;
  const title = document.querySelector("title");
  let text = "";
  whileStill(() => {
    if (root) withLabels(() => walk.visit(root, { depth: 0, seen: false, away: false, visible: true, pointer: false, mute: false, restless: 0 }));
    walk.flush();
    text = written(walk.lines, detail);
  });
  return {
    lines: text, passwords: walk.passwords, cut: walk.cut, suspects: suspects.length, title: document.title, url: location.href, origin: self.origin,
    restlessTitle: title !== null && restlessness(title) !== 0, mutations: mutationCount(),
    parsed: document.readyState !== "loading" && location.href !== "about:blank",
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }, pixelRatio: devicePixelRatio,
  };
}
