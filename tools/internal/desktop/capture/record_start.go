package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// RecordStart first checks for ffmpeg and the video's folder, that a model replaces no file, and that no recording is
// under way. It returns once the first frame is taken.
var RecordStart = desktop.NewOp(tool.Spec{
	Name: "record_start", Kind: wire.Action, Seldom: true, Harmless: true,
	Summary: "Start recording a video of a part of the screen.", Example: "syl-capture record-start demo.mp4",
}, recordStart)

// RecordRequest starts a recording.
type RecordRequest struct {
	desktop.Part
	Path        string        `json:"path" syl:"arg,required,path" help:"The video to write at record_stop: .mp4, .webm or .mkv"`
	FPS         int           `json:"fps" default:"15" min:"1" max:"60" help:"Frames a second"`
	MaxDuration wire.Duration `json:"max_duration" default:"10m" syl:"rare" help:"Record no longer than this, at most 1h"`
}

// Validate checks the video's kind and length.
func (r *RecordRequest) Validate() error {
	if !slices.Contains([]string{".mp4", ".webm", ".mkv"}, strings.ToLower(filepath.Ext(r.Path))) {
		return errors.New("path must end in .mp4, .webm or .mkv")
	}
	if r.MaxDuration == 0 || time.Duration(r.MaxDuration) > time.Hour {
		return errors.New("max_duration must be more than zero and at most 1h")
	}
	return r.Part.Validate()
}

// Recording is a recording that has begun.
type Recording struct {
	Width  int         `json:"width"`
	Height int         `json:"height"`
	Effect wire.Effect `json:"effect"`
}

func recordStart(d *desktop.Session, c *tool.Call, req *RecordRequest) (*Recording, error) {
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "ffmpeg is not installed").WithHint("install it")
	}
	if _, err := os.Stat(filepath.Dir(req.Path)); err != nil {
		return nil, wire.Errorf(wire.CodeNotFound, "there is no folder %s", filepath.Dir(req.Path))
	}
	if _, err := os.Lstat(req.Path); err == nil && c.FromModel() {
		return nil, wire.Errorf(wire.CodeDenied, "%s exists already", req.Path).WithHint("choose another name")
	}
	now, v, err := d.Observe(c, req.Part, false)
	if err != nil {
		return nil, err
	}
	d.Remember(c, now, d.PlainView(c, now))
	err = d.StartRecorder(func() (desktop.Recorder, error) { return record(d, c, req, now, v) })
	if err != nil {
		return nil, err
	}
	return &Recording{Width: v.Bounds.Dx(), Height: v.Bounds.Dy(), Effect: wire.EffectVerified}, nil
}

// record starts the encoder, and feeds it in the background, from a first look on.
func record(d *desktop.Session, c *tool.Call, req *RecordRequest, now *scene.Look, v screen.View) (desktop.Recorder, error) {
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(req.Path))
	r := &recording{video: Video{Path: req.Path}, done: make(chan struct{})}
	r.file = filepath.Join(d.Keeper.Dir(), fmt.Sprintf("video%x%s", time.Now().UnixNano(), extension))
	if err := r.startEncoder(v.Bounds.Size(), req.FPS); err != nil {
		return nil, tool.Proven(err)
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Duration(req.MaxDuration))
	r.stop = stop
	go func() {
		defer close(r.done)
		r.err = errors.Join(film(ctx, d, r, now, v, time.Second/time.Duration(req.FPS)), r.frames.Close())
	}()
	return r, nil
}
