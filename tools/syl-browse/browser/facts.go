package browser

import (
	"cmp"
	"os"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

const gateReal = "SYL_ALLOW_REAL"

// FactsSpec is the op by which a caller's guards learn what a request would touch.
var FactsSpec = tool.Spec{Name: "facts", Kind: wire.Read, Internal: true}

// FactsOp answers at once, even while the page is blocked.
var FactsOp = Op(FactsSpec, (*Browser).facts)

// factsRequest names the elements that a request is about, if any. An empty ref stands for the page.
type factsRequest struct {
	Refs []string `json:"refs"`
}

// Facts are what the keeper knows without asking the page.
type Facts struct {
	// Origin is that of the elements' frame, or else of the current tab.
	Origin string `json:"origin,omitempty"`
	Tabs   int    `json:"tabs"`
	// Framed says that the page has frames of other origins.
	Framed bool `json:"framed,omitempty"`
	// Real says that the session has the user's own logins.
	Real bool `json:"real,omitempty"`
	// Gated says that the browser reaches its task's sandbox, and Private which other private addresses it may.
	Gated   bool     `json:"gated,omitempty"`
	Private []string `json:"private,omitempty"`
	// Trusted are the origins whose certificates are accepted unchecked.
	Trusted []string `json:"trusted,omitempty"`
}

func (b *Browser) facts(_ *tool.Call, r *factsRequest) (*Facts, error) {
	facts := &Facts{Tabs: b.Tabs.Count(), Real: b.launch.isReal(), Trusted: b.Tabs.Trusted()}
	if b.gate != nil {
		facts.Gated, facts.Private = b.gate.Confines(), b.gate.Allowed()
	}
	if t, err := b.Tabs.Current(); err == nil {
		facts.Framed = b.Pages.Framed(t.ID)
	}
	pageOrigin := b.pageOrigin()
	for _, ref := range r.Refs {
		origin := pageOrigin
		if e, err := b.Tabs.Resolve(ref); err == nil {
			origin = cmp.Or(e.Doc.Origin(), pageOrigin)
		} else if ref != "" {
			continue // the op itself will say what is wrong with it
		}
		if facts.Origin != "" && facts.Origin != origin {
			return nil, wire.Errorf(wire.CodeInvalid, "the fields are in frames of different origins").WithHint("fill those of each frame in a call of their own")
		}
		facts.Origin = origin
	}
	facts.Origin = cmp.Or(facts.Origin, pageOrigin)
	return facts, nil
}

func (b *Browser) pageOrigin() string {
	t, err := b.Tabs.Current()
	if err != nil {
		return ""
	}
	state := t.State()
	if state.Origin == "" && state.Main != nil {
		return state.Main.Origin() // a blank popup has its opener's
	}
	return state.Origin
}

// Assess returns the risk of a request about some elements: the origin of their own frame, or without any
// that of the page. It runs in the caller's process.
func Assess(c *tool.Call, refs ...string) (tool.Risk, error) {
	risk, _, err := AssessWithFacts(c, refs...)
	return risk, err
}

// AssessWithFacts is Assess, with the facts that it went by.
func AssessWithFacts(c *tool.Call, refs ...string) (risk tool.Risk, facts Facts, err error) {
	err = c.Ask(FactsSpec, factsRequest{refs}, &facts)
	risk.Origin = facts.Origin
	if facts.Real {
		risk.Gates = []string{gateReal}
	}
	return risk, facts, err
}

// OnPage is embedded in a request about the current page as a whole.
type OnPage struct{}

// Assess gives the page's origin.
func (OnPage) Assess(c *tool.Call) (tool.Risk, error) { return Assess(c) }

// LocalFiles is embedded in a request that shows a page local files.
type LocalFiles struct {
	Folders []string `json:"folders" syl:"operator,path" help:"Allow files under this folder too"`
}

// Confine adds the folders of the caller's settings, and returns the check of a file. Call it in Assess,
// which runs in the caller's process, so that a keeper lends nobody the folders of its opener.
func (f *LocalFiles) Confine(c *tool.Call) network.Confine {
	f.Folders = append(f.Folders, SettingList("SYL_BROWSER_FOLDERS", os.PathListSeparator)...)
	return c.Confine(f.Folders)
}
