// A large page's outline is kept as a tree of parts. Each is the lines of some siblings in a row, and it stands in
// for a walk of them as long as it is untouched and out of view.
import { neighboursOf, topOf, viewport } from "../nodes/dom.js";
import { touch } from "./touched.js";

/** @typedef {import("./walk.js").Line} Line */
/** Something that changes a node's line with no mutation, and so is asked at each look. @typedef {{node: Node, changed: () => boolean}} Probe */

/** A part ends once it has cost as much as a walk of partCost elements. One that is kept costs keptCost. */
const partCost = 48, keptCost = 4, groupSize = 8, maxLevel = 6;
/** Far down a page, positions are rounded by up to this many pixels. */
const leeway = 1;
const maxNeighbours = 4;

/** The heights between which some nodes lie, tied to the first and last of them. */
class Extent {
  /** @param {Element | Text} node @param {number} top @param {number} bottom */
  constructor(node, top, bottom) {
    this.first = this.last = node;
    this.firstTop = this.lastTop = this.top = top;
    this.bottom = bottom;
  }

  /** @type {(extents: Extent[]) => Extent | null} */
  static around(extents) {
    if (!extents.length) return null;
    const all = new Extent(extents[0].first, extents[0].firstTop, -Infinity);
    for (const { top, bottom, last, lastTop } of extents) {
      all.top = Math.min(all.top, top);
      all.bottom = Math.max(all.bottom, bottom);
      all.last = last;
      all.lastTop = lastTop;
    }
    return all;
  }

  get inView() {
    return this.top < viewport().height + leeway && this.bottom > -leeway;
  }

  /** Moves along with its nodes, and says whether they were out of view, still are, and have kept their distance. */
  staysAway() {
    if (this.inView) return false;
    const shift = topOf(this.first) - this.firstTop;
    this.firstTop += shift;
    this.lastTop += shift;
    this.top += shift;
    this.bottom += shift;
    return !this.inView && Math.abs(topOf(this.last) - this.lastTop) <= leeway;
  }
}

export class Part {
  /** The group that it is in. Many parts of one parent are grouped, and the groups again, so that a look need not ask each. @type {Part | null} */
  group = null;
  /** It is 0 for a part that is no group, and higher than that of any member. */
  level = 0;
  /** Where its nodes began among their siblings, when it was last met. */
  start = 0;
  spoiled = false;
  /** The latest walk that has kept it, and where its lines began in the outline before that. */
  keptBy = /** @type {Cutter | null} */ (null);
  from = 0;

  /**
   * @param {(Line | Part)[]} items
   * @param {{parent: Element | null, key: number, nodes: Node[], span: number, extent: Extent | null, probes: Probe[], restless: number}} facts
   *   key stands for all that the parent passed down, and span counts the siblings. A group has no nodes of its own.
   */
  constructor(items, { parent, key, nodes, span, extent, probes, restless }) {
    this.items = items;
    /** @type {number} */
    this.lines = items.reduce((sum, item) => sum + (item instanceof Part ? item.lines : 1), 0);
    this.parent = parent;
    this.key = key;
    this.nodes = nodes;
    this.span = span;
    this.extent = extent;
    this.probes = probes;
    this.restless = restless;
  }
}

/** The part that has a node among its siblings. @type {WeakMap<Node, Part>} */
const partOfNode = new WeakMap();
/** The kept parts that have probes. @type {Set<Part>} */
const probing = new Set();

/** @type {(part: Part) => void} */
export function enlist(part) {
  for (const node of part.nodes) partOfNode.set(node, part);
  if (part.probes.length) probing.add(part);
}

/** @type {(part: Part) => void} */
export function retire(part) {
  part.spoiled = true;
  for (const node of part.nodes) partOfNode.delete(node);
  probing.delete(part);
}

export function runProbes() {
  for (const { probes } of probing) {
    for (const probe of probes) {
      if (probe.changed()) touch(probe.node);
    }
  }
}

/** Has the parts of a node and of its neighbours walked anew. An icon may be named after the words beside it. @type {(node: Node) => void} */
export function spoil(node) {
  for (const near of neighboursOf(node, maxNeighbours)) {
    for (let part = partOfNode.get(near) ?? null; part && !part.spoiled; part = part.group) part.spoiled = true;
  }
}

/** Collects what one walk finds. What no part has taken yet is at the end of each list. */
export class Cutter {
  /** @type {(Line | Part)[]} */
  items = [];
  /** @type {Extent[]} */
  extents = [];
  /** @type {Probe[]} */
  probes = [];
  /** The flags of restless.js that were met. @type {number[]} */
  restless = [];
  lines = 0;
  cost = 0;
  keptAny = false;

  /** @param {Line} line */
  add(line) {
    this.items.push(line);
    this.lines++;
  }

  /** The latest line that no part has taken. */
  lastLine() {
    return /** @type {Line | undefined} */ (this.items.findLast((item) => !(item instanceof Part)));
  }

  /** @param {Line} line */
  remove(line) {
    this.items.splice(this.items.lastIndexOf(line), 1);
    this.lines--;
  }

  /** Notes a box that decides whether a line is in view. @type {(node: Element | Text, box: DOMRect) => void} */
  measured(node, { top, bottom, right }) {
    if (top || bottom || right) this.extents.push(new Extent(node, top, bottom));
  }

  /** Has a node touched once read gives another value. @type {<T extends Node>(node: T, read: (node: T) => unknown) => void} */
  probe(node, read) {
    const value = read(node);
    this.probes.push({ node, changed: () => read(node) !== value });
  }

  /** Has a node walked at every look. @param {Node} node */
  neverKeep(node) {
    this.probes.push({ node, changed: () => true });
  }

  /** Follows the extents from an index on by themselves: their element does not move with its neighbours. @type {(el: Element, from: number) => void} */
  float(el, from) {
    const extent = Extent.around(this.extents.splice(from));
    if (extent) this.probes.push({ node: el, changed: () => !extent.staysAway() });
  }

  /** Returns the part that holds all. */
  finish() {
    return new Part(this.items, { parent: null, key: 0, nodes: [], span: 0, extent: null, probes: this.probes, restless: 0 });
  }
}

/** Cuts the children of one element into parts, as they are walked. */
export class Siblings {
  #cutter;
  #parent;
  #children;
  #key;
  #mayKeep;
  #firstItem;
  #parts = 0;
  /** Where the open part begins: among the children, or -1 before the first place to cut, and in each of the cutter's counts. */
  #start = -1;
  #items = 0;
  #extents = 0;
  #probes = 0;
  #restless = 0;
  #lines = 0;
  #cost = 0;

  /** @param {Cutter} cutter @param {Element} parent @param {Node[]} children @param {number} key @param {boolean} mayKeep */
  constructor(cutter, parent, children, key, mayKeep) {
    this.#cutter = cutter;
    this.#parent = parent;
    this.#children = children;
    this.#key = key;
    this.#mayKeep = mayKeep;
    this.#firstItem = cutter.items.length;
  }

  /** Is called before a child, if no run of text is open. It returns the part that is kept from there on, if any. @type {(at: number) => Part | null} */
  reach(at) {
    const cutter = this.#cutter, kept = this.#mayKeep ? this.#keptAt(at) : null;
    if (kept || cutter.cost - this.#cost >= partCost) this.#close(at);
    if (kept) {
      kept.keptBy = cutter;
      kept.group = null;
      kept.start = at;
      cutter.keptAny = true;
      cutter.lines += kept.lines;
      this.#place(kept);
    }
    if (kept || this.#start < 0) this.#open(at + (kept?.span ?? 0));
    return kept;
  }

  /** Is called after the last child. @param {boolean} textIsOpen */
  end(textIsOpen) {
    if (!textIsOpen && (this.#parts || this.#cutter.cost - this.#cost >= partCost)) this.#close(this.#children.length);
    for (let level = 1; this.#parts > groupSize && level <= maxLevel; level++) this.#group(level);
  }

  /** @type {(at: number) => Part | null} */
  #keptAt(at) {
    const child = this.#children[at], part = partOfNode.get(child);
    if (!part || part.nodes[0] !== child || part.parent !== this.#parent || part.key !== this.#key) return null;
    return largestKept(part);
  }

  /** @param {number} at */
  #open(at) {
    const cutter = this.#cutter;
    this.#start = at;
    this.#items = cutter.items.length;
    this.#extents = cutter.extents.length;
    this.#probes = cutter.probes.length;
    this.#restless = cutter.restless.length;
    this.#lines = cutter.lines;
    this.#cost = cutter.cost;
  }

  /** Makes a part of the children before an index, unless they gave a single line, which their parent may take for its name. @param {number} at */
  #close(at) {
    const cutter = this.#cutter, start = this.#start;
    if (start < 0 || start === at || cutter.lines - this.#lines === 1) return;
    const part = new Part(cutter.items.splice(this.#items), {
      parent: this.#parent, key: this.#key, nodes: this.#children.slice(start, at), span: at - start,
      extent: Extent.around(cutter.extents.splice(this.#extents)), probes: cutter.probes.splice(this.#probes),
      restless: cutter.restless.splice(this.#restless).reduce((all, flags) => all | flags, 0),
    });
    part.start = start;
    cutter.cost = this.#cost;
    this.#place(part);
    this.#start = -1;
  }

  /** @param {Part} part */
  #place(part) {
    const cutter = this.#cutter;
    cutter.items.push(part);
    if (part.extent) cutter.extents.push(part.extent);
    if (part.restless) cutter.restless.push(part.restless);
    cutter.cost += keptCost;
    this.#parts++;
  }

  /** Makes groups of a level from the lower parts that follow one another. @param {number} level */
  #group(level) {
    const { items } = this.#cutter;
    /** @type {Part[]} */
    let members = [];
    const gather = () => {
      items.push(...(members.length > 1 ? [groupOf(members, level)] : members));
      this.#parts -= Math.max(0, members.length - 1);
      members = [];
    };
    for (const item of items.splice(this.#firstItem)) {
      const joins = item instanceof Part && item.parent === this.#parent && item.level < level, last = members.at(-1);
      if (last && !(joins && item.start === last.start + last.span && members.length < groupSize)) gather();
      if (joins) members.push(item);
      else items.push(item);
    }
    gather();
  }
}

/** The largest of a part and the groups that begin with it that can be kept. @type {(part: Part) => Part | null} */
function largestKept(part) {
  if (part.spoiled) return null;
  const group = part.group?.items[0] === part ? largestKept(part.group) : null;
  return group ?? (part.extent?.staysAway() === false ? null : part);
}

/** @type {(members: Part[], level: number) => Part} */
function groupOf(members, level) {
  const group = new Part(members, {
    parent: members[0].parent, key: members[0].key, nodes: [], span: members.reduce((sum, { span }) => sum + span, 0),
    extent: Extent.around(members.flatMap(({ extent }) => extent ?? [])), probes: [], restless: members.reduce((all, { restless }) => all | restless, 0),
  });
  group.level = level;
  group.start = members[0].start;
  for (const member of members) member.group = group;
  return group;
}
