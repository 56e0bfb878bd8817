// Where the caret is and what is selected. A key that only moves those has still done something.
import { focusedElement } from "../nodes/dom.js";
import { editContextOf } from "../nodes/editors.js";

/** @type {unknown[]} */
let lastCaret = [];
let caretMoves = 0;

/** Counts the looks at which the caret or the selection was not as at the look before. */
export function countCaretMoves() {
  const el = focusedElement(), page = getSelection();
  const own = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el : el && editContextOf(el);
  const caret = [own?.selectionStart, own?.selectionEnd, page?.anchorNode, page?.anchorOffset, page?.focusNode, page?.focusOffset];
  if (caret.some((part, i) => part !== lastCaret[i])) caretMoves++;
  lastCaret = caret;
  return caretMoves;
}
