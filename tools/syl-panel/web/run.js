// The views of one run, beside its sessions, and of one session alone.

/** @import { State } from "./types.js" */
import { arrange, button, h, icon, list, messageOf, whileSeen } from "./dom.js";
import { ask } from "./link.js";
import { live } from "./live.js";
import { taintCard, taintKey, waitingKey, waitingTask, waits } from "./waiting.js";

// The page's only markup from outside this script: the timeline, which html/template has escaped.
const same = (/** @type {string} */ html) => html;
const trusted = /** @type {any} */ (window).trustedTypes?.createPolicy("timeline", { createHTML: same }) ?? { createHTML: same };

/** @param {string} html */
function parse(html) {
  const template = h("template", { innerHTML: trusted.createHTML(html) });
  return /** @type {Element} */ (template.content.firstElementChild);
}

/** @param {string} name */
export function runView(name) {
  const [head, steps, waiting, screens] = [h("div", ""), h("div", "steps"), h("div", "stack"), h("div", "screens")];
  const scroller = h("div", { className: "timeline", tabIndex: 0, role: "log", ariaLabel: "Timeline" }, steps);
  /** @type {string[][]} */
  let [leases, used] = [[], []];
  const stop = button("", () => Promise.all(leases.map((subject) => ask("stop", { subject }))), icon("stop"), "Stop");
  const element = h("div", "run", h("div", "head", head, stop), h("div", "story", scroller, waiting), screens);
  const showWaiting = list(waiting, waitingKey, waitingTask);
  const showScreens = list(screens, (session) => session.id, (/** @type {State["sessions"][0]} */ session) => live(session, name));

  /** @type {State} */
  let latest;
  function update(/** @type {string} */ _, /** @type {State} */ state) {
    const tasks = (latest = state).tasks.filter((task) => task.run === name);
    leases = tasks.filter((task) => task.status === "running").map((task) => `task:${task.id}`);
    if (!tasks.length) leases = state.sessions.filter((s) => s.holder === `syl-agent ${name}`).map((s) => s.id).slice(0, 1); // a replay
    stop.hidden = !leases.length;
    showWaiting(tasks.filter(waits), state);
    showScreens(state.sessions.filter((session) => session.view && (session.run === name || used.includes(session.id))), state);
  }

  // It follows the newest step, unless the person has scrolled away from it.
  let [following, top] = [true, 0];
  scroller.onscroll = () => {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
    [following, top] = [atEnd || (following && scroller.scrollTop >= top), scroller.scrollTop];
  };
  const resized = new ResizeObserver(() => following && scroller.scrollTo(0, scroller.scrollHeight));
  [steps, scroller].forEach((box) => resized.observe(box));

  /** @type {Map<string, Element>} */
  let shown = new Map();
  let known = "";
  whileSeen(element, async () => {
    try {
      /** @type {{parts: {id: string, html?: string}[], sessions: string[]} | undefined} */
      const news = await ask("timeline", { subject: name, known });
      if (!news) return 250;
      shown = new Map(news.parts.map(({ id, html }) => [id, html ? parse(html) : /** @type {Element} */ (shown.get(id))]));
      const [summary, ...rest] = shown.values();
      arrange(head, [summary]);
      arrange(steps, rest);
      [known, used] = [name, news.sessions];
      update(name, latest);
      return 250;
    } catch (error) {
      if (!shown.size) head.replaceChildren(h("p", "note", messageOf(error)));
      known = "";
      return 1000;
    }
  });
  return { element, update };
}

/** @param {string} id */
export function sessionView(id) {
  const [taints, screens] = [h("div", "stack"), h("div", "screens")];
  const ended = h("p", "empty", `${id} has ended.`);
  const showTaints = list(taints, taintKey, taintCard);
  const showScreens = list(screens, (session) => session.id, (/** @type {State["sessions"][0]} */ session) => live(session));
  return {
    element: h("div", "alone", taints, screens, ended),
    update(/** @type {string} */ _, /** @type {State} */ state) {
      showTaints(state.taints.filter((taint) => taint.resource === id), state);
      showScreens(state.sessions.filter((session) => session.id === id), state);
      ended.hidden = screens.children.length > 0;
    },
  };
}
