package pane

import (
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-tmux/cast"
	"github.com/syl-tools/syl/tools/syl-tmux/screen"
)

var errNotRecording = &wire.Error{Code: wire.CodeNotFound, Message: "the session is not being recorded", Hint: "use record-start first"}

// withRecorder runs use in step with the output, and reports whether there is a recording.
func (p *Pane) withRecorder(use func(*cast.Recorder)) bool {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	if p.output.recorder != nil {
		use(p.output.recorder)
	}
	return p.output.recorder != nil
}

func (p *Pane) recording() bool { return p.withRecorder(func(*cast.Recorder) {}) }

// RecordRequest starts a recording.
type RecordRequest struct {
	MaxBytes int `json:"max_bytes" default:"16777216" min:"4096" max:"134217728" help:"Stop adding output when the recording is this large"`
	leavesPane
}

// Recorded says that a recording was started or marked.
type Recorded struct {
	Effect wire.Effect `json:"effect"`
}

// RecordStart begins with the screen as it is. Input is never recorded, only what the program shows of it.
func (p *Pane) RecordStart(c *tool.Call, r *RecordRequest) (*Recorded, error) {
	if err := p.ready(c); err != nil {
		return nil, err
	}
	if p.recording() {
		return nil, wire.Errorf(wire.CodeBusy, "the session is being recorded already")
	}
	now, err := p.capture(c, screen.Options{Blanks: true})
	if err != nil {
		return nil, err
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	recorder := cast.NewRecorder(now.Cols, now.Rows, r.MaxBytes)
	recorder.Output(fmt.Appendf(nil, "\x1b[H\x1b[2J%s\x1b[0m\x1b[%d;%dH", strings.ReplaceAll(now.ANSI, "\n", "\r\n"), now.Cursor.Row+1, now.Cursor.Col+1))
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	p.output.recorder = recorder
	return &Recorded{wire.EffectVerified}, nil
}

// MarkRequest names a moment of a recording.
type MarkRequest struct {
	Label string `json:"label" syl:"arg,log" help:"What happens here"`
	leavesPane
}

// Mark adds a marker that players can jump to.
func (p *Pane) Mark(c *tool.Call, r *MarkRequest) (*Recorded, error) {
	if !p.recording() {
		return nil, errNotRecording
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	added := false
	p.withRecorder(func(recorder *cast.Recorder) { added = recorder.Mark(r.Label) })
	if !added {
		return nil, wire.Errorf(wire.CodeTooLarge, "the recording is full")
	}
	return &Recorded{wire.EffectVerified}, nil
}

// RecordStopRequest ends a recording.
type RecordStopRequest struct {
	Path string `json:"path" syl:"arg,required,path" help:"The asciicast file to write"`
}

// Recording is a finished recording.
type Recording struct {
	*Saved
	cast.Summary
}

// RecordStop goes on recording if the file cannot be written, so that a mistyped path loses nothing.
func (p *Pane) RecordStop(c *tool.Call, r *RecordStopRequest) (*Recording, error) {
	var data []byte
	var result Recording
	if !p.withRecorder(func(recorder *cast.Recorder) { data, result.Summary = recorder.File() }) {
		return nil, errNotRecording
	}
	var err error
	if result.Saved, err = write(c, r.Path, data); err != nil {
		return nil, err
	}
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	p.output.recorder = nil
	return &result, nil
}
