package wayland

import (
	"errors"
	"time"
)

const (
	extCopier = "ext_image_copy_capture_manager_v1"
	twoFrames = 35 * time.Millisecond
)

// capture is an output's session of the ext protocol, which newer compositors offer in place of screencopy.
type capture struct {
	session object
	// shape is what the compositor last said that it takes, and told is what it is saying now.
	shape, told shape
	// waiting is the end of an order that was made before the shape was known.
	waiting func(error)
	// answered wakes a Grab.
	answered func()
}

func (s *Screen) orderExt(o *output, ordered func(error)) {
	const createSource, createSession = 0, 0
	done := func(err error) {
		ordered(err)
		if o.capture.answered != nil {
			o.capture.answered()
		}
	}
	if o.capture.session == 0 {
		source := s.conn.send(s.sources, createSource, handler(nil), o.id)
		o.capture.session = s.conn.send(s.copier, createSession, s.onSession(o), source, 0)
	}
	if o.capture.shape.width == 0 {
		o.capture.waiting = done
	} else {
		s.captureFrame(o, done)
	}
}

func (s *Screen) onSession(o *output) handler {
	const onSize, onFormat, onDone, onStopped, destroy = 0, 1, 4, 5, 1
	return func(opcode int, e *event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		c := &o.capture
		waiting := c.waiting
		switch opcode {
		case onSize:
			c.told.width, c.told.height = e.int(), e.int()
			c.told.stride = 4 * c.told.width
		case onFormat:
			code := e.int()
			if _, known := formats[code]; known {
				c.told.format = code
			}
		case onDone:
			c.shape, c.waiting = c.told, nil
			if waiting != nil {
				s.captureFrame(o, waiting)
			}
		case onStopped:
			s.conn.send(e.from, destroy)
			*c = capture{answered: c.answered}
			if waiting != nil {
				waiting(errors.New("the compositor stopped the capture"))
			}
		}
	}
}

func (s *Screen) captureFrame(o *output, done func(error)) {
	const createFrame, destroy, attach, damage, start = 0, 0, 1, 2, 3
	const onTransform, onReady, onFailed = 0, 3, 4
	b := &o.buffers[o.next]
	if err := s.reshape(b, o.capture.shape); err != nil {
		done(err)
		return
	}
	frame := s.conn.send(o.capture.session, createFrame, handler(func(opcode int, e *event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch opcode {
		case onTransform:
			b.turn = e.int()
		case onReady:
			s.conn.send(e.from, destroy)
			done(nil)
		case onFailed:
			s.conn.send(e.from, destroy)
			if o.capture.session != 0 && o.capture.shape != b.shape {
				s.captureFrame(o, done) // the output has another size now
			} else {
				done(errors.New("the compositor refused"))
			}
		}
	}))
	s.conn.send(frame, attach, b.id)
	s.conn.send(frame, damage, 0, 0, b.width, b.height)
	s.conn.send(frame, start)
}
