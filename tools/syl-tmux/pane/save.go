package pane

import (
	"path/filepath"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// Save writes all of the screen as it is, whatever max_text says.
var Save = tool.Kept(tool.Spec{Name: "save", Kind: wire.Action, Harmless: true, Summary: "Write the screen to a file, as text, ANSI or PNG."}, (*Pane).save)

// leavesPane is embedded by the actions that write a file or change a recording, but not the program.
type leavesPane struct{}

func (leavesPane) Assess(*tool.Call) (tool.Risk, error) { return tool.Risk{ReadOnly: true}, nil }

type saveRequest struct {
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

func (p *Pane) save(c *tool.Call, r *saveRequest) (*Saved, error) {
	if r.Format == "" {
		r.Format = map[string]string{".png": "png", ".ans": "ansi", ".ansi": "ansi"}[strings.ToLower(filepath.Ext(r.Path))]
	}
	if err := p.ready(c); err != nil {
		return nil, err
	}
	now, err := p.readScreen(c, r.options(r.Format))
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
