package windows

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop"
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/system"
)

// Check takes no picture, sends no input and asks nobody, so it needs no gate.
var Check = tool.Local(tool.Spec{
	Name: "check", Kind: wire.Read, Sessionless: true, Seldom: true, Summary: "Say which backends work here, and whether a person's input can be seen, with each fix.",
}, check)

// Finding is whether one thing works, and if not, why and what to do.
type Finding struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

func findingOf(name string, err error) Finding {
	if err == nil {
		return Finding{Name: name, OK: true}
	}
	return Finding{name, false, wire.AsError(err).Message, wire.AsError(err).Hint}
}

func (f Finding) String() string {
	if f.OK {
		return f.Name + ": ok"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", f.Name, f.Problem, f.Fix), "; ")
}

// Report is what the desktop tools can do on this machine.
type Report struct {
	Text string `json:"text"`
	// Private and Real are the backends of each kind of desktop, the best first.
	Private []Finding `json:"private"`
	Real    []Finding `json:"real"`
	// Session is whether the real desktop can be driven, and Backend is by which.
	Session Finding `json:"found"`
	Backend string  `json:"backend,omitempty"`
	Gate    Finding `json:"gate"`
	Monitor Finding `json:"monitor"`
	// Limits is what that backend would lack now.
	Limits []Finding `json:"limits"`
}

func check(c *tool.Call, _ *tool.None) (*Report, error) {
	found := system.Native.Check(c)
	r := &Report{
		Private: findingsOf(found.Private), Real: findingsOf(found.Real), Limits: findingsOf(found.Limits),
		Session: findingOf("session", found.Chosen.Err), Backend: found.Chosen.Name, Monitor: findingOf("monitor", found.Monitor),
		Gate: Finding{Name: "gate", OK: os.Getenv(desktop.Gate) == "1"},
	}
	if !r.Gate.OK {
		r.Gate.Problem, r.Gate.Fix = "the real desktop is off", "set "+desktop.Gate+"=1, or for syl-mcp SYL_MCP_ALLOW_REAL=1"
	}
	for _, f := range r.Private {
		r.Text += "private " + f.String() + "\n"
	}
	for _, f := range slices.Concat([]Finding{r.Session, r.Gate, r.Monitor}, r.Limits) {
		r.Text += "real " + f.String() + "\n"
	}
	if r.Backend != "" {
		r.Text += "real backend: " + r.Backend
	}
	return r, nil
}

func findingsOf(abilities []backend.Ability) []Finding {
	findings := []Finding{}
	for _, ability := range abilities {
		findings = append(findings, findingOf(ability.Name, ability.Err))
	}
	return findings
}
