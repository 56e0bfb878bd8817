package probe

import (
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

func TestOnlyAMonitorsSocketIsOnTheSeat(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "eDP-1,eDP,eDP1,DP-3,DisplayPort-0,HDMI-A-1,DVI-D-0,VGA-1,LVDS1,DSI-1",
		false: "HEADLESS-1,headless,Virtual-0,Meta-0,WL-1,wayland0,winit,screen,VNC-0,vnc,rdp0,DUMMY0,pipewire,",
	} {
		for name := range strings.SplitSeq(names, ",") {
			if onSeat(backend.Output{Name: name}) != want {
				t.Errorf("%q is on the seat: %t", name, !want)
			}
		}
	}
}
