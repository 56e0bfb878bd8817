// A GTK 4 app for gjs, whose buttons change once the pointer is on them. It prints the name of each that is clicked.

// Its objects come from introspection, and have no declarations here.
/** @typedef {any} Gi */
const { gi } = /** @type {Gi} */ (globalThis).imports;
gi.versions.Gtk = "4.0";
const { GLib, Gtk } = gi;

Gtk.init();
const board = new Gtk.Fixed();
let rows = 0;

/**
 * @param {string} label
 * @param {(button: Gi) => void} onFirstHover
 */
function add(label, onFirstHover) {
  const button = new Gtk.Button({ label });
  button.connect("clicked", () => /** @type {Gi} */ (globalThis).print(button.label));
  const motion = new Gtk.EventControllerMotion();
  const handler = motion.connect("enter", () => {
    motion.disconnect(handler);
    onFirstHover(button);
  });
  button.add_controller(motion);
  board.put(button, 10, 10 + 50 * rows++);
  return button;
}

/** @param {Gi} button */
function blink(button) {
  button.sensitive = false;
  button.sensitive = true;
}

add("Blinks", blink);
const busy = add("Works", () => {});
busy.connect("clicked", () => GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, () => blink(busy)));
add("Locks", (button) => button.set_sensitive(false));
add("Keep", (button) => button.set_label("Drop"));
add("Hides", (button) => button.set_visible(false));
add("Flees", (button) => board.move(button, 200, 10));
add("Veiled", (button) => {
  // Pointing at the button's top, so that it opens over it.
  const popover = new Gtk.Popover({ autohide: false, has_arrow: false, child: new Gtk.Button({ label: "Veil", width_request: 120 }) });
  popover.set_parent(button);
  popover.set_pointing_to(new gi.Gdk.Rectangle({ x: 40, y: 0, width: 1, height: 1 }));
  popover.popup();
});

new Gtk.Window({ title: "Fickle", child: board, default_width: 400, default_height: 400 }).present();
new GLib.MainLoop(null, false).run();
