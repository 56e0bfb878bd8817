// The document's local storage.

export function storage() {
  try {
    return { origin: location.origin, localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })) };
  } catch {
    return null; // a document without an origin has none
  }
}

/** @param {{name: string, value: string}[]} items */
export function store(items) {
  for (const { name, value } of items) localStorage.setItem(name, value);
}
