package x11

import (
	"context"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/jezek/xgb/xproto"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

// fromPager tells the window manager that a request is a person's wish, and no app's grab for the focus.
const fromPager = 2

type windows struct{ *server }

func (w windows) List(ctx context.Context) ([]backend.Window, error) {
	return within(ctx, func() (all []backend.Window, err error) {
		active := w.numbers(w.root, "_NET_ACTIVE_WINDOW")
		var answers []func() (backend.Window, bool)
		for _, id := range slices.Backward(w.numbers(w.root, "_NET_CLIENT_LIST_STACKING")) {
			answers = append(answers, w.describe(xproto.Window(id)))
		}
		for _, answer := range answers {
			if window, ok := answer(); ok {
				window.Focused = slices.Contains(active, window.ID)
				all = append(all, window)
			}
		}
		return all, w.sync(ctx)
	})
}

// describe asks all about a window, and returns what takes the answers.
func (w windows) describe(id xproto.Window) func() (backend.Window, bool) {
	size, place := xproto.GetGeometry(w.conn, xproto.Drawable(id)), xproto.TranslateCoordinates(w.conn, id, w.root, 0, 0)
	attributes, asked := xproto.GetWindowAttributes(w.conn, id), map[string]func() []byte{}
	for _, name := range []string{"_NET_WM_NAME", "WM_NAME", "WM_CLASS", "_NET_WM_PID", "_NET_WM_DESKTOP", "_NET_WM_STATE", "_NET_FRAME_EXTENTS", "_GTK_FRAME_EXTENTS"} {
		asked[name] = w.askProperty(id, name)
	}
	return func() (backend.Window, bool) {
		s, sizeErr := size.Reply()
		p, placeErr := place.Reply()
		a, attributesErr := attributes.Reply()
		if sizeErr != nil || placeErr != nil || attributesErr != nil {
			return backend.Window{}, false
		}
		area := grow(image.Rect(0, 0, int(s.Width), int(s.Height)).Add(image.Pt(int(p.DstX), int(p.DstY))), asNumbers(asked["_GTK_FRAME_EXTENTS"]()), -1)
		window := backend.Window{
			ID: int(id), Area: area, Frame: grow(area, asNumbers(asked["_NET_FRAME_EXTENTS"]()), 1), Visible: a.MapState == xproto.MapStateViewable,
			Title: string(asked["_NET_WM_NAME"]()), Maximised: slices.Contains(asNumbers(asked["_NET_WM_STATE"]()), int(w.atom("_NET_WM_STATE_MAXIMIZED_VERT"))),
		}
		if window.Title == "" {
			window.Title = strings.ToValidUTF8(string(asked["WM_NAME"]()), "\ufffd")
		}
		_, class, _ := strings.Cut(string(asked["WM_CLASS"]()), "\x00")
		window.App = strings.TrimRight(class, "\x00")
		for _, pid := range asNumbers(asked["_NET_WM_PID"]()) {
			window.PID = pid
		}
		for _, index := range asNumbers(asked["_NET_WM_DESKTOP"]()) {
			window.Workspace = strconv.Itoa(index + 1)
			if index < 0 {
				window.Workspace = "all"
			}
		}
		return window, true
	}
}

// grow adds or takes away margins: left, right, top and bottom.
func grow(r image.Rectangle, margins []int, sign int) image.Rectangle {
	if len(margins) != 4 {
		return r
	}
	return image.Rect(r.Min.X-sign*margins[0], r.Min.Y-sign*margins[2], r.Max.X+sign*margins[1], r.Max.Y+sign*margins[3])
}

// tell sends a request to the window manager.
func (w windows) tell(ctx context.Context, id int, request string, values ...int) error {
	return do(ctx, func() error {
		data := make([]uint32, 5)
		for i, value := range values {
			data[i] = uint32(value)
		}
		message := xproto.ClientMessageEvent{Format: 32, Window: xproto.Window(id), Type: w.atom(request), Data: xproto.ClientMessageDataUnionData32New(data)}
		return xproto.SendEventChecked(w.conn, false, w.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(message.Bytes())).Check()
	})
}

func (w windows) Activate(ctx context.Context, id int) error {
	return w.tell(ctx, id, "_NET_ACTIVE_WINDOW", fromPager)
}

func (w windows) Move(ctx context.Context, window backend.Window, to image.Point) error {
	shift := to.Sub(window.Area.Min)
	window.Area, window.Frame = window.Area.Add(shift), window.Frame.Add(shift)
	return w.Resize(ctx, window, window.Area.Size())
}

func (w windows) Resize(ctx context.Context, window backend.Window, size image.Point) error {
	const allFour = 0xf << 8
	shadow, err := within(ctx, func() ([]int, error) { return w.numbers(xproto.Window(window.ID), "_GTK_FRAME_EXTENTS"), nil })
	if err == nil && window.Maximised {
		err = w.Maximise(ctx, window.ID, false)
	}
	if err != nil {
		return err
	}
	to := grow(image.Rectangle{window.Area.Min, window.Area.Min.Add(size)}, shadow, 1)
	corner := to.Min.Add(window.Frame.Min.Sub(window.Area.Min))
	return w.tell(ctx, window.ID, "_NET_MOVERESIZE_WINDOW", xproto.GravityNorthWest|allFour|fromPager<<12, corner.X, corner.Y, to.Dx(), to.Dy())
}

func (w windows) Maximise(ctx context.Context, id int, on bool) error {
	add := 0
	if on {
		add = 1
	}
	return w.tell(ctx, id, "_NET_WM_STATE", add, int(w.atom("_NET_WM_STATE_MAXIMIZED_VERT")), int(w.atom("_NET_WM_STATE_MAXIMIZED_HORZ")), fromPager)
}

func (w windows) Close(ctx context.Context, id int) error {
	return w.tell(ctx, id, "_NET_CLOSE_WINDOW", 0, fromPager)
}

func (w windows) number(ctx context.Context, name string) (int, error) {
	return within(ctx, func() (int, error) { return append(w.numbers(w.root, name), 0)[0], nil })
}

func (w windows) Count(ctx context.Context) (int, error) {
	return w.number(ctx, "_NET_NUMBER_OF_DESKTOPS")
}

func (w windows) Workspace(ctx context.Context) (string, error) {
	index, err := w.number(ctx, "_NET_CURRENT_DESKTOP")
	return strconv.Itoa(index + 1), err
}

func (w windows) Switch(ctx context.Context, name string) error {
	n, _ := strconv.Atoi(name)
	return w.tell(ctx, int(w.root), "_NET_CURRENT_DESKTOP", n-1)
}

func (w windows) Send(ctx context.Context, id int, name string) error {
	n, _ := strconv.Atoi(name)
	return w.tell(ctx, id, "_NET_WM_DESKTOP", n-1, fromPager)
}
