// The entry point up to GNOME 44, where an extension is a script.
/* global imports */

// eslint-disable-next-line no-unused-vars -- the shell calls it
function init() {
  const loaded = import(`${imports.misc.extensionUtils.getCurrentExtension().dir.get_uri()}/service.js`);
  /** @type {Promise<import("./service.js").Service>} */
  let service;
  return {
    enable() {
      service = loaded.then(({ Service }) => new Service(imports.ui.main, imports.misc.keyboardManager));
    },
    disable() {
      service.then((running) => running.destroy());
    },
  };
}
