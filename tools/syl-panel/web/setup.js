// What this machine has: the model, SSH hosts, and syl-doctor's report.

import { button, h, icon, messageOf } from "./dom.js";
import { ask } from "./link.js";

/**
 * @param {string} title
 * @param {string} op
 * @param {(result: any) => Node} show
 */
function section(title, op, show) {
  const body = h("div", "", h("p", "note", "Looking…"));
  const load = async () => body.replaceChildren(await ask(op).then(show, (error) => h("p", "error", messageOf(error))));
  const again = button("quiet", load, "Check again");
  again.click();
  return h("section", { className: "card notice", ariaLabel: title }, h("header", "", h("h2", "", title), h("span", "about"), again), body);
}

/** @param {{provider: string, model: string, base_url: string, chosen: string, key?: string, vision: boolean, context: number, price_known: boolean}} setup */
function model(setup) {
  const rows = {
    provider: `${setup.provider} (${setup.chosen})`,
    model: setup.model,
    address: setup.base_url,
    key: setup.key ? `from ${setup.key}` : "none",
    reads: `${setup.vision ? "text and pictures" : "text only"}, up to ${setup.context.toLocaleString()} tokens`,
    price: setup.price_known ? "known" : "unknown, so the cost ceiling cannot stop it: set SYL_PRICE_INPUT and SYL_PRICE_OUTPUT",
  };
  return h("dl", "facts", ...Object.entries(rows).flatMap(([label, value]) => [h("dt", "", label), h("dd", "", value)]));
}

/** @param {{hosts: string[]}} result */
const hosts = ({ hosts }) =>
  hosts.length ? h("ul", "hosts", ...hosts.map((host) => h("li", "", icon("ssh"), host))) : h("p", "note", "Your ssh config names no host.");

/** @type {Record<string, string>} */
const tones = { ready: "done", limited: "blocked", unusable: "failed" };

/** @param {{verdict: string, text: string}} report */
const doctor = ({ verdict, text }) => h("div", "verdict", h("span", `pill ${tones[verdict]}`, verdict), h("pre", "command", text));

export const setupView = () => ({
  element: h("div", "sheet", h("h1", "", "Setup"), section("Model", "model", model), section("SSH hosts", "hosts", hosts), section("This machine", "doctor", doctor)),
});
