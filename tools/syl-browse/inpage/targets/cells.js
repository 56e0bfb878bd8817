// A grid's cell, by its column's header and its row.
import { attr, boxOf, is, isRendered, nearest, squeeze } from "../nodes/dom.js";
import { nameOf } from "../nodes/names.js";
import { elementOf, idOf, Rows } from "../nodes/refs.js";
import { cellRoles, roleOf } from "../nodes/roles.js";

const gridSelector = "table,[role=grid],[role=treegrid],[role=table]";

/** A header that stays in place may be a table of its own, just before that of the rows. @type {(header: Element, grid: Element) => boolean} */
function heads(header, grid) {
  const own = header.closest(gridSelector), around = nearest(grid, (el) => el.contains(header));
  const grids = [...(around?.querySelectorAll(gridSelector) ?? [])];
  return grid.contains(header) || (own !== null && !own.querySelector("td,[role=gridcell],[role=cell]") && grids.indexOf(own) === grids.indexOf(grid) - 1);
}

/** @type {(cell: Element) => Element | null} */
function soleControlOf(cell) {
  const controls = [...cell.querySelectorAll("button,input,[role]")].filter((el) => /^(button|checkbox|switch)$/.test(roleOf(el)) && isRendered(el));
  return controls.length === 1 && squeeze(controls[0].textContent ?? "") === squeeze(cell.textContent ?? "") ? controls[0] : null;
}

/**
 * The cell under the header that holds one id, in the row of another, or null. A control that is all the cell holds takes
 * its place, and with field, so does the one field in it.
 * @type {(headerId: number, rowId: number, field: boolean) => {id: number, role: string, name: string} | null}
 */
export function cellUnder(headerId, rowId, field) {
  const header = nearest(elementOf(headerId), (el) => roleOf(el) === "columnheader"), row = elementOf(rowId);
  const grid = nearest(row, (el) => is(el, gridSelector));
  if (!header || !row || !grid || row.contains(header) || !heads(header, grid)) return null;
  // A grid with pinned columns draws a row in parts.
  const index = attr(row, "aria-rowindex"), middle = boxOf(header).left + boxOf(header).width / 2;
  const parts = index ? [...grid.querySelectorAll("[aria-rowindex]")].filter((part) => attr(part, "aria-rowindex") === index) : [row];
  const cells = parts.flatMap((part) => [...part.querySelectorAll("td,th,[role]")]).filter((el) => cellRoles.has(roleOf(el)));
  const column = attr(header, "aria-colindex");
  const cell = cells.find((el) => (column && attr(el, "aria-colindex") ? attr(el, "aria-colindex") === column : boxOf(el).left <= middle && middle < boxOf(el).right));
  if (!cell) return null;
  const fields = field ? [...cell.querySelectorAll("input:not([type=hidden]),select,textarea,[contenteditable]")] : [];
  const el = fields.length === 1 ? fields[0] : (soleControlOf(cell) ?? cell), role = roleOf(el);
  return { id: idOf(el, role, nameOf(el, role), new Rows(), true, false), role, name: nameOf(el, el === cell ? "generic" : role) };
}
