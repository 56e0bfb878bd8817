// The cards of what waits for a person: a task that cannot go on, and an action in doubt.

/** @import { State, Taint, Task } from "./types.js" */
import { address, button, guarded, h, icon } from "./dom.js";
import { handBack } from "./input.js";
import { ask } from "./link.js";

/** @param {Task} task */
export const waits = (task) => ["blocked", "indeterminate", "crashed"].includes(task.status) || (task.status === "stopped" && task.reason === "max_steps");

/** @type {Record<string, string>} */
const headings = {
  question: "The agent has a question",
  password: "It needs a password",
  two_factor: "It needs a second factor",
  captcha: "It has met a CAPTCHA",
  payment: "It needs you to pay",
  presence: "It needs you in person",
  guardrail: "A guard has stopped it",
  unverified: "It could not prove that it is done",
  action_in_doubt: "An action may or may not have happened",
  max_steps: "It has run out of steps",
};

/** @param {Task} task */
export const waitingKey = (task) => task.id + task.updated;

/**
 * @param {Task} task
 * @param {State} state
 */
export function waitingTask(task, state) {
  let latest = state;
  const asked = task.reason === "question";
  const answer = h("input", { ariaLabel: "Your answer", placeholder: asked ? "Your answer" : "A note for the model", required: asked, autocomplete: "off" });
  const resume = h("button", "primary", asked ? "Answer" : "Resume");
  const own = () => latest.sessions.filter((session) => task.sessions.includes(session.id));
  const send = guarded(resume, async () => {
    const held = own().filter((session) => session.ours);
    await Promise.all(held.map((session) => handBack(session.id)));
    location.hash = address("run", await ask("launch", { launch: { resume: task.id, text: answer.value } }));
  });
  const free = () => own().find((session) => session.view && !session.taken);
  const take = button("take", async () => {
    await ask("take_over", { subject: free()?.id, run: task.run });
    location.hash = address("run", task.run);
  }, icon("hand"), "Take over");
  const remedy = task.status === "crashed" ? "resume it: an action that was under way is not repeated" : task.remedy;
  const element = h("article", `card notice waiting ${task.status === "stopped" ? "blocked" : task.status}`,
    h("header", "", icon("ask"), h("h2", "", headings[task.reason] ?? "It ended without a result"),
      h("a", { className: "about", href: address("run", task.run) }, task.text)),
    task.message !== "" && h("p", "words", task.message),
    !asked && remedy !== "" && h("p", "advice", h("b", "", "What to do: "), remedy),
    h("form", { onsubmit: (event) => (event.preventDefault(), send()) }, answer, take, button("", () => ask("abandon", { subject: task.id }), "Stop"), resume));
  return {
    element,
    update(/** @type {Task} */ _, /** @type {State} */ now) {
      latest = now;
      take.hidden = asked || !free();
      if (!asked) resume.textContent = own().some((session) => session.ours) ? "Hand back and resume" : "Resume";
    },
  };
}

/** @param {Taint} taint */
export const taintKey = (taint) => JSON.stringify(taint);

/** @param {Taint} taint */
export const taintCard = (taint) => ({
  element: h("article", "card notice doubt",
    h("header", "", icon("ask"), h("h2", "", `${taint.resource} is tainted`), h("a", { className: "about", href: address("run", taint.run) }, taint.run)),
    h("p", "words", "It refuses actions, because this one may or may not have happened: ", h("code", "", taint.action)),
    h("p", "advice", h("b", "", "What to do: "), taint.remedy)),
});
