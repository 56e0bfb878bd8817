// Sliders that a page draws itself. Their scale is not known and need not be linear, so a value is found as a
// person finds it: drag, look, correct, and make the last steps with the arrow keys.
import { aim } from "../targets/aim.js";
import { attr, boxOf, childrenOf, is, nearest, opaque, parentOf, styleOf, tagOf } from "../nodes/dom.js";
import { fieldOf } from "./fields.js";
import { isIconSized } from "../nodes/icons.js";
import { nameOf } from "../nodes/names.js";
import { roleOf } from "../nodes/roles.js";
import { removed } from "../nodes/refs.js";

/** The shortest track in pixels, how far up from its thumb it and its readout may be, and the most moves of each kind. */
const minTrack = 60, maxTrackDistance = 4, maxReadoutElements = 60, maxDrags = 10, maxKeyRounds = 4, maxSteps = 1000;

/** A comma before three digits sets off thousands, and any other is a decimal point. @type {(text: string | null) => number[]} */
function numbersIn(text) {
  const found = text?.replaceAll("−", "-").match(/(?:(?<![\d\w])-)?\d+(?:,\d{3})*(?:[.,]\d+)?/g) ?? [];
  return found.map((number) => Number(number.replace(/,(?=\d{3})/g, "").replace(",", ".")));
}

/** @type {(box: DOMRect) => boolean} */
const isLong = ({ width, height }) => Math.max(width, height) >= Math.max(minTrack, 2 * Math.min(width, height)) && Math.min(width, height) >= 1;

/** The bar along which a slider moves, which may be the element itself. @type {(el: Element) => Element | null} */
function trackOf(el) {
  /** @type {Element | null} */
  let up = el;
  for (let distance = 0; up && distance <= maxTrackDistance; distance++, up = parentOf(up)) {
    if (isLong(boxOf(up))) return up;
  }
  return null;
}

/** A number on the page, and the element that shows it. @typedef {{value: number, el: Element}} Readout */

/** @type {(el: Element) => Readout[]} */
function numbersShownIn(el) {
  const own = (/** @type {string} */ text) => numbersIn(text).map((value) => ({ value, el }));
  if (el instanceof HTMLInputElement) return own(el.value);
  if (opaque.has(tagOf(el)) || styleOf(el).display === "none") return [];
  return childrenOf(el).flatMap((child) => (child instanceof Element ? numbersShownIn(child) : child instanceof Text ? own(child.data) : []));
}

/** The largest small box around a track, in which a slider without ARIA shows its value. @type {(track: Element) => Element} */
function surroundingsOf(track) {
  let scope = track;
  for (let distance = 0, up = parentOf(track); up && distance < maxTrackDistance; distance++, up = parentOf(up)) {
    if (up === document.documentElement || Element.prototype.getElementsByTagName.call(up, "*")[maxReadoutElements]) break;
    scope = up;
  }
  return scope;
}

/** Whether an element is a slider: by its role, or as a thumb on a track with a number nearby. @type {(el: Element) => boolean} */
export function isSlider(el) {
  if (roleOf(el)) return roleOf(el) === "slider";
  const track = isIconSized(el) && styleOf(el).position !== "static" ? trackOf(el) : null;
  if (!track || !/slider|range|thumb|knob/i.test([el, track].map((part) => `${attr(part, "class")} ${attr(part, "id")}`).join())) return false;
  return numbersShownIn(surroundingsOf(track)).length > 0;
}

/** The value that ARIA gives, as the outline shows it, and the ends of its scale if they are known. @type {(el: Element) => {now?: number, min?: number, max?: number}} */
export function ariaScale(el) {
  const [now, min, max] = ["now", "min", "max"].map((name) => numbersIn(attr(el, `aria-value${name}`))[0]);
  const worded = numbersIn(attr(el, "aria-valuetext"));
  if (worded.length !== 1) return { now, min, max };
  return Math.abs(worded[0] - now) <= 0.051 ? { now: worded[0], min, max } : { now: worded[0] };
}

/**
 * The search for a value. Places are pixels from the start of the track. before is the numbers that showed around it,
 * and readout which of those is its value, or with unsure, may be. tried is the place of the drag that is under way.
 * @typedef {{goal: number, track: Element | null, before: number[], readout: number, unsure?: boolean, samples: {place: number, value: number}[], tried?: number,
 *   drags: number, keyRounds: number, pressed?: {from: number, steps: number}}} Slide
 */

/** @type {WeakMap<Element, Slide>} */
const slides = new WeakMap();

/** @type {(el: Element, slide: Slide) => number | undefined} */
function sliderValue(el, slide) {
  const { now } = ariaScale(el);
  if (now !== undefined || !slide.track) return now;
  const numbers = numbersShownIn(surroundingsOf(slide.track));
  if (numbers.length !== slide.before.length) return undefined;
  if (slide.readout < 0) chooseReadout(el, slide, numbers);
  return numbers[slide.readout]?.value;
}

/** Takes the number that has changed with the slider. Of several, such as a count and its price, it takes the one beside the slider's name. @type {(el: Element, slide: Slide, numbers: Readout[]) => void} */
function chooseReadout(el, slide, numbers) {
  const changed = numbers.filter(({ value }, i) => value !== slide.before[i]), name = nameOf(el, "slider").toLowerCase();
  const wordsAround = (/** @type {Readout} */ shown) => nearest(shown.el, (up) => /\p{L}/u.test(up.textContent ?? ""))?.textContent?.toLowerCase() ?? "";
  const named = changed.filter((shown) => name && wordsAround(shown).includes(name)), likely = named.length ? named : changed;
  slide.readout = numbers.indexOf(likely[0]);
  slide.unsure = likely.some(({ value }) => value !== likely[0].value);
}

/** Prepares to set a slider, or says why it takes no such value. @type {(id: number, value: string) => import("../nodes/refs.js").Problem | null} */
export function beginSlide(id, value) {
  const el = fieldOf(id), wanted = numbersIn(value);
  if (!el) return removed;
  const { min = -Infinity, max = Infinity } = ariaScale(el), track = trackOf(el);
  if (wanted.length !== 1 || wanted[0] < min || wanted[0] > max) {
    return { code: "invalid", message: `takes a number${isFinite(min) && isFinite(max) ? ` from ${min} to ${max}` : ""}` };
  }
  slides.set(el, { goal: wanted[0], track, before: track ? numbersShownIn(surroundingsOf(track)).map((shown) => shown.value) : [], readout: -1, samples: [], drags: 0, keyRounds: 0 });
  return null;
}

/** Where to try next: between the closest samples on either side of the goal, or else in line with the outermost. @type {(slide: Slide) => number | undefined} */
function interpolate({ samples, goal, drags }) {
  const sorted = samples.toSorted((a, b) => a.place - b.place);
  const crossing = sorted.findIndex((sample, i) => i > 0 && sample.value > goal !== sorted[i - 1].value > goal);
  const [a, b] = crossing > 0 ? sorted.slice(crossing - 1) : [sorted[0], sorted.at(-1)];
  if (!a || !b || a.value === b.value) return undefined;
  // On a scale with steps or bends, a straight line may creep up on the goal from one side.
  const share = crossing > 0 && drags >= 3 && drags % 2 ? 0.5 : (goal - a.value) / (b.value - a.value);
  return a.place + share * (b.place - a.place);
}

/** @typedef {{x: number, y: number}} Offset */
/** A drag, as offsets from where the slider is aimed at, and where the pointer then rests. @typedef {{from: Offset, to: Offset, rest: Offset}} Drag */

/** @type {(id: number, el: Element, slide: Slide, value: number | undefined) => Drag | null} */
function nextDrag(id, el, slide, value) {
  const { x, y } = aim(id, true), { min, max } = ariaScale(el);
  if (!slide.track || slide.drags >= maxDrags || x === undefined || y === undefined) return null;
  const bar = boxOf(slide.track), upright = bar.height > bar.width, length = upright ? bar.height : bar.width;
  const aimed = upright ? y - bar.top : x - bar.left;
  const ranged = min !== undefined && max !== undefined && value !== undefined && max > min;
  const shareOf = (/** @type {number} */ number) => (ranged ? (number - min) / (max - min) : 0.5);
  // A thumb shows by its place which way the scale runs, unless it is near the middle.
  const lean = el === slide.track ? 0 : (aimed / length - 0.5) * (shareOf(value ?? 0) - 0.5);
  const reversed = Math.abs(lean) > 0.01 ? lean < 0 : upright || styleOf(el).direction === "rtl";
  const placeOfValue = (/** @type {number} */ number) => length * (reversed ? 1 - shareOf(number) : shareOf(number));
  const here = el === slide.track ? Math.min(Math.max(placeOfValue(value ?? 0), 2), length - 2) : aimed;

  if (value !== undefined) slide.samples.push({ place: slide.tried ?? here, value });
  const moved = slide.samples.some((sample) => sample.value !== value);
  if (slide.drags >= (is(el, "[tabindex]") && ranged ? 1 : 3) && !moved) return null;
  const guess = ranged && !slide.drags ? placeOfValue(slide.goal) : here + (here < length / 2 ? length : -length) / 4;
  const place = Math.min(Math.max(interpolate(slide) ?? guess, -2), length + 2);
  if (slide.drags && slide.samples.some((sample) => Math.abs(sample.place - place) < 0.25)) return null;
  slide.tried = place;
  slide.drags++;
  const offset = (/** @type {number} */ along) => (upright ? { x: 0, y: along - aimed } : { x: along - aimed, y: 0 });
  // A rating shows the value under the pointer, whatever it holds. A thumb may show its own only there.
  const to = offset(place), beside = upright ? { x: bar.right + 2 - x, y: to.y } : { x: to.x, y: bar.bottom + 2 - y };
  return { from: offset(here), to, rest: el === slide.track ? beside : to };
}

/** One key first, to learn the size of a step, and then as many as are missing. @type {(el: Element, slide: Slide, value: number) => {key?: string, times?: number}} */
function nextKeys(el, slide, value) {
  const { pressed, goal } = slide;
  slide.drags = maxDrags;
  if (!is(el, "[tabindex],a[href],button") || ++slide.keyRounds > maxKeyRounds || pressed?.from === value) return {};
  const steps = pressed ? Math.round(((goal - value) * pressed.steps) / (value - pressed.from)) : Math.sign(goal - value);
  if (!steps || Math.abs(steps) > maxSteps) return {};
  slide.pressed = { from: value, steps };
  const [less, more] = attr(el, "aria-orientation") === "vertical" ? ["ArrowDown", "ArrowUp"] : ["ArrowLeft", "ArrowRight"];
  return { key: steps > 0 ? more : less, times: Math.abs(steps) };
}

/** The next input that brings a slider closer to its value, or nothing. @type {(id: number) => {drag?: Drag, key?: string, times?: number}} */
export function nextSlide(id) {
  const el = fieldOf(id), slide = el && slides.get(el);
  const value = slide ? sliderValue(el, slide) : undefined;
  if (!slide || value === slide.goal) return {};
  const drag = nextDrag(id, el, slide, value);
  return drag ? { drag } : value === undefined ? {} : nextKeys(el, slide, value);
}

/** Whether a slider has its value, or null if it shows none, or has no steps and is as close as the value's digits say. @type {(id: number) => boolean | null} */
export function hasSlid(id) {
  const el = fieldOf(id), slide = el && slides.get(el);
  if (!slide || slide.unsure) return null;
  const value = sliderValue(el, slide), digits = String(slide.goal).split(".")[1]?.length ?? 0;
  if (value === undefined) return slide.readout < 0 && !slide.before.includes(slide.goal) ? false : null;
  return value === slide.goal || (Number(value.toFixed(digits)) === slide.goal && slide.goal !== 0 ? null : false);
}
