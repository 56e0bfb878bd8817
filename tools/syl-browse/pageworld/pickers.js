// Stand-ins for showOpenFilePicker and showSaveFilePicker, whose own dialogs the driver can only cancel.
// A handle from here leads to no file on disk: what is written to it becomes a download.

/** @type {(file: File) => void} */
function offerDownload(file) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** What has been written to a file that is not closed yet. */
class Draft {
  /** @param {Blob} start */
  constructor(start) {
    this.parts = [start];
    this.size = start.size;
    this.position = 0;
  }

  /** Cuts it, or fills it up with zeros. @param {number} size */
  resize(size) {
    if (size > this.size) this.parts.push(new Blob([new Uint8Array(size - this.size)]));
    if (size < this.size) this.parts = [new Blob(this.parts).slice(0, size)];
    this.size = size;
    this.position = Math.min(this.position, size);
  }

  /** @type {(data: Blob, at: number) => void} */
  put(data, at) {
    const end = at + data.size;
    const tail = end < this.size ? [new Blob(this.parts).slice(end)] : [];
    const size = Math.max(this.size, end);
    this.resize(at);
    this.parts.push(data, ...tail);
    this.size = size;
    this.position = end;
  }

  /** @param {FileSystemWriteChunkType} chunk */
  take(chunk) {
    /** @type {WriteParams} */
    const order = typeof chunk === "object" && "type" in chunk && !("arrayBuffer" in chunk) ? chunk : { type: "write", data: chunk };
    if (order.type === "seek") this.position = Number(order.position);
    else if (order.type === "truncate") this.resize(Number(order.size));
    else this.put(new Blob([order.data ?? ""]), order.position ?? this.position);
  }
}

/** @type {(start: Blob, closed: (parts: Blob[]) => void) => WritableStream} */
function writableOf(start, closed) {
  const draft = new Draft(start);
  const stream = new WritableStream({ write: (chunk) => draft.take(chunk), close: () => closed(draft.parts) });
  /** @param {FileSystemWriteChunkType} chunk */
  const write = (chunk) => {
    const writer = stream.getWriter();
    const written = writer.write(chunk);
    writer.releaseLock();
    return written;
  };
  return Object.assign(stream, {
    write,
    seek: (/** @type {number} */ position) => write({ type: "seek", position }),
    truncate: (/** @type {number} */ size) => write({ type: "truncate", size }),
  });
}

/** The methods are on a prototype, so that a page which stores the handle in a database gets no error. @type {(file: File) => object} */
function handleOf(file) {
  /** @param {Blob[]} parts */
  const save = (parts) => {
    file = new File(parts, file.name, { type: file.type });
    offerDownload(file);
  };
  const methods = {
    getFile: async () => file,
    createWritable: async (/** @type {FileSystemCreateWritableOptions=} */ options) => writableOf(options?.keepExistingData ? file : new Blob(), save),
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    queryPermission: async () => "granted",
    requestPermission: async () => "granted",
  };
  /** @type {object} */
  const handle = Object.create(Object.setPrototypeOf(methods, FileSystemFileHandle.prototype), {
    kind: { value: "file", enumerable: true },
    name: { value: file.name, enumerable: true },
  });
  return handle;
}

/** @typedef {{multiple?: boolean, suggestedName?: string}} PickerOptions */

/** Asks through a file input, whose chooser the driver can answer. @type {(options: PickerOptions | undefined, ended: AbortSignal) => Promise<object[]>} */
function askToOpen(options, ended) {
  const input = document.createElement("input");
  input.type = "file";
  input.multiple = Boolean(options?.multiple);
  return new Promise((resolve, reject) => {
    const answer = () => {
      if (input.files?.length) resolve([...input.files].map(handleOf));
      else reject(new DOMException("The user aborted a request.", "AbortError"));
    };
    input.addEventListener("change", answer);
    ended.addEventListener("abort", answer);
    input.click();
  });
}

/** @type {(options: PickerOptions | undefined) => Promise<object>} */
const askToSave = async (options) => handleOf(new File([], options?.suggestedName || "download", { type: "application/octet-stream" }));

/** Stands in for one picker until restore is called. called names the last picker that the page has used. @param {string} answered */
export default function standIn(answered) {
  const ending = new AbortController();
  const ask = answered === "showOpenFilePicker" ? askToOpen : askToSave;
  let called = "";
  for (const name of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) {
    const own = Reflect.get(window, name);
    // A page's own version does not need the browser's dialog.
    if (typeof own !== "function" || !String(own).includes("[native code]")) continue;
    Reflect.set(window, name, (/** @type {PickerOptions=} */ options) => {
      called = name;
      return name === answered && !ending.signal.aborted ? ask(options, ending.signal) : own.call(window, options);
    });
    ending.signal.addEventListener("abort", () => Reflect.set(window, name, own));
  }
  return { called: () => called, restore: () => ending.abort() };
}
