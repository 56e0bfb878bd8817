// Package sway lists and arranges windows through sway's own socket.
package sway

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

type windows struct{ *client }

// Windows takes the path of the socket, and also returns what hangs up.
func Windows(socket string) (backend.Windows, func()) {
	control := &client{path: socket}
	return windows{control}, control.close
}

type rect struct{ X, Y, Width, Height int }

func (r rect) area() image.Rectangle { return image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height) }

type node struct {
	ID, PID          int
	Type, Name       string
	App              string                 `json:"app_id"`
	X11              struct{ Class string } `json:"window_properties"`
	Rect             rect
	Content          rect `json:"window_rect"`
	Title            rect `json:"deco_rect"`
	Fullscreen       int  `json:"fullscreen_mode"`
	Focused, Visible bool
	Nodes            []node
	Floating         []node `json:"floating_nodes"`
}

func (w windows) List(ctx context.Context) ([]backend.Window, error) {
	var root node
	if err := w.request(ctx, getTree, "", &root); err != nil {
		return nil, err
	}
	// Sway draws tiled windows, then floating ones in order, then one that fills the screen.
	var layers [3][]backend.Window
	var collect func(n node, workspace string, layer int)
	collect = func(n node, workspace string, layer int) {
		if n.Type == "workspace" {
			workspace = n.Name
		} else if n.Fullscreen != 0 {
			layer = 2
		}
		if n.PID != 0 {
			frame := n.Rect.area()
			area := n.Content.area().Add(frame.Min)
			frame.Min.Y -= n.Title.Height
			layers[layer] = append(layers[layer], backend.Window{
				ID: n.ID, PID: n.PID, App: cmp.Or(n.App, n.X11.Class), Title: n.Name, Workspace: workspace,
				Area: area, Frame: frame, Focused: n.Focused, Visible: n.Visible,
			})
		}
		for _, child := range n.Nodes {
			collect(child, workspace, layer)
		}
		for _, child := range n.Floating {
			collect(child, workspace, 1)
		}
	}
	collect(root, "", 0)
	all := slices.Concat(layers[:]...)
	slices.Reverse(all)
	return all, nil
}

func (w windows) Activate(ctx context.Context, id int) error {
	return w.command(ctx, "[con_id=%d] focus", id)
}

func (w windows) Move(ctx context.Context, window backend.Window, to image.Point) error {
	to = to.Add(window.Frame.Min.Sub(window.Area.Min))
	return w.command(ctx, "[con_id=%d] floating enable, move absolute position %d %d", window.ID, to.X, to.Y)
}

// Resize puts the corner back, since sway resizes a floating window about its middle.
func (w windows) Resize(ctx context.Context, window backend.Window, size image.Point) error {
	size = size.Add(window.Frame.Size().Sub(window.Area.Size()))
	return w.command(ctx, "[con_id=%d] floating enable, resize set %d px %d px, move absolute position %d %d",
		window.ID, size.X, size.Y, window.Frame.Min.X, window.Frame.Min.Y)
}

func (w windows) Close(ctx context.Context, id int) error {
	return w.command(ctx, "[con_id=%d] kill", id)
}

func (w windows) Workspace(ctx context.Context) (string, error) {
	var all []node
	if err := w.request(ctx, getWorkspaces, "", &all); err != nil {
		return "", err
	}
	for _, workspace := range all {
		if workspace.Focused {
			return workspace.Name, nil
		}
	}
	return "", errors.New("no workspace has the focus")
}

func (w windows) Switch(ctx context.Context, name string) error {
	return w.command(ctx, "workspace --no-auto-back-and-forth %q", name)
}

func (w windows) Send(ctx context.Context, id int, name string) error {
	return w.command(ctx, "[con_id=%d] move --no-auto-back-and-forth container to workspace %q", id, name)
}
