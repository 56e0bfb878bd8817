// The walk that turns a document into lines. Where it meets a part that is kept, it takes that instead.
import { watch } from "./changes.js";
import { isClickable } from "../nodes/clickable.js";
import { attr, boxOf, childrenOf, closedRoots, focusedElement, is, isBare, isScrollable, isSecret, mayHost, mayScroll, onScreen, opaque, shadowOf, squeeze, styleOf, tagOf, textBoxOf, topOf } from "../nodes/dom.js";
import { drawsValue, sheetOf, showsOutput } from "../nodes/editors.js";
import { nameOf, valueOf } from "../nodes/names.js";
import { Cutter, Siblings } from "./parts.js";
import { restlessness } from "./restless.js";
import { cellRoles, checkedOf, controlRoles, isEditor, namedByContent, roleOf, statesOf, structureRoles } from "../nodes/roles.js";
import { knownChildren, renew } from "./touched.js";

/**
 * @typedef {object} Line
 * @property {Element | Text} node
 * @property {number} id  0 until outline.js gives it one
 * @property {number} depth
 * @property {number} flags
 * @property {string} role
 * @property {string} name  what identifies the node
 * @property {string} shown  the name, or else the text that is all the node holds
 * @property {string} states
 * @property {string} value
 */
/**
 * What an element passes down. With renewed, no part inside it is kept.
 * @typedef {{depth: number, away: boolean, visible: boolean, pointer: boolean, mute: boolean, restless: number, renewed: boolean}} Context
 */

export const CONTROL = 2;
const IN_VIEW = 1, FOCUSED = 4, HAS_REF = 8, SECRET = 16;
const maxLines = 500000, maxDepth = 400, maxOptions = 25, maxProbes = 1000, maxClickableName = 100;
/** The text of an element with more children may be far from the rest of it, and so is measured by itself. */
const maxChildrenOfText = 16;
const withoutRef = new Set(["text", "status", "alert", "log", "tooltip", "progressbar", "meter"]);
const leafRoles = new Set(["image", "canvas", "iframe", "video", "audio", "progressbar", "meter"]);
/** Elements that are taken to hold their content, so that if one is out of view nothing in it is measured. */
const compactTags = new Set(["tr", "li", "p", "dt", "pre"]);
const fieldTags = new Set(["input", "textarea", "select"]);
/** The attributes by which one element's line depends on another element. */
const referringAttributes = ["aria-labelledby", "for", "list"];

/** The height of each element when the debugger last looked in it for a closed root. @type {WeakMap<Element, number>} */
const probed = new WeakMap();
/** Elements that may hide a closed root. @type {Element[]} */
const suspects = [];

/** Returns the elements themselves. */
export const suspected = () => suspects;

/** Takes the closed roots themselves. @param {ShadowRoot[]} roots */
export function adopt(...roots) {
  for (const root of roots) {
    closedRoots.set(root.host, root);
    renew(root.host);
  }
}

/** What a script can change in a field with no mutation. @type {(field: Element) => string} */
const stateOfField = (field) => (field instanceof HTMLTextAreaElement ? field.value : (checkedOf(field) ?? valueOf(field))) + (is(field, ":user-invalid") ? "!" : ".");
/** @type {(el: Element) => string} */
const stateOfScroller = (el) => (isScrollable(el, styleOf(el)) ? ` scroll=${Math.round((100 * el.scrollTop) / Math.max(1, el.scrollHeight - el.clientHeight))}%` : "");
/** @type {(el: Element) => boolean} */
const isPopoverOpen = (el) => is(el, ":popover-open");
/** A custom element may get its definition, or its root, at any time. @type {(el: Element) => string} */
const stateOfCustom = (el) => `${is(el, ":defined")} ${!shadowOf(el)}`;

/** All of a context in one number, which is equal if lines come out equal. @type {(context: Context, nesting: number) => number} */
function keyOf({ depth, away, visible, pointer, mute, restless }, nesting) {
  return (depth * 512 + nesting) * 128 + restless + Number(away) + 2 * Number(visible) + 4 * Number(pointer) + 8 * Number(mute);
}

export class Walk {
  cutter = new Cutter();
  /** @type {string[]} */
  passwords = [];
  /** @type {ShadowRoot[]} */
  roots = [];
  /** @type {{id: string, el: Element}[]} */
  dependencies = [];
  elements = 0;
  cut = false;
  #renewed;
  #nesting = 0;
  #focused = focusedElement();
  #text = "";
  /** The line of the run of text that is open. @type {Line | null} */
  #textLine = null;
  /** The latest words of that run, if its texts are measured by themselves. @type {Text | null} */
  #lastText = null;
  /** The flags of restless.js for the run of text, and for all that was visited inside the line being emitted. */
  #textRestless = 0;
  #innerRestless = 0;

  /** @param {Set<Element> | null} renewed  the elements in which no part is kept; null for all */
  constructor(renewed) {
    this.#renewed = renewed;
  }

  run() {
    suspects.length = 0;
    const root = document.documentElement;
    if (root) this.#visit(root, { depth: 0, away: false, visible: true, pointer: false, mute: false, restless: 0, renewed: !this.#renewed });
    this.#flush();
  }

  /** Whether a node is in view, by which a line will be. @type {(node: Element | Text) => boolean} */
  #sees(node) {
    const box = node instanceof Text ? textBoxOf(node) : boxOf(node);
    this.cutter.measured(node, box);
    return onScreen(box);
  }

  /** Ends a run of text. */
  #flush() {
    const line = this.#textLine, last = this.#lastText;
    if (line) {
      line.shown = squeeze(this.#text);
      if (line.shown.endsWith("|")) line.shown = line.shown.replace(/( \|)+$/, "");
      line.flags |= this.#textRestless;
      if (last && last !== line.node && (this.#sees(last) || (topOf(last) > 0 && topOf(line.node) < 0))) line.flags |= IN_VIEW;
      this.cutter.add(line);
    }
    this.#text = "";
    this.#textLine = this.#lastText = null;
    this.#textRestless = 0;
  }

  /** @type {(text: Text, parent: Element, apart: boolean, context: Context) => void} */
  #addText(text, parent, apart, context) {
    const data = text.data;
    if (!this.#textLine) {
      if (!data.trim()) return;
      const seen = !context.away && this.#sees(apart ? text : parent instanceof HTMLSlotElement ? (text.parentElement ?? parent) : parent);
      this.#textLine = { node: text, id: 0, depth: context.depth, flags: (seen ? IN_VIEW : 0) | context.restless, role: "text", name: "", shown: "", states: "", value: "" };
    }
    if (apart && !context.away && data.trim()) this.#lastText = text;
    this.#text += data;
  }

  /** @type {(el: Element, children: Node[], context: Context) => void} */
  #descend(el, children, context) {
    const reads = context.visible && !context.mute, apart = children.length > maxChildrenOfText;
    const siblings = children.length > 1 ? new Siblings(this.cutter, el, children, keyOf(context, this.#nesting), !context.renewed) : null;
    for (let i = 0; i < children.length; i++) {
      const child = children[i], kept = this.#textLine || this.#textRestless ? null : siblings?.reach(i);
      if (kept) {
        this.#innerRestless |= kept.restless;
        i += kept.span - 1;
      } else if (child instanceof Element) {
        this.#visit(child, context);
      } else if (reads && child instanceof Text) {
        this.#addText(child, el, apart, context);
      }
    }
    siblings?.end(this.#textLine !== null || this.#textRestless !== 0);
  }

  /** @type {(el: Element, tag: string, childless: boolean) => void} */
  #suspect(el, tag, childless) {
    const likely = childless || tag.includes("-");
    if (!likely && (probed.has(el) || (suspects.length >= maxProbes && !onScreen(boxOf(el))))) return;
    const height = likely ? boxOf(el).height : 0;
    if (probed.get(el) !== height) suspects.push(el);
    probed.set(el, height);
  }

  /** Notes what else than a mutation in or above an element can change its lines. @type {(el: Element, tag: string, bare: boolean) => void} */
  #noteDependencies(el, tag, bare) {
    const { cutter } = this;
    if (fieldTags.has(tag)) cutter.probe(el, stateOfField);
    if (tag.includes("-") && !shadowOf(el)) cutter.probe(el, stateOfCustom);
    if (bare) return;
    if (attr(el, "popover") !== null) cutter.probe(el, isPopoverOpen);
    for (const name of referringAttributes) {
      for (const id of attr(el, name)?.split(/\s+/) ?? []) this.dependencies.push({ id, el });
    }
    const id = attr(el, "id");
    if (id && "labels" in el) this.dependencies.push({ id, el });
  }

  /** @type {(el: Element, outer: Context) => void} */
  #visit(el, outer) {
    const { cutter } = this, tag = tagOf(el), bare = isBare(el);
    this.elements++;
    cutter.cost++;
    this.#noteDependencies(el, tag, bare);
    if (!bare && ((attr(el, "aria-hidden") === "true" && !showsOutput(el)) || attr(el, "inert") !== null)) return;
    const style = styleOf(el), display = style.display;
    if (display === "none" || drawsValue(el)) return;
    if (cutter.lines >= maxLines || this.#nesting >= maxDepth) {
      this.cut = true;
      return;
    }
    const renewed = outer.renewed || this.#renewed?.has(el) === true, shadow = shadowOf(el);
    const hollow = opaque.has(tag) || (!bare && style.contentVisibility === "hidden");
    const children = hollow ? [] : shadow ? childrenOf(el) : knownChildren(el);
    if (shadow) {
      watch(shadow);
      this.roots.push(shadow);
    } else if (mayHost(tag)) {
      this.#suspect(el, tag, children.length === 0);
    }

    const position = outer.away && bare ? "" : style.position, firstExtent = cutter.extents.length;
    const away = outer.away ? position !== "fixed" : compactTags.has(tag) && display !== "contents" && !this.#sees(el);
    const context = { depth: outer.depth, away, visible: style.visibility === "visible", pointer: outer.pointer, mute: outer.mute, restless: outer.restless | restlessness(el), renewed };
    if (context.restless) cutter.restless.push(context.restless);
    this.#innerRestless |= context.restless;
    let role = context.visible ? roleOf(el) : "";
    let clickable = false;
    if (controlRoles.has(role)) {
      context.pointer = true;
    } else if (context.visible) {
      clickable = isClickable(el, tag, bare, style, outer.pointer);
      context.pointer ||= clickable;
    }
    const scroller = !bare && display !== "inline" && mayScroll(style) && !sheetOf(el), scroll = scroller ? stateOfScroller(el) : "";
    if (scroller) cutter.probe(el, stateOfScroller);
    // A calendar's day has a name that its text does not give.
    const namedCell = role === "gridcell" && (attr(el, "aria-label") ?? attr(el, "aria-labelledby")) !== null;
    const cell = cellRoles.has(role) && !clickable && !namedCell;
    if (!role && (clickable || scroll)) role = clickable ? "generic" : "region";
    const block = !cell && !display.startsWith("inline") && display !== "contents";

    this.#nesting++;
    if (role && !cell && (clickable || namedCell || controlRoles.has(role) || (structureRoles.has(role) && !(outer.mute && role !== "iframe")))) {
      this.#emit(el, role, children, context, clickable, scroll);
    } else {
      if (block) this.#flush();
      this.#textRestless |= context.restless;
      if (tag === "br") this.#text += " ";
      this.#descend(el, children, context);
      if (cell && this.#textLine && attr(el, "aria-checked") !== null) this.#text += attr(el, "aria-checked") === "true" ? "checked" : "unchecked";
      if (block) this.#flush();
      else if (cell && this.#textLine) this.#text += " | ";
      else if (display !== "inline" && display !== "contents") this.#text += " ";
    }
    this.#nesting--;
    if (position === "absolute" || position === "fixed" || position === "sticky") cutter.float(el, firstExtent);
  }

  /** @type {(el: Element, role: string, children: Node[], context: Context, clickable: boolean, scroll: string) => void} */
  #emit(el, role, children, context, clickable, scroll) {
    this.#flush();
    const { cutter } = this, control = clickable || controlRoles.has(role);
    const name = nameOf(el, role);
    const summed = namedByContent.has(role) || (role === "generic" && name.length <= maxClickableName);
    /** @type {Line} */
    const line = {
      node: el, id: 0, depth: context.depth,
      flags: (!context.away && this.#sees(el) ? IN_VIEW : 0) | (control ? CONTROL : 0) | (el === this.#focused ? FOCUSED : 0) | (control || !withoutRef.has(role) ? HAS_REF : 0) | context.restless,
      role, name, shown: role === "generic" && !summed ? "" : name, states: statesOf(el, role), value: valueOf(el) ?? "",
    };
    if (clickable) line.states += attr(el, "draggable") === "true" ? " draggable" : " clickable";
    line.states += scroll;
    if (line.value && isSecret(el)) {
      this.passwords.push(line.value);
      line.value = "";
      line.flags |= SECRET;
    }
    // The driver looks for frames and passwords only in what is new.
    if (role === "iframe" || line.flags & SECRET) cutter.neverKeep(el);
    cutter.add(line);
    const before = cutter.lines;
    if (el instanceof HTMLSelectElement && role === "listbox") children = childrenOf(el);
    else if (el instanceof HTMLSelectElement) line.states += optionsOf(el);
    if (leafRoles.has(role) || isEditor(el)) return;
    // Text that a label has replaced, as in <button aria-label="Cart">3</button>, is still news.
    const mute = summed && (attr(el, "aria-label") === null || name.includes(squeeze(el.textContent ?? "")));
    const outside = this.#innerRestless;
    this.#innerRestless = 0;
    this.#descend(el, children, { depth: context.depth + 1, away: context.away, visible: true, pointer: context.pointer, mute, restless: context.restless, renewed: context.renewed });
    this.#flush();
    const inside = this.#innerRestless;
    this.#innerRestless |= outside;
    if (summed) line.flags |= inside;
    if (control || name || scroll) return;
    if (cutter.lines === before && !role.endsWith("dialog")) cutter.remove(line);
    const only = cutter.lines === before + 1 ? cutter.lastLine() : null;
    if (only?.role !== "text") return;
    cutter.remove(only);
    line.shown = only.shown;
    line.flags |= inside;
  }
}

/** @type {(select: HTMLSelectElement) => string} */
function optionsOf(select) {
  const labels = [...select.options].slice(0, maxOptions).map((option) => squeeze(option.label));
  const more = select.options.length - labels.length;
  return ` options=${JSON.stringify(labels)}${more ? `+${more}` : ""}`;
}
