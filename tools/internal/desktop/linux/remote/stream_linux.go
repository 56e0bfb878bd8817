package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

const (
	player = "gst-launch-1.0"
	// PixelsRemedy is what a stream needs.
	PixelsRemedy = "install gstreamer1.0-tools, gstreamer1.0-pipewire and gstreamer1.0-plugins-base"
	// streamLag is how long a frame may be on its way. A stream sends none while nothing changes.
	streamLag = 60 * time.Millisecond
)

// stream is one monitor's video. GStreamer speaks PipeWire for it, from the first look on.
type stream struct {
	// id is what input calls it, and scale how many of its units make one of the screen's.
	id      any
	node    uint32
	name    string
	area    image.Rectangle
	scale   float64
	connect func(context.Context) (*os.File, error)

	mu      sync.Mutex
	player  *proc.Child
	stopped bool
	begun   chan struct{}
	size    image.Point
	unread  []byte
	pixels  *image.RGBA
	err     error
}

// HasPixels reports whether streams can be watched on this machine.
func HasPixels() bool {
	_, err := exec.LookPath(player)
	return err == nil
}

func dialFile(path string) (*os.File, error) {
	conn, err := ipc.Dial(path)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.File()
}

// Grab returns each stream's latest frame.
func (s *Seat) Grab(ctx context.Context) (all []backend.Output, damaged <-chan struct{}, err error) {
	l, err := s.link(ctx)
	if err != nil {
		return nil, nil, err
	}
	err = tool.Pause(ctx, streamLag)
	damaged = s.damage.Next()
	for i := 0; i < len(l.streams) && err == nil; i++ {
		output := backend.Output{Name: l.streams[i].name, Area: l.streams[i].area}
		output.Pixels, err = l.streams[i].latest(ctx, s.damage.Report)
		all = append(all, output)
	}
	return all, damaged, err
}

func (s *stream) latest(ctx context.Context, changed func()) (*image.RGBA, error) {
	s.mu.Lock()
	if s.begun == nil && !s.stopped {
		if err := s.play(ctx, changed); err != nil {
			s.mu.Unlock()
			return nil, err
		}
	}
	begun := s.begun
	s.mu.Unlock()
	select {
	case <-begun:
	case <-ctx.Done():
		return nil, wire.AsError(context.Cause(ctx)).WithHint("no frame came from PipeWire: is wireplumber running?")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.err; err != nil {
		s.err, s.begun = nil, nil // the next look tries again
		return nil, err
	}
	if s.unread != nil {
		s.pixels = &image.RGBA{Pix: s.unread, Stride: 4 * s.size.X, Rect: image.Rectangle{Max: s.size}}
		frame.Opaque(s.unread, s.unread, true)
		s.unread = nil
	}
	return s.pixels, nil
}

func (s *stream) play(ctx context.Context, changed func()) error {
	remote, err := s.connect(ctx)
	if err != nil {
		return fmt.Errorf("the video cannot be had from PipeWire: %w", err)
	}
	defer remote.Close()
	frames, framesEnd, framesErr := os.Pipe()
	log, logEnd, logErr := os.Pipe()
	defer framesEnd.Close()
	defer logEnd.Close()
	cmd := exec.Command(player, strings.Fields(fmt.Sprintf(
		"-v pipewiresrc fd=3 path=%d always-copy=true ! videoconvert ! video/x-raw,format=BGRx ! fdsink fd=4 sync=false", s.node))...)
	cmd.Env = append(proc.Environ(), "LC_ALL=C")
	cmd.Stdout = logEnd
	cmd.Stderr = logEnd
	cmd.ExtraFiles = []*os.File{remote, framesEnd}
	if err = cmp.Or(framesErr, logErr); err == nil {
		s.player, err = proc.Start(cmd)
	}
	if err != nil {
		return errors.Join(err, frames.Close(), log.Close())
	}
	begun, child := make(chan struct{}), s.player
	s.begun = begun
	begin := sync.OnceFunc(func() { close(begun) })
	go func() {
		defer frames.Close()
		defer log.Close()
		err := s.watch(frames, bufio.NewScanner(log), child, func() {
			begin()
			changed()
		})
		s.mu.Lock()
		s.err = wire.Errorf(wire.CodeUnavailable, "the screen's video has ended: %v", errors.Join(err, child.Stop(0))).WithHint(PixelsRemedy)
		s.mu.Unlock()
		begin()
		changed()
	}()
	return nil
}

var sinkCaps = regexp.MustCompile(`fdsink.* caps = .*width=\(int\)(\d+).*height=\(int\)(\d+)`)

// watch learns the size of the frames from GStreamer's log, and then reads them.
func (s *stream) watch(frames io.Reader, log *bufio.Scanner, child *proc.Child, arrived func()) error {
	var size image.Point
	complaint := "it gave no reason"
	for size.X == 0 && log.Scan() {
		if m := sinkCaps.FindStringSubmatch(log.Text()); m != nil {
			size.X, _ = strconv.Atoi(m[1])
			size.Y, _ = strconv.Atoi(m[2])
		} else if strings.HasPrefix(log.Text(), "ERROR") || strings.HasPrefix(log.Text(), "WARNING") {
			complaint = log.Text()
		}
	}
	if size.X*size.Y == 0 || size.X*size.Y > frame.MaxPixels {
		return errors.New(complaint)
	}
	go func() {
		for log.Scan() {
			if m := sinkCaps.FindStringSubmatch(log.Text()); m != nil && m[1]+"x"+m[2] != fmt.Sprintf("%dx%d", size.X, size.Y) {
				_ = child.Kill() // frames of another size would be read askew
			}
		}
	}()
	for spare := []byte(nil); ; arrived() {
		if spare == nil {
			spare = make([]byte, 4*size.X*size.Y)
		}
		if _, err := io.ReadFull(frames, spare); err != nil {
			return err
		}
		s.mu.Lock()
		s.size, s.unread, spare = size, spare, s.unread
		s.mu.Unlock()
	}
}

func (s *stream) stop() {
	s.mu.Lock()
	s.stopped = true
	if s.begun == nil {
		s.begun, s.err = make(chan struct{}), errors.New("the remote session has closed")
		close(s.begun)
	}
	player := s.player
	s.mu.Unlock()
	if player != nil {
		_ = player.Kill()
	}
}
