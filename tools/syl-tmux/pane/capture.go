package pane

import (
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-tmux/screen"
)

// Extent is how much of a pane to read.
type Extent struct {
	Scrollback int  `json:"scrollback" min:"0" help:"Also this many lines that have scrolled off"`
	Join       bool `json:"join" syl:"rare" help:"Put wrapped lines together again"`
}

func (e Extent) options(format string) screen.Options {
	placed := format == "png" || format == "cells"
	return screen.Options{Scrollback: e.Scrollback, Join: e.Join && !placed, Blanks: placed}
}

// CaptureRequest reads the screen.
type CaptureRequest struct {
	Format string `json:"format" enum:"text,cells,ansi,png" default:"text" help:"What to give besides text"`
	Extent
}

// Captured is the screen in the format that was asked for.
type Captured struct {
	View
	Cells  []screen.Run `json:"cells,omitzero"`
	ANSI   string       `json:"ansi,omitempty"`
	Cols   int          `json:"cols,omitempty"`
	Rows   int          `json:"rows,omitempty"`
	Image  string       `json:"image,omitempty"`
	Width  int          `json:"width,omitempty"`
	Height int          `json:"height,omitempty"`
}

// Capture reads the screen.
func (p *Pane) Capture(c *tool.Call, r *CaptureRequest) (*Captured, error) {
	if err := p.ready(c); err != nil {
		return nil, err
	}
	now, err := p.look(c, r.options(r.Format))
	if err != nil {
		return nil, err
	}
	result := &Captured{View: now.view()}
	switch r.Format {
	case "cells":
		result.Cells = now.Cells()
	case "ansi":
		result.ANSI = tail(strings.TrimRight(now.ANSI, "\n"), c.MaxText())
		result.Cols, result.Rows = now.Cols, now.Rows
	case "png":
		data, size, err := now.PNG()
		if err != nil {
			return nil, err
		}
		result.Width, result.Height = size.X, size.Y
		result.Image, err = c.SaveFrame(data, ".png")
		return result, err
	}
	return result, nil
}

// leavesPane is embedded by the actions that write a file or change a recording, but not the program.
type leavesPane struct{}

func (leavesPane) Assess(*tool.Call) (tool.Risk, error) { return tool.Risk{ReadOnly: true}, nil }

// SaveRequest writes the screen to a file.
type SaveRequest struct {
	Path   string `json:"path" syl:"arg,required,path" help:"The file"`
	Format string `json:"format" enum:"text,ansi,png" help:"By default png for .png, ansi for .ans, else text"`
	Extent
	leavesPane
}

// Saved is a file that was written.
type Saved struct {
	Path   string      `json:"path"`
	Bytes  int         `json:"bytes"`
	Effect wire.Effect `json:"effect"`
}

// Save writes all of it, whatever max_text says.
func (p *Pane) Save(c *tool.Call, r *SaveRequest) (*Saved, error) {
	if r.Format == "" {
		r.Format = map[string]string{".png": "png", ".ans": "ansi", ".ansi": "ansi"}[strings.ToLower(filepath.Ext(r.Path))]
	}
	if err := p.ready(c); err != nil {
		return nil, err
	}
	now, err := p.capture(c, r.options(r.Format))
	if err != nil {
		return nil, err
	}
	data := []byte(now.Text() + "\n")
	switch r.Format {
	case "ansi":
		data = []byte(strings.TrimRight(now.ANSI, "\n") + "\x1b[0m\n")
	case "png":
		if data, _, err = now.PNG(); err != nil {
			return nil, err
		}
	}
	return write(c, r.Path, data)
}

func write(c *tool.Call, path string, data []byte) (*Saved, error) {
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := c.WriteFile(path, data); err != nil {
		return nil, tool.Proven(err)
	}
	return &Saved{path, len(data), wire.EffectVerified}, nil
}
