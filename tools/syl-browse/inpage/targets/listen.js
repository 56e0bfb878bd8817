// Hears input before the page does, through the listeners of early.js.

/** @type {Map<string, Set<(event: Event) => void>>} */
const hearers = new Map();
/** @type {Event | null} */
let lastHeard = null;

/** @param {Event} event */
function hear(event) {
  if (event === lastHeard) return;
  lastHeard = event;
  hearers.get(event.type)?.forEach((hearer) => hearer(event));
}

Reflect.set(globalThis, "sylHear", hear);

/** Call it before each gesture: a document that was there before the driver has no early listeners, and document.open() drops them. @type {(types: string[], hearer: (event: Event) => void) => void} */
export function listenFirst(types, hearer) {
  for (const type of types) {
    hearers.set(type, (hearers.get(type) ?? new Set()).add(hearer));
    addEventListener(type, hear, true);
  }
}
