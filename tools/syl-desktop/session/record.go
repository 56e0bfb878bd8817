package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desk"
)

// recording is a video being encoded. Its file is in the session's folder until it is stopped.
type recording struct {
	video     desk.Video
	file      string
	encoder   *proc.Child
	frames    io.WriteCloser
	complaint strings.Builder
	stop      context.CancelFunc
	done      chan struct{}
	err       error
}

func (d *Desktop) takeRecording() (r *recording) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r, d.recording = d.recording, nil
	return r
}

// RecordStart returns once the first frame is taken.
func (d *Desktop) RecordStart(c *tool.Call, req *desk.RecordRequest) (*desk.Recording, error) {
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "ffmpeg is not installed").WithHint("install it")
	}
	if _, err := os.Stat(filepath.Dir(req.Path)); err != nil {
		return nil, wire.Errorf(wire.CodeNotFound, "there is no folder %s", filepath.Dir(req.Path))
	}
	if _, err := os.Lstat(req.Path); err == nil && c.FromModel() {
		return nil, wire.Errorf(wire.CodeDenied, "%s exists already", req.Path).WithHint("choose another name")
	}
	now, v, err := d.observe(c, req.Part, false)
	if err != nil {
		return nil, err
	}
	d.remember(c, now, d.plainView(c, now))
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.recording != nil {
		return nil, wire.Errorf(wire.CodeBusy, "a recording is under way").WithHint("stop it first")
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(req.Path))
	r := &recording{video: desk.Video{Path: req.Path}, done: make(chan struct{})}
	r.file = filepath.Join(d.session.Dir(), fmt.Sprintf("video%x%s", time.Now().UnixNano(), extension))
	if err := r.startEncoder(v.bounds.Size(), req.FPS); err != nil {
		return nil, tool.Proven(err)
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Duration(req.MaxDuration))
	r.stop, d.recording = stop, r
	go func() {
		defer close(r.done)
		r.err = errors.Join(d.film(ctx, r, now, v, time.Second/time.Duration(req.FPS)), r.frames.Close())
	}()
	return &desk.Recording{Width: v.bounds.Dx(), Height: v.bounds.Dy(), Effect: wire.EffectVerified}, nil
}

func (r *recording) startEncoder(size image.Point, fps int) (err error) {
	codec := []string{"-preset", "ultrafast"}
	if filepath.Ext(r.file) == ".webm" {
		codec = []string{"-deadline", "realtime", "-cpu-used", "8"}
	}
	cmd := exec.Command("ffmpeg", slices.Concat([]string{
		"-v", "error", "-f", "rawvideo", "-pix_fmt", "rgba", "-r", strconv.Itoa(fps), "-s", fmt.Sprintf("%dx%d", size.X, size.Y), "-i", "-",
		"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p",
	}, codec, []string{r.file})...)
	cmd.Stderr, cmd.WaitDelay = &r.complaint, time.Second
	if r.frames, err = cmd.StdinPipe(); err == nil {
		r.encoder, err = proc.Start(cmd)
	}
	return err
}

// film writes a frame for every interval, and looks anew only after damage. Its last frame is from after the stop.
func (d *Desktop) film(ctx context.Context, r *recording, now *look, v view, interval time.Duration) (err error) {
	began, picture := time.Now(), now.draw(v)
	last := picture
	for stopped := false; ; {
		for due, first := int(time.Since(began)/interval)+1, true; first || r.video.Frames < due; first = false {
			if _, err := r.frames.Write(picture.Pix); err != nil {
				return err
			}
			if r.measure(last, picture); !first {
				r.video.Late++
			}
			last = picture
		}
		if d.session.Touch(); stopped {
			return nil
		}
		stopped = tool.Pause(ctx, time.Until(began.Add(time.Duration(r.video.Frames)*interval))) != nil
		if halted := d.guest != nil && control.Halted() != nil; halted { // the video so far is kept
			return nil
		}
		select {
		case <-now.damaged:
			patient, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			now, err = d.look(patient)
			if cancel(); err != nil {
				return err
			}
			picture = now.draw(v)
		default:
		}
	}
}

func (r *recording) measure(before, after *image.RGBA) {
	pixels := 0
	for _, patch := range frame.Diff(before, after, after.Rect) {
		pixels += patch.Pixels
	}
	round := func(share float64) float64 { return math.Round(share*1e6) / 1e6 }
	change, jerk := round(float64(pixels)/float64(after.Rect.Dx()*after.Rect.Dy())), 0.0
	if v := &r.video; v.Frames > 0 {
		jerk = round(math.Abs(change - v.Change[v.Frames-1]))
	}
	r.video.Frames, r.video.Change, r.video.Jerk = r.video.Frames+1, append(r.video.Change, change), append(r.video.Jerk, jerk)
}

func (r *recording) discard() error {
	r.stop()
	err := r.encoder.Stop(0)
	_ = os.Remove(r.file)
	return err
}

// RecordStop finishes the video, and writes it where RecordStart was told.
func (d *Desktop) RecordStop(c *tool.Call, _ *desk.OnDesktop) (*desk.Video, error) {
	r := d.takeRecording()
	if r == nil {
		return nil, wire.Errorf(wire.CodeNotFound, "nothing is being recorded")
	}
	defer func() { c.Cleanup(r.discard()) }()
	r.stop()
	code, err := r.encoder.Wait(c)
	if err != nil {
		return nil, err
	}
	if <-r.done; code != 0 {
		return nil, fmt.Errorf("ffmpeg failed: %s", strings.TrimSpace(r.complaint.String()))
	}
	data, err := os.ReadFile(r.file)
	if err = cmp.Or(r.err, err); err != nil {
		return nil, err
	}
	v := &r.video
	moving := len(slices.DeleteFunc(slices.Clone(v.Change), func(share float64) bool { return share == 0 }))
	worst := slices.Max(v.Jerk)
	v.Text = fmt.Sprintf("%d of %d frames changed, at most %.2f%% of the pixels; the greatest jerk is %.2f%%, at frame %d",
		moving, v.Frames, 100*slices.Max(v.Change), 100*worst, slices.Index(v.Jerk, worst))
	return v, c.WriteFile(v.Path, data)
}
