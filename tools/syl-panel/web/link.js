// The one connection to the panel's process.

/** @import { State } from "./types.js" */

/** A request that the panel turned down. */
export class Refusal extends Error {
  /** @param {{code: string, message: string, hint?: string}} error */
  constructor({ code, message, hint }) {
    super(hint ? `${message}: ${hint}` : message);
    this.code = code;
  }
}

const gone = { code: "gone", message: "the panel is not running" };

/** @type {WebSocket} */
let socket;
let lastID = 0;
/** @type {Map<number, (reply: {result?: unknown, error?: typeof gone}) => void>} */
const pending = new Map();

/**
 * Connects, and again whenever the connection ends.
 * @param {(state: State) => void} onState
 * @param {() => void} onClose
 */
export function connect(onState, onClose) {
  socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.state) onState(message.state);
    pending.get(message.id)?.(message);
    pending.delete(message.id);
  };
  socket.onclose = () => {
    for (const settle of pending.values()) settle({ error: gone });
    pending.clear();
    onClose();
    setTimeout(connect, 1000, onState, onClose);
  };
}

/**
 * Sends a request, once.
 * @param {string} op
 * @param {object} [fields]
 * @returns {Promise<any>}
 */
export function ask(op, fields) {
  return new Promise((resolve, reject) => {
    if (socket.readyState !== WebSocket.OPEN) return reject(new Refusal(gone));
    pending.set(++lastID, ({ result, error }) => (error ? reject(new Refusal(error)) : resolve(result)));
    socket.send(JSON.stringify({ id: lastID, op, ...fields }));
  });
}
