package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/gesture"
	"github.com/syl-tools/syl/tools/syl-browse/network"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/secret"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

var keptSeeds = flag.Int("kept-seeds", 1, "how many pages TestKeptOutlineEqualsAFreshWalk changes at random")

// looker drives a browser from the test's own process, to see the ids and flags that no result shows.
type looker struct {
	t    *testing.T
	tabs *tab.Set
	tab  *tab.Tab
}

func newLooker(t *testing.T) *looker {
	scratch := t.TempDir()
	process, err := devtools.Launch(devtools.Options{Scratch: scratch, Profile: scratch + "/profile", Flags: []string{onlyLoopback}})
	if err != nil {
		t.Fatal(err)
	}
	secrets := &secret.Set{}
	tabs, conn := tab.Connect(process.Transport, tab.Options{
		Owned: true, Headless: true, DownloadDir: scratch, Bounds: &network.Bounds{}, Pages: page.NewRegistry(secrets), Secrets: secrets,
	})
	t.Cleanup(func() {
		conn.Close()
		_ = process.Stop(0)
	})
	l := &looker{t: t, tabs: tabs}
	l.check(tabs.Attach(t.Context()))
	l.tab, err = tabs.Current()
	l.check(err)
	l.check(l.tab.AwaitSetUp(t.Context()))
	return l
}

func (l *looker) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *looker) open(url string) {
	l.check(devtools.Send(l.tab.Session, cdppage.Navigate, cdppage.NavigateParams{URL: url}).Err(l.t.Context()))
	for l.look(page.Detail{}).URL != url {
		l.check(l.tabs.AwaitNextLook(l.t.Context(), time.Now()))
	}
	l.script(`document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done()))`, nil)
}

// script runs in the page's own world.
func (l *looker) script(source string, result any) {
	l.t.Helper()
	params := runtime.EvaluateParams{Expression: source, ReturnByValue: new(true), AwaitPromise: new(true)}
	ran, err := devtools.Call(l.t.Context(), l.tab.Session, runtime.Evaluate, params)
	l.check(err)
	if ran.ExceptionDetails != nil {
		l.t.Fatalf("%s: %v", source, page.Thrown(ran.ExceptionDetails))
	}
	if result != nil {
		l.check(devtools.Decode(ran.Result.Value, result))
	}
}

func (l *looker) look(detail page.Detail) *tab.View {
	l.t.Helper()
	v, err := l.tabs.Look(l.t.Context(), detail)
	l.check(err)
	return v
}

// verify compares a view with a walk of the whole page, which it returns.
func (l *looker) verify(kept *tab.View, history any) *tab.View {
	l.t.Helper()
	l.check(kept.Doc.Call("stopFollowing").Into(l.t.Context(), nil))
	fresh := l.look(page.Detail{})
	got, want := kept.Lines.All(), fresh.Lines.All()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			l.t.Fatalf("after %q, line %d is\n%+v, and not\n%+v", history, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		l.t.Fatalf("after %q there are %d lines, and not %d", history, len(got), len(want))
	}
	return fresh
}

// changes returns the ways to change testdata/kept.html: the page's own, and those that take the browser.
func (l *looker) changes(ctx context.Context) (names []string, apply func(name string)) {
	l.script("Object.keys(changes)", &names)
	var hovered, narrow bool
	return append(names, "the pointer", "the window's size"), func(name string) {
		switch name {
		case "the pointer":
			hovered = !hovered
			var at page.Point
			l.script(fmt.Sprintf("({x: %t ? innerWidth - 20 : 1, y: 20})", hovered), &at)
			l.check(gesture.Hover(at).Do(ctx, l.tab.Session))
		case "the window's size":
			narrow = !narrow
			size := emulation.SetDeviceMetricsOverrideParams{Width: map[bool]int64{true: 800, false: 1280}[narrow], Height: 720}
			l.check(devtools.Send(l.tab.Session, emulation.SetDeviceMetricsOverride, size).Err(ctx))
			l.script("new Promise(requestAnimationFrame)", nil)
		default:
			l.script(fmt.Sprintf("void changes[%q]()", name), nil)
		}
	}
}

func TestKeptOutlineEqualsAFreshWalk(t *testing.T) {
	t.Parallel()
	s, l := newSite(t), newLooker(t)
	s.HandleFunc("/kept", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/kept.html") })
	printer := ui.Printer{Ref: func(e ui.Element) string { return strconv.Itoa(e.Node.ID) }, Budget: 1 << 20}
	for seed := 1; seed <= *keptSeeds; seed++ {
		l.open(fmt.Sprintf("%s/kept?%d#%[2]d", s.url, seed))
		names, apply := l.changes(t.Context())
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		v := l.look(page.Detail{})
		changed, mostlyKept := 0, 0
		for _, i := range random.Perm(len(names)) {
			// Two changes come first, so that the last one meets parts that have been kept and cut anew.
			history := []string{"seed " + strconv.Itoa(seed), names[random.IntN(len(names))], names[random.IntN(len(names))], names[i]}
			var earlier *tab.View
			for _, name := range history[1:] {
				apply(name)
				earlier, v = v, l.look(page.Detail{})
			}
			before, after := earlier.Lines.All(), v.Lines.All()
			if got, want := printer.Changes(earlier.Lines, v.Lines), printer.Diff(before, after); got != want {
				t.Fatalf("after %q, the changes are\n%.2000s\nand not\n%.2000s", history, got, want)
			}
			if !slices.Equal(before, after) {
				changed++
			}
			if _, apart := ui.Apart(earlier.Lines, v.Lines); len(apart) < len(after)/2 {
				mostlyKept++
			}
			v = l.verify(v, history)
		}
		if min(changed, mostlyKept) < len(names)/2 {
			t.Errorf("of %d changes, only %d showed, and only %d left most lines kept", len(names), changed, mostlyKept)
		}
		t.Logf("of %d changes, %d showed, and %d left most lines kept", len(names), changed, mostlyKept)
	}
	t.Run("what changes by itself, and then stops", func(t *testing.T) {
		l := &looker{t, l.tabs, l.tab}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		l.open(s.url + "/kept#1")
		l.look(page.Detail{})
		ticking := func(v *tab.View) bool {
			return slices.ContainsFunc(v.Lines.All(), func(e ui.Element) bool { return e.Is(ui.Ticking) })
		}
		l.script(`let n = 0; timer = setInterval(() => all("h2").at(-1).textContent = ++n, 60)`, nil)
		for !ticking(l.look(page.Detail{BeforeAction: true})) {
			// A look before an action starts the count of changes anew.
			l.check(ctx.Err())
			l.script(`{ const from = n; new Promise((done) => setInterval(() => n > from + 7 && done(), 20)) }`, nil)
		}
		l.script("clearInterval(timer)", nil)
		for ticking(l.look(page.Detail{BeforeAction: true})) {
			l.check(l.tabs.AwaitNextLook(ctx, time.Now()))
		}
		l.verify(l.look(page.Detail{}), "ticks that have ended")
	})
}
