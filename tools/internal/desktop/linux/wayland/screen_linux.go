package wayland

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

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
	conn        *Conn
	shm, copier object
	// sources is set if the copier is that of the ext protocol.
	sources object

	grabbing sync.Mutex
	mu       sync.Mutex
	outputs  []*output
	damaged  chan struct{}
}

type output struct {
	*place
	pixels  *image.RGBA
	capture capture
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
	// turn is the wl_output.transform that the picture went through.
	turn int
}

type shape struct{ format, width, height, stride int }

// Screen starts watching the outputs.
func (c *Conn) Screen() (*Screen, error) {
	shm, shmErr := c.bind("wl_shm", 1)
	copier, copierErr := c.bind("zwlr_screencopy_manager_v1", 2)
	s := &Screen{conn: c, shm: shm, copier: copier}
	if copierErr != nil && c.Offers(extCopier) {
		s.copier, _ = c.bind(extCopier, 1)
		s.sources, copierErr = c.bind("ext_output_image_capture_source_manager_v1", 1)
	}
	return s, errors.Join(shmErr, copierErr)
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
		place := s.conn.placed(o.place)
		if o.unread && o.err == nil {
			if s.sources == 0 {
				o.buffers[1-o.next].turn = place.turn
			}
			o.pixels, o.err = o.buffers[1-o.next].picture()
		}
		o.unread = false
		if o.err != nil || o.pixels == nil {
			return nil, nil, errors.Join(fmt.Errorf("output %s cannot be copied", place.Name), o.err)
		}
		s.order(o)
		all = append(all, Output{place.Name, place.Area, o.pixels})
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
		drawn = append(drawn, done)
		if s.sources != 0 {
			// The ext protocol has no such proof, so an order gets the time of two frames. The first never waits for damage.
			o.capture.answered = sync.OnceFunc(func() { close(done) })
			if o.pixels != nil || o.unread {
				time.AfterFunc(twoFrames, o.capture.answered)
			}
			continue
		}
		s.conn.send(s.copier, captureRegion, s.onFrame(&o.probe, frameCopy, func(error) { close(done) }), 0, o.id, 0, 0, 1, 1)
	}
	return drawn
}

func (s *Screen) discover() {
	places := s.conn.discover()
	s.outputs = slices.DeleteFunc(s.outputs, func(o *output) bool { return !slices.Contains(places, o.place) })
	for _, p := range places {
		if !slices.ContainsFunc(s.outputs, func(o *output) bool { return o.place == p }) {
			s.outputs = append(s.outputs, &output{place: p})
		}
	}
}

func (s *Screen) order(o *output) {
	if o.ordered {
		return
	}
	o.ordered = true
	done := func(err error) {
		o.ordered, o.err = false, err
		if err == nil {
			o.unread, o.next = true, 1-o.next
		}
		if s.damaged != nil {
			close(s.damaged)
			s.damaged = nil
		}
	}
	if s.sources != 0 {
		s.orderExt(o, done)
	} else {
		s.conn.send(s.copier, captureOutput, s.onFrame(&o.buffers[o.next], frameCopyDamage, done), 0, o.id)
	}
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
