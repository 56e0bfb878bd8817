// Which elements are there to be clicked, though no role says so.
import { attr } from "./dom.js";

/** Whether an element without a control's role is made to be clicked. @type {(el: Element, tag: string, bare: boolean, style: CSSStyleDeclaration) => boolean} */
export function isClickable(el, tag, bare, style) {
  if (tag === "body" || tag === "html") return false;
  if (el instanceof HTMLLabelElement && el.control) return !el.control.checkVisibility({ visibilityProperty: true });
  return style.cursor === "pointer" || (!bare && (attr(el, "onclick") !== null || attr(el, "draggable") === "true"));
}
