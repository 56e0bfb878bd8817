package wayland

import (
	"image"
	"image/color"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// extCompositor offers only the ext protocols, with the opcodes of their XML. It borrows Conn for the wire
// format, which the tests on sway prove. Its one output is 2x1 pixels, and stands upright.
type extCompositor struct {
	*Conn
	mu      sync.Mutex
	shade   byte
	memory  *os.File
	pending func()
	damaged bool
	idle    object
}

var extGlobals = []string{
	"wl_seat", "wl_shm", "wl_output", "zxdg_output_manager_v1", extCopier, "ext_output_image_capture_source_manager_v1",
	"ext_data_control_manager_v1", "ext_idle_notifier_v1",
}

// on serves the object whose id comes next in a request.
func (s *extCompositor) on(e *event, serve func(opcode int, e *event)) object {
	id := object(e.uint())
	s.adopt(id, func(opcode int, e *event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if serve != nil {
			serve(opcode, e)
		}
	})
	return id
}

func (s *extCompositor) bind(_ int, e *event) {
	_, kind, _ := e.uint(), e.string(), e.uint()
	s.on(e, func(opcode int, e *event) {
		switch kind {
		case "wl_shm":
			s.memory = e.pipe()
		case "zxdg_output_manager_v1":
			s.send(s.on(e, nil), 1, 1, 2)
		case extCopier:
			session := s.on(e, s.frame)
			s.damaged = true
			s.send(session, 1, 0x3231564e) // a format that is of no use
			s.send(session, 1, 1)
			s.send(session, 0, 2, 1)
			s.send(session, 4)
		case "ext_data_control_manager_v1":
			device := s.on(e, nil)
			for i, announce := range []int{1, 3} { // the selection, and the primary one
				offer := object(0xff000000 + i)
				s.send(device, 0, offer)
				s.send(offer, 0, []string{"text/plain", "primary"}[i])
				s.send(device, announce, offer)
			}
		case "ext_idle_notifier_v1":
			if opcode == 2 {
				s.idle = s.on(e, nil)
			}
		}
	})
}

func (s *extCompositor) frame(_ int, e *event) {
	var requests []int
	s.on(e, func(opcode int, e *event) {
		if requests = append(requests, opcode); !slices.Equal(requests, []int{1, 2, 3}) { // attach, damage, capture
			return
		}
		memory := s.memory
		s.pending = func() {
			_, _ = memory.WriteAt([]byte{s.shade, 0, 0, 0, 0, 0, 9, 0}, 0)
			s.send(e.from, 0, 1)
			s.send(e.from, 3)
			s.pending, s.damaged = nil, false
		}
		if s.damaged {
			s.pending()
		}
	})
}

func TestExtProtocols(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	s := &extCompositor{Conn: &Conn{handlers: map[object]handler{}}, shade: 1}
	go func() {
		if s.socket, _ = listener.AcceptUnix(); s.socket == nil {
			return
		}
		_ = s.read(func(opcode int, e *event) error {
			s.Conn.mu.Lock()
			serve := s.handlers[e.from]
			s.Conn.mu.Unlock()
			switch {
			case e.from == display && opcode == 0:
				s.send(object(e.uint()), 0, 0)
			case e.from == display:
				registry := s.on(e, s.bind)
				for i, kind := range extGlobals {
					s.send(registry, 0, i+1, kind, 2)
				}
			case serve != nil:
				serve(opcode, e)
			}
			return nil
		})
	}()
	c, err := Dial(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	screen, screenErr := c.Screen()
	clipboard, clipboardErr := c.Clipboard()
	if screenErr != nil || clipboardErr != nil {
		t.Fatal(screenErr, clipboardErr)
	}
	input := make(chan struct{})
	c.OnInput(func() { close(input) })
	if types, err := clipboard.Types(t.Context()); !slices.Equal(types, []string{"text/plain"}) {
		t.Errorf("the clipboard has %q: %v", types, err)
	}
	grab := func(blue byte) <-chan struct{} {
		t.Helper()
		outputs, damaged, err := screen.Grab(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if p := outputs[0].Pixels; p.Rect != image.Rect(0, 0, 1, 2) || p.RGBAAt(0, 0) != (color.RGBA{0, 0, blue, 255}) || p.RGBAAt(0, 1).R != 9 {
			t.Errorf("the picture is %+v", p)
		}
		return damaged
	}
	grab(1)
	damaged := grab(1) // though the compositor holds the order back
	s.mu.Lock()
	s.shade = 2
	s.pending()
	s.send(s.idle, 1)
	s.mu.Unlock()
	<-damaged
	<-input
	grab(2)
}
