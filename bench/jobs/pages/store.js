// What the pages share: the server keeps one document for each, which a job starts with and is judged by.

const address = new URL("document", import.meta.url);

/** @returns {Promise<unknown>} */
export async function load() {
  const response = await fetch(address);
  return response.json();
}

/** @type {Promise<unknown>} */
let lastSave = Promise.resolve();

/**
 * Stores the library's own model, after any save that is under way, and says so in the page's status line.
 * @param {unknown} model
 */
export function save(model) {
  const body = JSON.stringify(model);
  lastSave = lastSave.then(async () => {
    const response = await fetch(address, { method: "PUT", body });
    const text = await response.text();
    document.querySelector("[role=status]")?.replaceChildren(text);
  });
}
