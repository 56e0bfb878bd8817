package headless

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const cursorNames = `default text pointer context-menu help progress wait cell crosshair vertical-text alias copy move no-drop not-allowed
grab grabbing all-scroll col-resize row-resize n-resize e-resize s-resize w-resize ne-resize nw-resize se-resize sw-resize ew-resize
ns-resize nesw-resize nwse-resize zoom-in zoom-out xterm hand1 hand2 watch left_ptr_watch fleur sb_h_double_arrow sb_v_double_arrow
dnd-none dnd-move dnd-copy top_side bottom_side left_side right_side top_left_corner top_right_corner bottom_left_corner bottom_right_corner`

// blankCursors writes a cursor theme that shows nothing. Without a monitor the pointer is drawn into the
// picture, where it would hide text, and where a change of its shape would pass for an effect.
func blankCursors(dir string) error {
	const image, size = 0xfffd0002, 24
	file := []byte("Xcur")
	for _, word := range []uint32{
		16, 0x10000, 1, // the header's length, the version, one entry
		image, size, 28, // the entry, and where it is
		36, image, size, 1, size, size, 0, 0, 0, // its header: version, width, height, hot spot and delay
	} {
		file = binary.LittleEndian.AppendUint32(file, word)
	}
	file = append(file, make([]byte, 4*size*size)...)
	err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "left_ptr"), file, 0o600))
	for name := range strings.FieldsSeq(cursorNames) {
		err = errors.Join(err, os.Symlink("left_ptr", filepath.Join(dir, name)))
	}
	return err
}
