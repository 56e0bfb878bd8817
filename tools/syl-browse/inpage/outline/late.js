// Signs that a page has more to show, such as a timer that fetches suggestions once typing pauses.
import { timersSoFar } from "./changes.js";
import { attr, is } from "../nodes/dom.js";
import { elementOf } from "../nodes/refs.js";

/** The count of timers when the latest key or text arrived. */
let timersAtInput = Infinity;

for (const type of ["keydown", "beforeinput"]) {
  addEventListener(type, ({ isTrusted }) => { if (isTrusted) timersAtInput = Math.min(timersAtInput, timersSoFar()); }, { capture: true, passive: true });
}

/** Says "" if the text in an id's field set no timer, "search" if the field is there to search or suggest, and else "other". @param {number} id */
export function putOffBy(id) {
  const el = elementOf(id), set = timersSoFar() > timersAtInput;
  timersAtInput = Infinity;
  if (!set || !(el instanceof HTMLInputElement)) return "";
  const marked = is(el, "[type=search],[role=combobox],[role=searchbox],[aria-autocomplete],[aria-controls],[role=search] *,[role=combobox] *");
  return marked || /search|filter|find/i.test(["placeholder", "aria-label", "name"].map((name) => attr(el, name)).join()) ? "search" : "other";
}

/** Whether the document has a script from a file, as an app has that draws itself. */
export const loadsScripts = () => document.querySelector("script[src]") !== null;
