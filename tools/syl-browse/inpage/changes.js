// Tells the driver when the page changes, so that it need not poll.
import { isPassword } from "./dom.js";

/** A page that nobody has looked at for armedFor is left in peace. Both are in milliseconds. */
const armedFor = 3000, leastGap = 4;
let armedUntil = 0, toldAt = -Infinity, due = false, ownCallbacks = 0, markedCallbacks = 0;
/** @type {WeakSet<Node>} */
const watched = new WeakSet();

/** Sends a word to the driver, through the binding that only this world has. @type {(word: string) => void} */
export const tell = (word) => Reflect.get(globalThis, "sylTell")?.(word);

function changed() {
  const now = performance.now();
  if (due || now > armedUntil) return;
  if (now - toldAt >= leastGap) {
    toldAt = now;
    tell("changed");
    return;
  }
  due = true;
  ownCallbacks++;
  setTimeout(() => {
    due = false;
    changed();
  }, leastGap);
}

const observer = new MutationObserver((records) => {
  for (const { target, attributeName, oldValue } of records) {
    if (attributeName === "type" && oldValue === "password" && target instanceof Element) isPassword(target, true);
  }
  // Some editors and focus traps write the same value over and over.
  const differs = (/** @type {MutationRecord} */ { type, target, attributeName, oldValue }) =>
    type !== "attributes" || Element.prototype.getAttribute.call(target, attributeName ?? "") !== oldValue;
  if (records.some(differs)) changed();
});

/** @type {(root: Document | ShadowRoot) => void} */
export function watch(root) {
  if (watched.has(root)) return;
  watched.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
  root.addEventListener("scroll", changed, { capture: true, passive: true });
}

/** Asks for word of changes. Each look asks again. */
export function arm() {
  watch(document);
  armedUntil = performance.now() + armedFor;
}

/** Goes up with each timer, frame or idle callback that the page asks for: all worlds draw their ids from the same counters. */
function callbacks() {
  const nothing = () => {}, timer = setTimeout(nothing), frame = requestAnimationFrame(nothing), idle = requestIdleCallback(nothing);
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  cancelIdleCallback(idle);
  return timer + frame + idle - (ownCallbacks += 3);
}

/** Notes what the page has put off so far, before an input. */
export function mark() {
  markedCallbacks = callbacks();
}

/** Whether the page, once it has drawn a frame and run its queued tasks, has put off nothing since the mark. */
export async function atRest() {
  const putOff = () => callbacks() !== markedCallbacks || document.getAnimations().some(({ playState }) => playState === "running");
  if (putOff()) return false;
  ownCallbacks++;
  const [stores] = await Promise.all([indexedDB.databases(), new Promise(requestAnimationFrame)]);
  await Reflect.get(globalThis, "scheduler").postTask(() => {}, { priority: "background" });
  return stores.length === 0 && !putOff();
}
