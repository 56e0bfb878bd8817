package wayland

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// The requests and events of zwlr_screencopy_manager_v1 and its frames.
const (
	captureOutput, captureRegion             = 0, 1
	frameCopy, frameDestroy, frameCopyDamage = 0, 1, 2
	onBuffer, onFlags, onReady, onFailed     = 0, 1, 2, 3
)

// Output is one monitor at one moment.
type Output struct {
	Name string
	// Area is its place in the layout, in logical units.
	Area image.Rectangle
	// Pixels is never written to, and is the same picture for as long as the output is undamaged.
	Pixels *image.RGBA
}

// Screen copies the outputs' pixels. It keeps one copy on order for each, which the compositor makes
// only on damage, and orders no further one until asked: so it costs nothing while nobody looks.
type Screen struct {
	conn                *Conn
	shm, copier, placer object

	grabbing sync.Mutex
	mu       sync.Mutex
	outputs  []*output
	damaged  chan struct{}
}

type output struct {
	Output
	global uint32
	id     object
	// The compositor writes to buffers[next], while the other may hold a copy that is still unread.
	buffers         [2]buffer
	next            int
	ordered, unread bool
	probe           buffer
	err             error
}

type buffer struct {
	shape
	id       object
	memory   []byte
	upturned bool
}

type shape struct{ format, width, height, stride int }

// Screen starts watching the outputs.
func (c *Conn) Screen() (*Screen, error) {
	shm, shmErr := c.bind("wl_shm", 1)
	copier, copierErr := c.bind("zwlr_screencopy_manager_v1", 2)
	placer, placerErr := c.bind("zxdg_output_manager_v1", 2)
	return &Screen{conn: c, shm: shm, copier: copier, placer: placer}, errors.Join(shmErr, copierErr, placerErr)
}

// Grab returns the outputs as of a frame drawn after the call, and a channel that is closed at the
// next damage.
func (s *Screen) Grab(ctx context.Context) ([]Output, <-chan struct{}, error) {
	s.grabbing.Lock()
	defer s.grabbing.Unlock()
	for _, drawn := range s.prepare() {
		if err := s.conn.await(ctx, drawn); err != nil {
			return nil, nil, err
		}
	}
	if err := s.conn.Sync(ctx); err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.damaged == nil {
		s.damaged = make(chan struct{})
	}
	var all []Output
	for _, o := range s.outputs {
		if o.unread && o.err == nil {
			o.Pixels, o.err = o.buffers[1-o.next].picture()
		}
		if o.unread = false; o.err != nil || o.Pixels == nil {
			return nil, nil, errors.Join(fmt.Errorf("output %s cannot be copied", o.Name), o.err)
		}
		s.order(o)
		all = append(all, o.Output)
	}
	return all, s.damaged, nil
}

// prepare orders a copy of each output, and then of one pixel. The pixel comes with the next frame,
// damaged or not, so its arrival proves that an order still open means no change.
func (s *Screen) prepare() (drawn []chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discover()
	for _, o := range s.outputs {
		s.order(o)
		done := make(chan struct{})
		s.conn.send(s.copier, captureRegion, s.onFrame(&o.probe, frameCopy, func(error) { close(done) }), 0, o.id, 0, 0, 1, 1)
		drawn = append(drawn, done)
	}
	return drawn
}

func (s *Screen) discover() {
	offered := s.conn.offered("wl_output")
	s.outputs = slices.DeleteFunc(s.outputs, func(o *output) bool {
		return !slices.ContainsFunc(offered, func(g global) bool { return g.name == o.global })
	})
	for _, g := range offered {
		if slices.ContainsFunc(s.outputs, func(o *output) bool { return o.global == g.name }) {
			continue
		}
		o := &output{global: g.name, id: s.conn.send(s.conn.registry, 0, g.name, g.kind, 1, handler(nil))}
		const getOutput, onPosition, onSize, onName = 1, 0, 1, 3
		s.conn.send(s.placer, getOutput, handler(func(opcode int, e *event) {
			s.mu.Lock()
			defer s.mu.Unlock()
			switch opcode {
			case onPosition:
				o.Area = o.Area.Add(image.Pt(e.int(), e.int()).Sub(o.Area.Min))
			case onSize:
				o.Area.Max = o.Area.Min.Add(image.Pt(e.int(), e.int()))
			case onName:
				o.Name = e.string()
			}
		}), o.id)
		s.outputs = append(s.outputs, o)
	}
}

func (s *Screen) order(o *output) {
	if o.ordered {
		return
	}
	o.ordered = true
	s.conn.send(s.copier, captureOutput, s.onFrame(&o.buffers[o.next], frameCopyDamage, func(err error) {
		if o.ordered, o.err = false, err; err == nil {
			o.unread, o.next = true, 1-o.next
		}
		if s.damaged != nil {
			close(s.damaged)
			s.damaged = nil
		}
	}), 0, o.id)
}

func (s *Screen) onFrame(b *buffer, request int, done func(error)) handler {
	return func(opcode int, e *event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var err error
		switch opcode {
		case onBuffer:
			if err = s.reshape(b, shape{e.int(), e.int(), e.int(), e.int()}); err == nil {
				s.conn.send(e.from, request, b.id)
				return
			}
		case onFlags:
			b.upturned = e.uint()&1 != 0
			return
		case onFailed:
			err = errors.New("the compositor refused")
		case onReady:
		default:
			return
		}
		s.conn.send(e.from, frameDestroy)
		done(err)
	}
}

func (s *Screen) reshape(b *buffer, want shape) error {
	if b.shape == want {
		return nil
	}
	size := want.stride * want.height
	file, err := memoryFile(size)
	if err != nil {
		return err
	}
	defer file.Close()
	memory, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	if b.memory != nil {
		s.conn.send(b.id, 0)
		_ = unix.Munmap(b.memory)
	}
	const createPool, createBuffer, destroyPool = 0, 0, 1
	pool := s.conn.send(s.shm, createPool, handler(nil), file, size)
	id := s.conn.send(pool, createBuffer, handler(nil), 0, want.width, want.height, want.stride, want.format)
	s.conn.send(pool, destroyPool)
	*b = buffer{shape: want, id: id, memory: memory}
	return nil
}

func (b *buffer) picture() (*image.RGBA, error) {
	const argb, xrgb, abgr, xbgr = 0, 1, 0x34324241, 0x34324258
	if !slices.Contains([]int{argb, xrgb, abgr, xbgr}, b.format) {
		return nil, fmt.Errorf("pixel format %#x is not one of 8 bits a colour", b.format)
	}
	picture := image.NewRGBA(image.Rect(0, 0, b.width, b.height))
	for y := range b.height {
		from, to := b.memory[y*b.stride:][:4*b.width], picture.Pix[y*picture.Stride:][:4*b.width]
		if b.upturned {
			from = b.memory[(b.height-1-y)*b.stride:][:4*b.width]
		}
		convert(to, from, b.format == argb || b.format == xrgb)
	}
	return picture, nil
}

// convert makes a row opaque RGBA, two pixels at a time.
func convert(to, from []byte, swap bool) {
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
