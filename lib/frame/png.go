package frame

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"runtime"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	adlerModulus = 65521
	filterUp     = 2
	minBandRows  = 128
)

// PNG encodes an opaque picture several times faster than image/png. Screens repeat from row to row, so
// one filter serves for all, and bands of rows are compressed side by side.
func PNG(picture *image.RGBA) []byte {
	r := picture.Rect
	bands := make([]band, max(1, min(runtime.GOMAXPROCS(0), r.Dy()/minBandRows)))
	var wg sync.WaitGroup
	for i := range bands {
		wg.Go(func() {
			bands[i].compress(picture, r.Min.Y+r.Dy()*i/len(bands), r.Min.Y+r.Dy()*(i+1)/len(bands))
		})
	}
	wg.Wait()

	data, sum := []byte{0x78, 0x01}, adler{a: 1}
	for i := range bands {
		data = append(data, bands[i].Bytes()...)
		sum.join(bands[i].sum)
	}
	data = binary.BigEndian.AppendUint32(data, uint32(sum.b<<16|sum.a))
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(r.Dx())), uint32(r.Dy()))
	file := chunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, 8, 2, 0, 0, 0)) // 8-bit RGB
	return chunk(chunk(file, "IDAT", data), "IEND", nil)
}

func chunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// adler is the Adler-32 sums of n bytes. Unlike hash/adler32's, two can be joined, which lets bands be
// summed apart and unchanged pixels be passed over.
type adler struct{ a, b, n uint64 }

func (s *adler) join(next adler) {
	s.b = (s.b + next.b + s.a*next.n) % adlerModulus
	s.a = (s.a + next.a) % adlerModulus
	s.n += next.n
}

type band struct {
	bytes.Buffer
	sum adler
}

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // only a bad level fails
	return w
}}

func (b *band) compress(picture *image.RGBA, top, bottom int) {
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&b.Buffer)
	r := picture.Rect
	line, above := make([]byte, 1+3*r.Dx()), make([]byte, 4*r.Dx())
	if top > r.Min.Y {
		above = row(picture, r, top-1)
	}
	for y := top; y < bottom; y++ {
		pixels := row(picture, r, y)
		b.sum.join(filter(line, pixels, above))
		_, _ = w.Write(line) // a buffer takes everything
		above = pixels
	}
	if bottom == r.Max.Y {
		_ = w.Close()
	} else {
		_ = w.Flush()
	}
}

// filter writes a row as its difference from the one above.
func filter(line, pixels, above []byte) adler {
	const run = 64
	clear(line)
	line[0] = filterUp
	n := uint64(len(line))
	sum := adler{filterUp, filterUp * n, n}
	for start := 0; start < len(pixels); start += run {
		end := min(start+run, len(pixels))
		if bytes.Equal(pixels[start:end], above[start:end]) {
			continue
		}
		for i, at := start, 1+start/4*3; i < end; i, at = i+4, at+3 {
			p, q, out := pixels[i:i+3], above[i:i+3], line[at:at+3]
			r, g, b := p[0]-q[0], p[1]-q[1], p[2]-q[2]
			out[0], out[1], out[2] = r, g, b
			all := uint64(r) + uint64(g) + uint64(b)
			sum.a += all
			sum.b += all*(n-uint64(at)) - uint64(g) - 2*uint64(b)
		}
	}
	return sum
}
