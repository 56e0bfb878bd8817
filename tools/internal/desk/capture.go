package desk

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// The ops of syl-capture. Those with a region take an obs, since a region is in that picture's pixels.
var (
	Shot = Op[ShotRequest, screen.Picture]{tool.Spec{
		Name: "shot", Kind: wire.Read, Watch: wire.WatchPicture, Overview: true, Image: true, AnySurface: true,
		Summary: "Take a picture of an output, a window or a region.", Example: "syl-capture shot --window Calculator --out calc.png",
	}}
	Zoom = Op[ZoomRequest, screen.Picture]{tool.Spec{
		Name: "zoom", Kind: wire.Read, Image: true, AnySurface: true,
		Summary: "Take a picture of a region, pixel for pixel, to read small text.", Example: "syl-capture zoom 800,450,320,180",
	}}
	WaitChange = Op[Part, Waited]{tool.Spec{
		Name: "wait_change", Kind: wire.Read, Overview: true, Image: true, AnySurface: true,
		Summary: "Wait until a part of the screen differs from the obs, or from now.", Example: "syl-capture shot --window Build | syl-capture wait-change -",
	}}
	WaitSettle = Op[SettleRequest, Waited]{tool.Spec{
		Name: "wait_settle", Kind: wire.Read, Overview: true, Image: true, AnySurface: true, Summary: "Wait until a part of the screen has stopped changing.",
	}}
	RecordStart = Op[RecordRequest, Recording]{tool.Spec{
		Name: "record_start", Kind: wire.Action, Seldom: true, Harmless: true,
		Summary: "Start recording a video of a part of the screen.", Example: "syl-capture record-start demo.mp4",
	}}
	RecordStop = Op[OnDesktop, Video]{tool.Spec{
		Name: "record_stop", Kind: wire.Control, Seldom: true, Harmless: true, Timeout: 5 * time.Minute,
		Summary: "Write the video, and report each frame's change and jerk.",
	}}
)

// Part is a part of a desktop's screen.
type Part struct {
	screen.Part
	OnDesktop
}

// ShotRequest takes a picture.
type ShotRequest struct {
	screen.ShotRequest
	OnDesktop
}

// ZoomRequest takes a picture that is never scaled.
type ZoomRequest struct {
	OnDesktop
	Region screen.Box `json:"region" syl:"arg,commas,required" help:"x,y,width,height"`
}

// Validate checks the region.
func (r *ZoomRequest) Validate() error { return r.Region.Check() }

// SettleRequest waits for stillness.
type SettleRequest struct {
	Part
	Settle wire.Duration `json:"settle" default:"300ms" help:"How long nothing must change"`
}

// Waited is the picture at the end of a wait, and the bounds of what changed in it.
type Waited struct {
	screen.Picture
	Changed screen.Box `json:"changed,omitempty"`
}

// RecordRequest starts a recording.
type RecordRequest struct {
	Part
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
