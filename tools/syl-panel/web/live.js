// A session's screen: as a small tile, or large, where it can be taken over.

/** @import { Frame, Session, State } from "./types.js" */
import { address, button, h, icon, messageOf, nameOf, parts, setText, whileSeen } from "./dom.js";
import { handBack, relayInput } from "./input.js";
import { ask, Refusal } from "./link.js";
import { terminal } from "./terminal.js";

/** @param {string} label */
function picture(label) {
  const element = h("img", { alt: label, draggable: false, hidden: true });
  element.onload = () => element.classList.toggle("tall", element.naturalHeight > element.naturalWidth);
  return {
    element,
    /** @param {Frame} frame */
    draw(frame) {
      element.src = `data:image/png;base64,${frame.image}`;
      element.hidden = false;
    },
  };
}

/**
 * Asks for one frame at a time, and less often while nothing changes.
 * @param {Session} session
 * @param {boolean} small
 */
function screen(session, small) {
  const [origin, title, problem] = [h("code", "origin"), h("span", "about"), h("p", { className: "problem", hidden: true })];
  const element = h("div", `screen ${session.view}-view`);
  if (!session.view) {
    element.append(h("p", "note", "This session has no screen."));
    return { element, origin, title, hurry() {} };
  }
  const canvas = session.view === "terminal" ? terminal(element, small) : picture(`The screen of ${session.id}`);
  element.append(canvas.element, problem);
  const [fastest, slowest] = small ? [700, 2000] : [60, 500];
  let [known, pause] = ["", fastest];
  const hurry = whileSeen(element, async () => {
    try {
      /** @type {Frame} */
      const frame = await ask("frame", { subject: session.id, known, small });
      problem.hidden = true;
      delete element.dataset.problem;
      if (frame.hash === known) return (pause = Math.min(pause * 1.3, slowest));
      known = frame.hash;
      canvas.draw(frame);
      setText(origin, frame.origin ?? "");
      setText(title, frame.title ?? "");
      return (pause = fastest);
    } catch (error) {
      element.dataset.problem = error instanceof Refusal ? error.code : "";
      setText(problem, element.dataset.problem === "dialog" ? "The page has opened a dialog." : messageOf(error));
      problem.hidden = element.dataset.problem === "gone";
      return 700;
    }
  });
  return { element, origin, title, hurry: () => ((pause = fastest), hurry()) };
}

/** Returns a pill that says what is special about a session, if anything. */
function standing() {
  const element = h("span", "");
  return {
    element,
    update(/** @type {Session} */ session, /** @type {State} */ state) {
      const [tone, text] = session.taken ? ["person", session.ours ? "you have control" : "taken over"]
        : state.taints.some((taint) => taint.resource === session.id) ? ["doubt", "tainted"]
        : session.holder ? ["running", "in use"] : ["", ""];
      Object.assign(element, { className: `pill ${tone}`, title: session.holder, hidden: !text });
      setText(element, text);
    },
  };
}

/** @param {Session} session */
export function tile(session) {
  const { surface } = parts(session.id);
  const [shown, pill, label] = [screen(session, true), standing(), h("b", "")];
  const link = h("a", { href: address("session", session.id) }, icon(surface), label, pill.element);
  shown.element.inert = true;
  return {
    element: h("article", "card tile", shown.element, link),
    update(/** @type {Session} */ now, /** @type {State} */ state) {
      setText(label, nameOf(now, state));
      pill.update(now, state);
    },
  };
}

/**
 * @param {Session} session
 * @param {string} [run] the run whose timeline is beside it
 */
export function live(session, run) {
  const { surface, name } = parts(session.id);
  const [shown, pill] = [screen(session, false), standing()];
  const input = relayInput(session.id, shown.element, shown.hurry, () => take.focus());
  const label = h("span", "");
  const toggle = () => (session.ours ? handBack(session.id) : ask("take_over", { subject: session.id, run: run ?? session.run }));
  const take = button("take", toggle, icon("hand"), label);
  const title = h("a", { className: "name", href: address("session", session.id), title: session.id });
  const toRun = h("a", "to-run", "Timeline");
  const answer = (/** @type {string} */ text, /** @type {string} */ word) => button("", () => input.send({ kind: "dialog", text }), word);
  const hint = h("footer", "", h("span", "", "Click and type in the view. None of it is recorded."),
    h("span", "dialog", answer("dismiss", "Dismiss the dialog"), answer("accept", "Accept the dialog")),
    h("span", "", h("kbd", "", "Ctrl"), " ", h("kbd", "", "]"), " frees the keyboard"));
  const element = h("section", { className: "card live", ariaLabel: session.id },
    h("header", "", icon(surface), title, pill.element, shown.origin, shown.title, toRun, take),
    shown.element, hint);
  return {
    element,
    update(/** @type {Session} */ now, /** @type {State} */ state) {
      session = now;
      pill.update(now, state);
      setText(title, name === run ? surface : nameOf(now, state));
      setText(label, now.ours ? "Hand back" : "Take over");
      take.hidden = !now.view || (now.taken && !now.ours);
      Object.assign(toRun, { href: address("run", now.run), hidden: run !== undefined || !now.run });
      element.classList.toggle("ours", now.ours);
      input.enable(now.ours);
    },
  };
}
