package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/notice"
)

type screen struct {
	*server
	owner            uint32
	tracker          damage.Damage
	shares, hasRandr bool

	grabbing sync.Mutex
	segment  shm.Seg
	memory   []byte
	outputs  []backend.Output
	// copied is the bytes that outputs were made of. A compositing manager's drawing is not always reported as damage.
	copied [][]byte
}

func (x *server) newScreen(owner uint32) (*screen, error) {
	if depth := x.screen.RootDepth; depth != 24 || xproto.Setup(x.conn).ImageByteOrder != xproto.ImageOrderLSBFirst {
		return nil, fmt.Errorf("its depth is %d bits, not 24 with blue first", depth)
	}
	if err := damage.Init(x.conn); err != nil {
		return nil, err
	}
	s := &screen{server: x, owner: owner, shares: shm.Init(x.conn) == nil, hasRandr: randr.Init(x.conn) == nil}
	_, err := damage.QueryVersion(x.conn, 1, 1).Reply()
	s.tracker, _ = damage.NewDamageId(x.conn)
	return s, errors.Join(err, damage.CreateChecked(x.conn, s.tracker, xproto.Drawable(x.root), damage.ReportLevelNonEmpty).Check())
}

// monitors returns the outputs without their pixels. Mirrors count once.
func (s *screen) monitors() ([]backend.Output, error) {
	size, err := xproto.GetGeometry(s.conn, xproto.Drawable(s.root)).Reply()
	if err != nil {
		return nil, err
	}
	whole := image.Rect(0, 0, int(size.Width), int(size.Height))
	var all []backend.Output
	if s.hasRandr {
		if resources, err := randr.GetScreenResourcesCurrent(s.conn, s.root).Reply(); err == nil {
			seen := map[image.Rectangle]bool{{}: true}
			for _, id := range resources.Crtcs {
				crtc, err := randr.GetCrtcInfo(s.conn, id, resources.ConfigTimestamp).Reply()
				if err != nil || len(crtc.Outputs) == 0 {
					continue
				}
				area := image.Rect(0, 0, int(crtc.Width), int(crtc.Height)).Add(image.Pt(int(crtc.X), int(crtc.Y))).Intersect(whole)
				if output, err := randr.GetOutputInfo(s.conn, crtc.Outputs[0], resources.ConfigTimestamp).Reply(); err == nil && !seen[area] {
					all, seen[area] = append(all, backend.Output{Name: string(output.Name), Area: area}), true
				}
			}
		}
	}
	if all == nil {
		all = []backend.Output{{Name: "screen", Area: whole}}
	}
	return all, nil
}

func (s *screen) Grab(ctx context.Context) ([]backend.Output, <-chan struct{}, error) {
	damaged := s.damage.Next()
	outputs, err := within(ctx, func() ([]backend.Output, error) {
		s.grabbing.Lock()
		defer s.grabbing.Unlock()
		damage.Subtract(s.conn, s.tracker, 0, 0)
		all, err := s.monitors()
		copied := make([][]byte, len(all))
		for i := 0; i < len(all) && err == nil; i++ {
			var data []byte
			data, err = s.copy(all[i].Area)
			if i < len(s.outputs) && s.outputs[i].Area == all[i].Area && string(data) == string(s.copied[i]) {
				all[i].Pixels, copied[i] = s.outputs[i].Pixels, s.copied[i]
				continue
			}
			all[i].Pixels, copied[i] = image.NewRGBA(image.Rectangle{Max: all[i].Area.Size()}), append([]byte(nil), data...)
			frame.Opaque(all[i].Pixels.Pix, data, true)
		}
		if err == nil {
			s.outputs, s.copied = append([]backend.Output(nil), all...), copied
		}
		return all, err
	})
	return outputs, damaged, err
}

// copy goes by the socket where memory cannot be shared, as with a server on another machine.
func (s *screen) copy(area image.Rectangle) ([]byte, error) {
	const allPlanes = 1<<32 - 1
	x := int16(area.Min.X)
	y := int16(area.Min.Y)
	width := uint16(area.Dx())
	height := uint16(area.Dy())
	size := 4 * area.Dx() * area.Dy()
	if s.shares && len(s.memory) < size {
		s.shares = s.share(size) == nil
	}
	if s.shares {
		_, err := shm.GetImage(s.conn, xproto.Drawable(s.root), x, y, width, height, allPlanes, xproto.ImageFormatZPixmap, s.segment, 0).Reply()
		return s.memory[:size], err
	}
	reply, err := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(s.root), x, y, width, height, allPlanes).Reply()
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

func (s *screen) share(size int) error {
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	defer func() { _, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) }() // it lasts for as long as it is attached
	// Under root the server is another user's.
	if _, err := unix.SysvShmCtl(id, unix.IPC_SET, &unix.SysvShmDesc{Perm: unix.SysvIpcPerm{Uid: s.owner, Mode: 0o600}}); err != nil {
		return err
	}
	if s.memory != nil {
		shm.Detach(s.conn, s.segment)
		_ = unix.SysvShmDetach(s.memory)
	}
	if s.memory, err = unix.SysvShmAttach(id, 0, unix.SHM_RDONLY); err != nil {
		return err
	}
	s.segment, _ = shm.NewSegId(s.conn)
	return shm.AttachChecked(s.conn, s.segment, uint32(id), false).Check()
}

// notice shows a window that no window manager places, and raises it whenever it is covered.
func (s *screen) notice(ctx context.Context, stop, _ func()) (image.Rectangle, func(), error) {
	monitors, err := within(ctx, s.monitors)
	if err != nil {
		return image.Rectangle{}, nil, err
	}
	picture, first := notice.Picture(), monitors[0].Area
	area := picture.Rect.Add(first.Min).Add(image.Pt((first.Dx()-picture.Rect.Dx())/2, 0))
	width, height := uint16(area.Dx()), uint16(area.Dy())
	frame.Opaque(picture.Pix, picture.Pix, true)
	window, _ := xproto.NewWindowId(s.conn)
	paper, _ := xproto.NewPixmapId(s.conn)
	pen, _ := xproto.NewGcontextId(s.conn)
	xproto.CreatePixmap(s.conn, s.screen.RootDepth, paper, xproto.Drawable(s.root), width, height)
	xproto.CreateGC(s.conn, pen, xproto.Drawable(paper), 0, nil)
	xproto.PutImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(paper), pen, width, height, 0, 0, 0, s.screen.RootDepth, picture.Pix)
	xproto.CreateWindow(s.conn, 0, window, s.root, int16(area.Min.X), int16(area.Min.Y), width, height, 0, xproto.WindowClassInputOutput, 0,
		xproto.CwBackPixmap|xproto.CwOverrideRedirect|xproto.CwEventMask, []uint32{uint32(paper), 1, xproto.EventMaskButtonPress | xproto.EventMaskVisibilityChange})
	xproto.FreeGC(s.conn, pen)
	xproto.FreePixmap(s.conn, paper)
	raises := 0
	s.handle(window, func(event xgb.Event) {
		const maxRaises = 1000 // a screen saver would fight back for ever
		switch e := event.(type) {
		case xproto.ButtonPressEvent:
			stop()
		case xproto.VisibilityNotifyEvent:
			raises++
			if e.State != xproto.VisibilityUnobscured && raises < maxRaises {
				xproto.ConfigureWindow(s.conn, window, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
			}
		}
	})
	return area, func() {
		s.handle(window, nil)
		xproto.DestroyWindow(s.conn, window)
	}, do(ctx, xproto.MapWindowChecked(s.conn, window).Check)
}

// IsXwayland reports whether the session's X server is only a compositor's guest.
func IsXwayland(ctx context.Context, s login.Session) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	says, _ := within(ctx, func() (bool, error) {
		const name = "XWAYLAND"
		conn, err := dial(s)
		if err != nil {
			return false, err
		}
		defer conn.Close()
		extension, err := xproto.QueryExtension(conn, uint16(len(name)), name).Reply()
		return err == nil && extension.Present, err
	})
	monitors, _ := Monitors(ctx, s) // before version 23 only their names tell
	return says || (len(monitors) > 0 && strings.HasPrefix(monitors[0].Name, "XWAYLAND"))
}

// Monitors returns the session's outputs, without their pixels.
func Monitors(ctx context.Context, s login.Session) ([]backend.Output, error) {
	return within(ctx, func() ([]backend.Output, error) {
		conn, err := dial(s)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		return (&screen{server: &server{conn: conn, root: xproto.Setup(conn).DefaultScreen(conn).Root}, hasRandr: randr.Init(conn) == nil}).monitors()
	})
}
