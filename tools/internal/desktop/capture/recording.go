package capture

import (
	"context"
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
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/scene"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// recording is a video being encoded. Its file is in the session's folder until it is stopped.
type recording struct {
	video     Video
	file      string
	encoder   *proc.Child
	frames    io.WriteCloser
	complaint strings.Builder
	stop      context.CancelFunc
	done      chan struct{}
	err       error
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
func film(ctx context.Context, d *desktop.Session, r *recording, now *scene.Look, v screen.View, interval time.Duration) (err error) {
	began, picture := time.Now(), now.Draw(v)
	last := picture
	for stopped := false; ; {
		for due, first := int(time.Since(began)/interval)+1, true; first || r.video.Frames < due; first = false {
			if _, err := r.frames.Write(picture.Pix); err != nil {
				return err
			}
			r.measure(last, picture)
			if !first {
				r.video.Late++
			}
			last = picture
		}
		d.Keeper.Touch()
		if stopped {
			return nil
		}
		stopped = tool.Pause(ctx, time.Until(began.Add(time.Duration(r.video.Frames)*interval))) != nil
		if halted := d.OnReal() && control.Halted() != nil; halted { // the video so far is kept
			return nil
		}
		select {
		case <-now.Damaged:
			patient, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			now, err = d.TakeLook(patient)
			cancel()
			if err != nil {
				return err
			}
			picture = now.Draw(v)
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
	r.video.Frames++
	r.video.Change = append(r.video.Change, change)
	r.video.Jerk = append(r.video.Jerk, jerk)
}

func (r *recording) Discard() error {
	r.stop()
	err := r.encoder.Stop(0)
	_ = os.Remove(r.file)
	return err
}
