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

// RecordStart first checks that there is no recording. It begins with the screen as it is. Input is never
// recorded, only what the program shows of it.
var RecordStart = tool.Kept(tool.Spec{Name: "record_start", Kind: wire.Action, Harmless: true, Summary: "Start recording the terminal's output."}, (*Pane).recordStart)

type recordRequest struct {
	MaxBytes int `json:"max_bytes" default:"16777216" min:"4096" max:"134217728" help:"Stop adding output when the recording is this large"`
	leavesPane
}

// Recorded says that a recording was started or marked.
type Recorded struct {
	Effect wire.Effect `json:"effect"`
}

func (p *Pane) recordStart(c *tool.Call, r *recordRequest) (*Recorded, error) {
	if err := p.ready(c); err != nil {
		return nil, err
	}
	if p.recording() {
		return nil, wire.Errorf(wire.CodeBusy, "the session is being recorded already")
	}
	now, err := p.readScreen(c, screen.Options{Blanks: true})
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

// Mark first checks that there is a recording, and adds a marker that players can jump to.
var Mark = tool.Kept(tool.Spec{Name: "mark", Kind: wire.Action, Harmless: true, Summary: "Name this moment of the recording."}, (*Pane).mark)

type markRequest struct {
	Label string `json:"label" syl:"arg,log" help:"What happens here"`
	leavesPane
}

func (p *Pane) mark(c *tool.Call, r *markRequest) (*Recorded, error) {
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

// RecordStop first checks that there is a recording. It goes on recording if the file cannot be written, so that
// a mistyped path loses nothing.
var RecordStop = tool.Kept(tool.Spec{
	Name: "record_stop", Kind: wire.Control, Harmless: true,
	Summary: "End the recording, and write it as a file that asciinema plays.",
}, (*Pane).recordStop)

type recordStopRequest struct {
	Path string `json:"path" syl:"arg,required,path" help:"The asciicast file to write"`
}

// Recording is a finished recording.
type Recording struct {
	*Saved
	cast.Summary
}

func (p *Pane) recordStop(c *tool.Call, r *recordStopRequest) (*Recording, error) {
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
