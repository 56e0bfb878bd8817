package capture

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
)

// RecordStop checks that a recording is under way, waits for the encoder to finish, and writes the video where
// RecordStart was told.
var RecordStop = desktop.NewOp(tool.Spec{
	Name: "record_stop", Kind: wire.Control, Seldom: true, Harmless: true, Timeout: 5 * time.Minute,
	Summary: "Write the video, and report each frame's change and jerk.",
}, recordStop)

// Video is a recording that was written.
type Video struct {
	Text   string `json:"text"`
	Path   string `json:"path"`
	Frames int    `json:"frames"`
	// Late is how many frames repeat the one before because the machine fell behind.
	Late int `json:"late"`
	// Change is the share of its pixels in which each frame differs from the one before, and Jerk how far
	// that share differs from the one before. Smooth motion has little jerk; a stall or a jump has much.
	Change []float64 `json:"change"`
	Jerk   []float64 `json:"jerk"`
}

func recordStop(d *desktop.Session, c *tool.Call, _ *desktop.OnDesktop) (*Video, error) {
	r, ok := d.TakeRecorder().(*recording)
	if !ok {
		return nil, wire.Errorf(wire.CodeNotFound, "nothing is being recorded")
	}
	defer func() { c.Cleanup(r.Discard()) }()
	r.stop()
	code, err := r.encoder.Wait(c)
	if err != nil {
		return nil, err
	}
	<-r.done
	if code != 0 {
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
