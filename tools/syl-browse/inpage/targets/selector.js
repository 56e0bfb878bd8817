// Elements by CSS selector, through open and closed shadow roots.
import { isRendered, nearest, parentOf, shadowOf, squeeze, tagOf } from "../nodes/dom.js";
import { nameOf } from "../nodes/names.js";
import { elementOf, idOf, isRow, Rows } from "../nodes/refs.js";
import { roleOf } from "../nodes/roles.js";

const maxSelected = 1000, maxSelectedName = 200;

/** @type {(root: Document | ShadowRoot | Element, selector: string) => Element[]} */
function queryDeep(root, selector) {
  const query = root instanceof Element ? Element.prototype.querySelectorAll : root instanceof Document ? Document.prototype.querySelectorAll : root.querySelectorAll;
  let found = [...query.call(root, selector)];
  for (const el of [root, ...query.call(root, "*")]) {
    const shadow = el instanceof Element && shadowOf(el);
    if (shadow) found = found.concat(queryDeep(shadow, selector));
  }
  return found;
}

/** The values of all attributes, in one text. */
export function attributeValues() {
  const values = queryDeep(document, "*").flatMap((el) => Element.prototype.getAttributeNames.call(el).map((name) => Element.prototype.getAttribute.call(el, name)));
  return [...new Set(values)].join("\n");
}

/**
 * What tells each element from the others: the largest part of the page around it that holds no other, up to its row.
 * @type {(elements: Element[], rows: Rows) => (el: Element) => string}
 */
function nearTexts(elements, rows) {
  /** How many of the elements each ancestor holds. @type {Map<Element, number>} */
  const held = new Map();
  for (const el of elements) {
    for (let up = parentOf(el); up; up = parentOf(up)) held.set(up, (held.get(up) ?? 0) + 1);
  }
  return (el) => {
    const own = elements.length > 1 && nearest(el, (up) => isRow(up) || (held.get(parentOf(up) ?? up) ?? 0) > 1);
    const around = own && own !== el ? own : rows.of(el, true);
    return around ? squeeze(rows.text(around)) : "";
  };
}

/**
 * Finds the elements inside that of an id, or with 0 in the document. Hidden ones count only if all are hidden. Those
 * whose name or surroundings lack a keyword are left out.
 * @type {(id: number, selector: string, keyword: string, nearKeyword: string) => {found?: object[], problem?: import("../nodes/refs.js").Problem}}
 */
export function selectAll(id, selector, keyword, nearKeyword) {
  let all;
  try {
    all = queryDeep(elementOf(id) ?? document, selector);
  } catch {
    return { problem: { code: "invalid", message: "is not valid CSS" } };
  }
  const visible = all.filter((el) => isRendered(el));
  const elements = visible.length ? visible : all.filter((el) => tagOf(el) === "input");
  const rows = new Rows(), nearOf = nearTexts(elements, rows), found = [];
  const has = (/** @type {string} */ text, /** @type {string} */ word) => text.normalize("NFKC").toLowerCase().includes(word);
  for (const el of elements) {
    const role = roleOf(el) || "generic", name = nameOf(el, role), near = nearOf(el);
    const shown = name || nameOf(el, "generic");
    if (!has(shown, keyword) || (nearKeyword && !has(near, nearKeyword))) continue;
    found.push({ id: idOf(el, role, name, rows, true, elements.length > 1), role, name: shown.length > maxSelectedName && !keyword ? "" : shown, near });
    if (found.length === maxSelected) break;
  }
  return { found };
}
