# A window that appends each line that is entered to a file, and then says so. Later arguments are appended at once.
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def record(*words):
    with open(sys.argv[1], "a") as log:
        print(*words, file=log)


def entered(entry):
    record(entry.get_text())
    said.set_text(entry.get_text()[-7:] + " done")
    entry.set_text("")


record(*sys.argv[2:])
entry, said = Gtk.Entry(), Gtk.Label()
entry.connect("activate", entered)
box = Gtk.VBox()
box.add(entry)
box.add(said)
window = Gtk.Window(title="Witness")
window.add(box)
window.show_all()
Gtk.main()
