# A window that appends each line that is entered to a file, and then says so.
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def entered(entry):
    with open(sys.argv[1], "a") as log:
        print(entry.get_text(), file=log)
    said.set_text(entry.get_text()[-7:] + " done")
    entry.set_text("")


entry, said = Gtk.Entry(), Gtk.Label()
entry.connect("activate", entered)
box = Gtk.VBox()
box.add(entry)
box.add(said)
window = Gtk.Window(title="Witness")
window.add(box)
window.show_all()
Gtk.main()
