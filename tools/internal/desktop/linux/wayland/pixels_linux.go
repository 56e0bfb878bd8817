package wayland

import (
	"encoding/binary"
	"fmt"
	"image"

	"github.com/syl-tools/syl/lib/frame"
)

// format is how a pixel of 32 bits holds its colours.
type format struct{ blueFirst, tenBits bool }

// formats is by the codes of wl_shm.
var formats = map[int]format{
	0: {true, false}, 1: {true, false}, 0x34324241: {false, false}, 0x34324258: {false, false},
	0x30335241: {true, true}, 0x30335258: {true, true}, 0x30334241: {false, true}, 0x30334258: {false, true},
}

func (b *buffer) picture() (*image.RGBA, error) {
	f, known := formats[b.format]
	if !known {
		return nil, fmt.Errorf("pixel format %#x is not one of 8 or 10 bits a colour", b.format)
	}
	picture := image.NewRGBA(image.Rect(0, 0, b.width, b.height))
	for y := range b.height {
		from, to := b.memory[y*b.stride:][:4*b.width], picture.Pix[y*picture.Stride:][:4*b.width]
		if b.upturned {
			from = b.memory[(b.height-1-y)*b.stride:][:4*b.width]
		}
		if f.tenBits {
			from = narrow(to, from)
		}
		frame.Opaque(to, from, f.blueFirst)
	}
	return upright(picture, b.turn), nil
}

func narrow(to, from []byte) []byte {
	for i := 0; i < len(from); i += 4 {
		p := binary.LittleEndian.Uint32(from[i:])
		to[i], to[i+1], to[i+2] = byte(p>>2), byte(p>>12), byte(p>>22)
	}
	return to
}

// upright undoes a wl_output.transform: a flip from left to right if its bit 2 is set, and then quarter
// turns against the clock.
func upright(turned *image.RGBA, turn int) *image.RGBA {
	if turn == 0 {
		return turned
	}
	size := turned.Rect.Size()
	if turn&1 != 0 {
		size = image.Pt(size.Y, size.X)
	}
	picture := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			left, right, below := x, size.X-1-x, size.Y-1-y
			if turn&4 != 0 {
				left, right = right, left
			}
			from := [...]image.Point{{left, y}, {y, right}, {right, below}, {below, left}}[turn&3]
			copy(picture.Pix[picture.PixOffset(x, y):][:4], turned.Pix[turned.PixOffset(from.X, from.Y):])
		}
	}
	return picture
}
