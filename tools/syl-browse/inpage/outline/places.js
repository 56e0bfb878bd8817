// Where lines are, for a search by what is near: their boxes, and the elements around them.
import { attr, boxOf, parentOf, tagOf } from "../nodes/dom.js";

const rowRoles = new Set(["row", "listitem"]);

/** Writes the places of one outline's lines, as outline.go reads them. */
export class Places {
  /** The kind of each container, and the ids and kinds from the root down to it. @type {Map<Element, {kind: number, path: string}>} */
  #containers = new Map();
  /** Elements are of one kind if their tag and first class are the same, and their parents are of one kind. @type {Map<string, number>} */
  #kinds = new Map();
  #range = document.createRange();
  #rowDepth = Infinity;

  /** Takes the lines in order. One inside a row gets no place, as the row says what it is near. @type {(node: Element | Text, depth: number, role: string) => string} */
  next(node, depth, role) {
    if (depth > this.#rowDepth) return "";
    this.#rowDepth = rowRoles.has(role) ? depth : Infinity;
    if (this.#rowDepth === depth) return "";
    if (node instanceof Text) this.#range.selectNode(node);
    const box = node instanceof Text ? this.#range.getBoundingClientRect() : boxOf(node);
    return [box.left, box.top, box.right, box.bottom].map(Math.round).join(" ") + this.#container(parentOf(node)).path;
  }

  /** @type {(el: Element | null) => {kind: number, path: string}} */
  #container(el) {
    if (!el) return { kind: 0, path: "" };
    let known = this.#containers.get(el);
    if (!known) {
      const parent = this.#container(parentOf(el));
      const build = `${parent.kind} ${tagOf(el)} ${attr(el, "class")?.trim().split(/\s/)[0] ?? ""}`;
      const kind = this.#kinds.get(build) ?? this.#kinds.size + 1;
      this.#kinds.set(build, kind);
      known = { kind, path: `${parent.path} ${this.#containers.size + 1} ${kind}` };
      this.#containers.set(el, known);
    }
    return known;
  }
}
