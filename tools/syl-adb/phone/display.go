package phone

import (
	"cmp"
	"context"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
)

// mainDisplay is the one that a phone's user sees. On a foldable it moves between the panels.
const mainDisplay = "0"

// Android 10 brought the option of input and the long ids of screencap that choose a display.
const sdkDisplays = 29

// display is a logical display, as input addresses it.
type display struct {
	id string
	// panel is the physical display that shows it now, as screencap addresses it.
	panel    string
	off      bool
	rotation int
	size     image.Point
	// focus is the window that gets the keys, such as com.example/com.example.Main.
	focus string
}

func (d display) app() string {
	app, _, _ := strings.Cut(d.focus, "/")
	return app
}

var (
	viewportText = regexp.MustCompile(`DisplayViewport\{[^}]*\}`)
	viewportFact = regexp.MustCompile(`(\w+)='?([^,'}]*)`)
	logicalFrame = regexp.MustCompile(`logicalFrame=Rect\(0, 0 - (\d+), (\d+)\)`)
	focusFact    = regexp.MustCompile(`Display: mDisplayId=(\d+)|mCurrentFocus=Window\{\S+ \S+ (.*)\}`)
)

// parseDisplays reads the viewports of "dumpsys display", and the focus of "dumpsys window".
func parseDisplays(dump string) (displays []display) {
	focus, on := map[string]string{}, mainDisplay
	for _, m := range focusFact.FindAllStringSubmatch(dump, -1) {
		on = cmp.Or(m[1], on)
		if m[2] != "" {
			focus[on] = m[2]
		}
	}
	for _, viewport := range viewportText.FindAllString(dump, -1) {
		facts := map[string]string{}
		for _, m := range viewportFact.FindAllStringSubmatch(viewport, -1) {
			facts[m[1]] = m[2]
		}
		frame := logicalFrame.FindStringSubmatch(viewport)
		if facts["valid"] != "true" || frame == nil {
			continue
		}
		d := display{id: facts["displayId"], off: facts["isActive"] == "false", focus: focus[facts["displayId"]]}
		if panel, physical := strings.CutPrefix(facts["uniqueId"], "local:"); physical {
			d.panel = panel
		}
		d.rotation, _ = strconv.Atoi(facts["orientation"])
		d.size.X, _ = strconv.Atoi(frame[1])
		d.size.Y, _ = strconv.Atoi(frame[2])
		displays = append(displays, d)
	}
	return displays
}

func (p *Phone) display(ctx context.Context, id string) (display, error) {
	section := "displays"
	if p.sdk() < sdkDisplays {
		section = "windows"
	}
	dump, err := p.read(ctx, "dumpsys display | grep DisplayViewport; dumpsys window "+section+" | grep -e mCurrentFocus= -e 'Display: mDisplayId='")
	if err != nil {
		return display{}, err
	}
	displays := parseDisplays(dump.text())
	if len(displays) == 0 {
		return display{}, dump.refusal("dumpsys display").WithHint("the device may still be booting: wait with ready")
	}
	i := slices.IndexFunc(displays, func(d display) bool { return d.id == id })
	if i < 0 {
		var ids []string
		for _, d := range displays {
			ids = append(ids, d.id)
		}
		return display{}, wire.Errorf(wire.CodeNotFound, "there is no display %.20q", id).WithHint("there are: %s", strings.Join(ids, ", "))
	}
	if id != mainDisplay && (displays[i].panel == "" || p.sdk() < sdkDisplays) {
		return display{}, wire.Errorf(wire.CodeUnavailable, "display %s cannot be captured: that takes a physical one, and Android 10", id)
	}
	return displays[i], nil
}
