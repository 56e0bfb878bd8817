package frame

import "encoding/binary"

// Opaque copies pixels of four bytes as opaque RGBA, two at a time. With swap, their blue comes first.
func Opaque(to, from []byte, swap bool) {
	const opaque, green, low = 0xff000000ff000000, 0x0000ff000000ff00, 0x000000ff000000ff
	pair := func(p uint64) uint64 {
		if swap {
			p = p&green | p>>16&low | p&low<<16
		}
		return p | opaque
	}
	for ; len(from) >= 8 && len(to) >= 8; from, to = from[8:], to[8:] {
		binary.LittleEndian.PutUint64(to, pair(binary.LittleEndian.Uint64(from)))
	}
	if len(from) == 4 {
		binary.LittleEndian.PutUint32(to, uint32(pair(uint64(binary.LittleEndian.Uint32(from)))))
	}
}
