// Finds the elements whose style may have changed since the last look, though neither they nor an ancestor mutated.
// A rule can come or go, or match by what is beside an element or by a state such as :hover, and an animation can run.
import { hasShadows } from "../nodes/dom.js";

/**
 * One selector of a rule that could change an outline.
 * @typedef {object} Rule
 * @property {string} text  the selector and declarations, after the conditions of the rules around them
 * @property {string} selector  gives the elements that it styles; "" if no query can
 * @property {string[]} classes  it matches nothing unless the page has all of these
 * @property {MediaQueryList[]} media
 * @property {number} reach
 * @property {boolean} generates  it may put text before or after an element
 */
/**
 * What a rule's effect depends on, besides the attributes of an element and its ancestors: nothing else, any of
 * the DOM, a state that no mutation shows, or what a selector does not say.
 */
const BY_ANCESTORS = 0, BY_TREE = 1, BY_STATE = 2, BY_ANYTHING = 3;
/** What the rules around a rule give it. @typedef {{text: string, selector: string, media: MediaQueryList[], reach: number, scoped: boolean}} Nest */

/** Properties that no outline reads. If they move things, the parts notice by themselves. */
const cosmetic = /^(color|background-(color|position|size|repeat|clip|origin|attachment)|border|outline|(box|text)-shadow|text-(decoration|underline|align)|font-(weight|style|size)|line-height|letter-spacing|margin|padding|transition|filter|z-index|fill|stroke)/;
const unreadPseudoElement = /::(-webkit-|selection|placeholder|marker|backdrop|file-selector-button|highlight|view-transition)/;
const ancestralClasses = /^(not|is|where|root|host|host-context|link|any-link|visited|lang|disabled|enabled|required|optional|scope)$/;
const treeClasses = /^(has|empty|(first|last|only|nth|nth-last)-(child|of-type))$/;

/** Takes out the escapes, strings and attribute tests of a selector, and leaves its length alone. @type {(selector: string) => string} */
const skeletonOf = (selector) => selector.replace(/\\.|\[(?:"(?:[^"\\]|\\.)*"|\\.|[^\]])*\]/g, (found) => (found[0] === "[" ? "%" : "_").repeat(found.length));

/** Splits a list of selectors, and gives each with its skeleton outside parentheses. @type {(list: string) => {selector: string, outer: string}[]} */
function selectorsOf(list) {
  const skeleton = skeletonOf(list) + ",", found = [];
  for (let i = 0, from = 0, open = 0, outer = ""; i < skeleton.length; i++) {
    const char = skeleton[i];
    if (char === "," && !open) {
      found.push({ selector: list.slice(from, i), outer });
      from = i + 1;
      outer = "";
      continue;
    }
    if (char === "(") open++;
    outer += open ? "%" : char;
    if (char === ")") open--;
  }
  return found;
}

/** @type {(selector: string) => number} */
function reachOf(selector) {
  const skeleton = skeletonOf(selector);
  let reach = /[+~]/.test(skeleton) ? BY_TREE : BY_ANCESTORS;
  for (const [, name] of skeleton.matchAll(/(?<!:):([\w-]+)/g)) {
    if (!ancestralClasses.test(name)) reach = Math.max(reach, treeClasses.test(name) ? BY_TREE : BY_STATE);
  }
  return reach;
}

/** @type {(selector: string, outer: string, declarations: string, nest: Nest) => Rule} */
function ruleOf(selector, outer, declarations, nest) {
  const names = [...outer.matchAll(/\.([\w\u0080-\uffff-]+)/g)].map(({ index, 0: found }) => selector.slice(index + 1, index + found.length));
  const listable = !nest.scoped && !/:host|::(part|slotted)/.test(selector);
  const reach = Math.max(nest.reach, reachOf(selector));
  return {
    text: `${nest.text}${selector}{${declarations}`, media: nest.media,
    selector: listable ? selector.replace(/::[\w-]+(\([^)]*\))?(:[\w-]+)*/g, ":is(*)") : "",
    classes: names.filter((name) => !/\\[\da-f]/i.test(name)).map((name) => name.replace(/\\(.)/g, "$1").toLowerCase()),
    reach: listable || reach === BY_ANCESTORS ? reach : BY_ANYTHING,
    generates: /::(before|after)/.test(selector) && /(^| )(content|all):/.test(declarations),
  };
}

/** A rule that may style anything. @type {(text: string, reach: number) => Rule} */
const blanketRule = (text, reach) => ({ text, selector: "", classes: [], media: [], reach, generates: reach === BY_ANYTHING });

/** @type {Map<string, MediaQueryList>} */
const mediaQueries = new Map();

/** @type {(nest: Nest, media: MediaList) => Nest} */
function underMedia(nest, { mediaText }) {
  if (!mediaText) return nest;
  const query = mediaQueries.get(mediaText) ?? matchMedia(mediaText);
  mediaQueries.set(mediaText, query);
  return { ...nest, media: [...nest.media, query] };
}

/** What a rule passes to those inside it. @type {(rule: CSSRule, nest: Nest) => Nest} */
function nestIn(rule, nest) {
  if (rule instanceof CSSStyleRule) return { ...nest, selector: nest.selector ? rule.selectorText.replaceAll("&", () => `:is(${nest.selector})`) : rule.selectorText };
  if (rule instanceof CSSMediaRule) return underMedia(nest, rule.media);
  if (!(rule instanceof CSSGroupingRule)) return nest;
  const prelude = rule.cssText.slice(0, rule.cssText.indexOf("{")), inner = { ...nest, text: nest.text + prelude };
  if (rule instanceof CSSContainerRule) inner.reach = BY_ANYTHING;
  if (rule instanceof CSSScopeRule) return { ...inner, selector: nest.selector || ":scope", scoped: true, reach: Math.max(nest.reach, reachOf(prelude)) };
  return inner;
}

/** @type {(list: CSSRuleList, nest: Nest, rules: Rule[]) => void} */
function gatherRules(list, nest, rules) {
  for (const rule of list) {
    if (rule instanceof CSSImportRule && rule.styleSheet) gatherSheet(rule.styleSheet, underMedia({ ...nest, text: nest.text + rule.cssText }, rule.media), rules);
    if (rule instanceof CSSLayerStatementRule || rule instanceof CSSPropertyRule) rules.push(blanketRule(rule.cssText, BY_ANCESTORS));
    const inner = nestIn(rule, nest);
    if ((rule instanceof CSSStyleRule || rule instanceof CSSNestedDeclarations) && [...rule.style].some((name) => !cosmetic.test(name))) {
      for (const { selector, outer } of selectorsOf(inner.selector)) {
        if (!unreadPseudoElement.test(outer)) rules.push(ruleOf(selector, outer, rule.style.cssText, inner));
      }
    }
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) gatherRules(rule.cssRules, inner, rules);
  }
}

/** The rules of a sheet, or null for one from another origin. @type {(sheet: CSSStyleSheet) => CSSRuleList | null} */
function readable(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

/** @type {(sheet: CSSStyleSheet, nest: Nest, rules: Rule[]) => void} */
function gatherSheet(sheet, nest, rules) {
  const list = readable(sheet);
  if (list) gatherRules(list, nest, rules);
  else rules.push({ ...blanketRule(sheet.href ?? "", BY_ANYTHING), media: nest.media });
}

/** All that a sheet says. Nothing announces a script's change to a rule, so each look reads this. @type {(sheet: CSSStyleSheet | null) => string} */
function sourceOf(sheet) {
  if (!sheet) return "";
  const list = readable(sheet);
  let text = sheet.media.mediaText + (list ? "" : sheet.href);
  for (let i = 0, count = list?.length ?? 0; list && i < count; i++) {
    const rule = list[i];
    text += rule instanceof CSSImportRule ? rule.cssText + sourceOf(rule.styleSheet) : rule.cssText;
  }
  return text;
}

/** @type {WeakMap<CSSStyleSheet, {source: string, rules: Rule[], look: number}>} */
const digests = new WeakMap();
let styleLooks = 0;

/** Shadow roots share their sheets, and a look reads each once. @type {(sheet: CSSStyleSheet) => Rule[]} */
function rulesOf(sheet) {
  let digest = digests.get(sheet);
  if (digest?.look === styleLooks) return digest.rules;
  const source = sourceOf(sheet);
  if (digest?.source !== source) {
    digest = { source, rules: [], look: 0 };
    gatherSheet(sheet, underMedia({ text: "", selector: "", media: [], reach: BY_ANCESTORS, scoped: false }, sheet.media), digest.rules);
    digests.set(sheet, digest);
    for (const rule of digest.rules) noteWords(rule.text);
  }
  digest.look = styleLooks;
  return digest.rules;
}

/** The classes and the attributes, the latter after a bracket, that any rule has asked for. @type {Set<string>} */
const styledWords = new Set();

/** @param {string} text */
function noteWords(text) {
  for (const [word] of text.toLowerCase().matchAll(/[.[](\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+/g)) styledWords.add(word);
}

/** Whether a rule that matters may ask for a class. @type {(name: string) => boolean} */
export const stylesClass = (name) => styledWords.has(`.${CSS.escape(name).toLowerCase()}`);
/** The same for an attribute. @type {(name: string) => boolean} */
export const stylesAttribute = (name) => styledWords.has(`[${name.toLowerCase()}`);

/** The classes that the page has had. Most rules of a framework ask for others, and need no query. @type {Set<string>} */
const pageClasses = new Set();

/** Notes the classes of an element. @param {Element} el */
export function noteClasses(el) {
  for (const name of Element.prototype.getAttribute.call(el, "class")?.toLowerCase().split(/\s+/) ?? []) pageClasses.add(name);
}

/** @type {(rule: Rule) => boolean} */
const mayMatch = ({ classes }) => classes.every((name) => pageClasses.has(name));

/** @type {(root: Document | ShadowRoot) => Rule[]} */
function activeRules(root) {
  const sheets = [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
  return sheets.flatMap(rulesOf).filter(({ media }) => media.every(({ matches }) => matches));
}

/** A look asks the browser about this many pseudo-elements before it finds it quicker to ask the rules, unless those are many. */
const maxGeneratedAsked = 1000, maxGeneratingRules = 50;
/** How many the look under way has asked about, or null between looks. @type {number | null} */
let generatedAsked = null;
/** The elements that a rule gives text, or null if that is not known. @type {Set<Element> | null} */
let generating = null;

/** Runs a look, during which no style can change. @type {<T>(work: () => T) => T} */
export function withStyles(work) {
  styleLooks++;
  generatedAsked = 0;
  try {
    return work();
  } finally {
    generatedAsked = generating = null;
  }
}

/** It is false only if an element's ::before and ::after have no text. @type {(el: Element) => boolean} */
export function mayGenerate(el) {
  if (generatedAsked === null || hasShadows()) return true;
  if (++generatedAsked === maxGeneratedAsked) generating = generatingElements();
  return generating?.has(el) ?? true;
}

function generatingElements() {
  const rules = activeRules(document).filter(({ generates }) => generates);
  if (rules.some(({ classes }) => classes.length)) document.querySelectorAll("[class]").forEach(noteClasses);
  const selectors = rules.filter(mayMatch).map(({ selector }) => selector);
  if (selectors.includes("") || selectors.length > maxGeneratingRules) return null;
  try {
    return new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
  } catch {
    return null;
  }
}

/** The styles of a document or shadow root, as they were at the last look. */
export class Styles {
  /** @type {Rule[]} */
  #rules = [];
  /** What the selectors matched that reach beyond ancestors. @type {Map<string, Element[]>} */
  #matched = new Map();
  /** @type {Map<Animation, {target: Element, time: string}>} */
  #animations = new Map();
  #knowsClasses = false;
  #root;

  /** @param {Document | ShadowRoot} root */
  constructor(root) {
    this.#root = root;
    const rules = activeRules(root);
    this.#rules = rules;
    this.#rematch(rules, true, () => {});
    this.#animate(() => {});
  }

  /** Reports each element whose style, or that of anything in it, may have changed. @type {(mutated: boolean, report: (el: Element) => void) => void} */
  poll(mutated, report) {
    const rules = activeRules(this.#root);
    const exchanged = this.#exchanged(rules);
    // What would have the pointer cursor under the pointer is clickable at any time.
    const unhovered = exchanged.filter(({ selector }) => selector.includes(":hover")).map((rule) => ({ ...rule, selector: rule.selector.replaceAll(":hover", ":is(*)") }));
    for (const rule of [...exchanged, ...unhovered, ...rules.filter(({ reach }) => reach === BY_ANYTHING)]) this.#select(rule).forEach(report);
    this.#rules = rules;
    this.#rematch(rules, mutated, report);
    this.#animate(report);
  }

  /** The rules that have come or gone. @type {(rules: Rule[]) => Rule[]} */
  #exchanged(rules) {
    const old = this.#rules;
    if (old.length === rules.length && old.every((rule, i) => rule === rules[i])) return [];
    const was = new Set(old.map(({ text }) => text)), is = new Set(rules.map(({ text }) => text));
    const before = old.filter(({ text }) => is.has(text)), after = rules.filter(({ text }) => was.has(text));
    if (before.length !== after.length || before.some(({ text }, i) => text !== after[i].text)) return [blanketRule("reordered", BY_ANCESTORS)];
    return [...old.filter(({ text }) => !is.has(text)), ...rules.filter(({ text }) => !was.has(text))];
  }

  /** The elements that a rule styles, or else the one that holds them all. @type {(rule: Rule) => Element[]} */
  #select(rule) {
    const { selector, classes } = rule;
    const root = this.#root, top = root instanceof ShadowRoot ? root.host : root.documentElement;
    if (!selector) return top ? [top] : [];
    if (classes.length && !this.#knowsClasses) root.querySelectorAll("[class]").forEach(noteClasses);
    this.#knowsClasses ||= classes.length > 0;
    if (!mayMatch(rule)) return [];
    try {
      return [...root.querySelectorAll(selector)];
    } catch {
      return top ? [top] : [];
    }
  }

  /** @type {(rules: Rule[], mutated: boolean, report: (el: Element) => void) => void} */
  #rematch(rules, mutated, report) {
    const old = this.#matched;
    this.#matched = new Map();
    for (const rule of rules) {
      if ((rule.reach !== BY_TREE && rule.reach !== BY_STATE) || this.#matched.has(rule.selector)) continue;
      const before = old.get(rule.selector), now = before && rule.reach === BY_TREE && !mutated ? before : this.#select(rule);
      this.#matched.set(rule.selector, now);
      old.delete(rule.selector);
      if (before && before !== now && (before.length !== now.length || before.some((el, i) => el !== now[i]))) new Set(before).symmetricDifference(new Set(now)).forEach(report);
    }
    for (const elements of old.values()) elements.forEach(report);
  }

  /** @type {(report: (el: Element) => void) => void} */
  #animate(report) {
    const old = this.#animations;
    this.#animations = new Map();
    for (const animation of this.#root.getAnimations()) {
      const { effect } = animation, time = String(animation.currentTime);
      if (!(effect instanceof KeyframeEffect) || !effect.target || isCosmetic(effect)) continue;
      this.#animations.set(animation, { target: effect.target, time });
      if (old.get(animation)?.time === time) old.delete(animation);
      else report(effect.target);
    }
    for (const { target } of old.values()) report(target);
  }
}

/** @type {(effect: KeyframeEffect) => boolean} */
function isCosmetic(effect) {
  const names = effect.getKeyframes().flatMap(Object.keys).filter((name) => !/^(offset|computedOffset|easing|composite)$/.test(name));
  return names.length > 0 && names.every((name) => cosmetic.test(name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)));
}
