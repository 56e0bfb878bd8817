package machine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	"image/png"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/wire"
)

var errDamaged = wire.Errorf(wire.CodeUnavailable, "the screenshot is damaged")

// decodeScreen reads QEMU's PPM, or the PNG that later versions of libvirt ask it for.
func decodeScreen(file []byte) (*image.RGBA, error) {
	if bytes.HasPrefix(file, []byte("\x89PNG")) {
		decoded, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			return nil, errDamaged
		}
		picture := image.NewRGBA(decoded.Bounds())
		draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
		return picture, nil
	}
	var width, height int
	in := bytes.NewReader(file)
	_, err := fmt.Fscanf(in, "P6\n%d %d\n255\n", &width, &height)
	if err != nil || min(width, height) < 1 || max(width, height) > frame.MaxPixels/min(width, height) || in.Len() != 3*width*height {
		return nil, errDamaged
	}
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	// Each pixel is read with the byte before it, which for the first is the header's last.
	for from, to := file[len(file)-in.Len()-1:], picture.Pix; len(from) >= 4 && len(to) >= 4; from, to = from[3:], to[4:] {
		binary.LittleEndian.PutUint32(to, binary.LittleEndian.Uint32(from)>>8|0xff000000)
	}
	return picture, nil
}
