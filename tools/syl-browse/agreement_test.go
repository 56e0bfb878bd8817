package main

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

var interactiveRoles = strings.Fields("button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton tab " +
	"menuitem menuitemcheckbox menuitemradio treeitem")

// privateRoles are Chromium's own names for what ARIA has no role for, or calls a kind of link.
var privateRoles = map[string]string{
	"DisclosureTriangle": "button", "Date": "textbox", "InputTime": "textbox", "DateTime": "textbox", "ColorWell": "textbox",
	"doc-noteref": "link", "doc-backlink": "link",
}

type axNode struct {
	ID       string   `json:"nodeId"`
	Children []string `json:"childIds"`
	Ignored  bool     `json:"ignored"`
	Role     axText   `json:"role"`
	Name     axText   `json:"name"`
}

type axText struct {
	Value string `json:"value"`
}

type axTree struct {
	Nodes []axNode `json:"nodes"`
}

// chromiumsControls lists the controls in the accessibility tree of the tab that shows a test's page.
func chromiumsControls(t *testing.T, browser devtools.Session) (controls []string) {
	t.Helper()
	targets, err := devtools.Call(t.Context(), browser, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		t.Fatal(err)
	}
	tab := targets.TargetInfos[slices.IndexFunc(targets.TargetInfos, func(info *target.Info) bool { return info.Type == "page" && strings.HasPrefix(info.URL, "http") })]
	attached, err := devtools.Call(t.Context(), browser, target.AttachToTarget, target.AttachToTargetParams{TargetID: tab.TargetID, Flatten: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := devtools.Call(t.Context(), browser.Attached(attached.SessionID), cdp.Command[cdp.Empty, axTree]{Method: accessibility.GetFullAXTree.Method}, cdp.Empty{})
	if err != nil {
		t.Fatal(err)
	}
	nodes := map[string]axNode{}
	for _, n := range tree.Nodes {
		nodes[n.ID] = n
	}
	var visit func(axNode)
	visit = func(n axNode) {
		role := cmp.Or(privateRoles[n.Role.Value], n.Role.Value)
		if !n.Ignored && slices.Contains(interactiveRoles, role) {
			controls = append(controls, role+" "+strings.Join(strings.Fields(n.Name.Value), " "))
		}
		// A snapshot has the options of a closed select on its line, and a picker's parts not at all.
		if role == "MenuListPopup" || role == "textbox" {
			return
		}
		for _, child := range n.Children {
			visit(nodes[child])
		}
	}
	visit(tree.Nodes[0])
	return controls
}

var controlLine = regexp.MustCompile(`(?m)^(\w+)(?: ("(?:[^"\\]|\\.)*"))? \[e\d+\](.*)`)

func (u *user) controls() (controls []string) {
	for _, m := range controlLine.FindAllStringSubmatch(u.must("snapshot", "interactive", true, "full", true).Text, -1) {
		name, _ := strconv.Unquote(m[2])
		if slices.Contains(strings.Fields(m[3]), "guessed") {
			name = "" // Chromium guesses none
		}
		if slices.Contains(interactiveRoles, m[1]) {
			controls = append(controls, m[1]+" "+name)
		}
	}
	return controls
}

// inCommon is the length of the longest sequence that both lists have in the same order.
func inCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			best := max(row[j], row[j+1])
			if x == y {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(b)]
}

func lacking(from, in []string) []string {
	return slices.DeleteFunc(slices.Clone(from), func(s string) bool { return slices.Contains(in, s) })
}

func TestRolesAndNamesAgreeWithChromium(t *testing.T) {
	u := newUser(t, "SYL_ALLOW_REAL=1")
	u.serveApps()
	u.serveFolder("/docs/", pythonDocs)
	widgets, err := os.ReadFile("testdata/widgets.html")
	if err != nil {
		t.Fatal(err)
	}
	port, browser := u.ownBrowser()
	var agreedInAll, inAll int
	for _, page := range [][2]string{
		{"widgets", u.page(string(widgets))}, {"form", u.page(form)}, {"documentation", longPage},
		{"TodoMVC in React", todoMVC("react")}, {"TodoMVC in Vue", todoMVC("vue")}, {"TodoMVC in Backbone", todoMVC("backbone")},
	} {
		if u.must("open", "url", u.url+page[1], "cdp", port); strings.HasPrefix(page[0], "TodoMVC") {
			u.addTodos("One", "Two")
		}
		ours, theirs := u.controls(), chromiumsControls(t, browser)
		agreed, all := inCommon(ours, theirs), max(len(ours), len(theirs))
		t.Logf("%s: %d of %d agree; only ours: %q; only Chromium's: %q", page[0], agreed, all, lacking(ours, theirs), lacking(theirs, ours))
		if agreedInAll, inAll = agreedInAll+agreed, inAll+all; all == 0 || 100*agreed < 98*all {
			t.Errorf("%s: under 98%%", page[0])
		}
	}
	t.Logf("in all: %d of %d agree, %.1f%%", agreedInAll, inAll, 100*float64(agreedInAll)/float64(inAll))
	u.must("close")
}
