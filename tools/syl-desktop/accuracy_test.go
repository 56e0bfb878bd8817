package main_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tooltest"
)

// The truth is the page's own count of its handlers, and the calculator's display.
func TestHitsAreToldFromMisses(t *testing.T) {
	t.Parallel()
	d := start(t, "--size", "1400x800")
	page := d.browse("hits.html")
	d.do("syl-desktop move chromium --x 0 --y 0")
	d.launchAt(920, 0, "gnome-calculator")
	d.launchAt(920, 600, `foot -w 300x100 sh -c 'while :; do printf "\r%s" $(date +%T); sleep 0.2; done'`)
	in, ground, capture := d.Stream("syl-input"), d.Stream("syl-ground"), d.Stream("syl-capture")
	place := func(window, name string) image.Point {
		return pointOf(ground.Must(fmt.Sprintf(`{"op":"find","text":%q,"window":%q}`, name, window)))
	}
	display := d.do("syl-ground find --role text --window Calculator --index 1").Get("ref").Str
	random := rand.New(rand.NewPCG(5, 200))
	right, hits, pageHits := 0, 0, 0
	click := func(at image.Point, wasHit func() bool) {
		obs := capture.Must(`{"op":"shot"}`).Obs
		r := in.Must(fmt.Sprintf(`{"op":"click","x":%d,"y":%d,"obs":%q}`, at.X, at.Y, obs))
		want := "none"
		if wasHit() {
			want, hits = "changed", hits+1
		}
		if string(r.Effect) == want {
			right++
		} else {
			t.Logf("at %v, want %s: %s", at, want, r.Line)
		}
	}

	d.do("syl-desktop activate chromium")
	live := []image.Point{place("Hits", "Count"), place("Hits", "Dot"), place("Hits", "Think"), place("Hits", "Tick")}
	dead := []image.Point{place("Hits", "Dead"), place("Hits", "Off"), place("Hits", "Plain words"), {500, 600}}
	for range 120 {
		i := random.IntN(8)
		click(slices.Concat(live, dead)[i], func() bool {
			if i < len(live) {
				pageHits++
				page.await(fmt.Sprint("hit ", pageHits))
			}
			return i < len(live)
		})
	}
	if reports := page.all(); len(reports) != pageHits+1 {
		t.Errorf("a click that was to miss hit something: %q", reports)
	}

	d.do("syl-desktop activate Calculator")
	targets := []image.Point{{1100, 90}, {1000, 120}, {1000, 235}} // its empty history, and above the keys
	for _, key := range []string{"1", ".", "8", "−"} {
		targets = append(targets, place("Calculator", key))
	}
	shown := ""
	for i := range 80 {
		if i%16 == 0 {
			in.Must(`{"op":"key","keys":["Escape"],"expect_window":"Calculator"}`)
			shown = ""
		}
		click(targets[random.IntN(len(targets))], func() bool {
			before := shown
			shown = ground.Must(fmt.Sprintf(`{"op":"read","ref":%q}`, display)).Text
			return shown != before
		})
	}
	if t.Logf("%d of 200 clicks were judged right; %d were hits", right, hits); right < 198 || hits < 80 || hits > 120 {
		t.Error("that is too few")
	}
}

// tally counts how often find gave a place in the control that it was asked for.
type tally struct {
	*desktop
	in, ground                     *tooltest.Stream
	controls, byTree, texts, byOCR int
}

// sweep finds each labelled control that see lists and keep accepts, both ways. The app itself must confirm
// the place that the tree gives; the place that OCR gives must then be inside that widget.
func (y *tally) sweep(window string, icons []string, keep func(gjson.Result) bool, confirmed func(name string, found tooltest.Reply) bool) {
	seen := y.ground.Must(fmt.Sprintf(`{"op":"see","no_picture":true,"window":%q}`, window))
	var controls []gjson.Result
	for _, w := range seen.Get("widgets").Array() {
		role := w.Get("role").Str
		if w.Get("name").Str != "" && role != "label" && role != "static" && role != "heading" && !strings.Contains(w.Get("states").Raw, "disabled") && keep(w) {
			controls = append(controls, w)
		}
	}
	if len(controls) < 2 {
		y.t.Fatalf("there is nothing to find in %s", seen.Text)
	}
	find := func(name, via string) tooltest.Reply {
		y.ground.Send(fmt.Sprintf(`{"op":"find","text":%q,"via":%q,"timeout":"2m"}`, name, via))
		return y.ground.Result()
	}
	read := map[string]tooltest.Reply{}
	for _, w := range controls { // before the pointer highlights any
		if name := w.Get("name").Str; !slices.ContainsFunc(icons, func(icon string) bool { return strings.HasPrefix(name, icon) }) {
			read[name] = find(name, "ocr")
		}
	}
	for _, w := range controls {
		name := w.Get("name").Str
		found := find(name, "a11y")
		if y.controls++; found.Get("x").Exists() && confirmed(name, found) {
			y.byTree++
		} else {
			y.t.Logf("by tree, %q in %s: %.300s", name, window, found.Line)
		}
		r, hasText := read[name]
		if !hasText {
			continue
		}
		// A click on a field's label is a click on the field, if the app says so.
		if y.texts++; r.Get("x").Exists() && (pointOf(r).In(boxOf(found.Get("box"))) || (window == "chromium" && confirmed(name, r))) {
			y.byOCR++
		} else {
			y.t.Logf("by OCR, %q in %s: %.300s", name, window, r.Line)
		}
	}
}

func (y *tally) act(op string, at tooltest.Reply) {
	obs := y.ground.Must(`{"op":"tree"}`).Obs
	y.in.Must(fmt.Sprintf(`{"op":%q,"x":%d,"y":%d,"obs":%q}`, op, pointOf(at).X, pointOf(at).Y, obs))
}

// takes returns a check that the app gives a widget a state, when an op is done at its place.
func (y *tally) takes(op, state string) func(string, tooltest.Reply) bool {
	return func(_ string, found tooltest.Reply) bool {
		y.act(op, found)
		states := y.ground.Must(`{"op":"tree"}`).Get(fmt.Sprintf(`widgets.#(ref==%q).states`, found.Get("ref").Str))
		if op == "click" {
			y.in.Must(`{"op":"key","keys":["Escape"]}`)
		}
		return strings.Contains(states.Raw, state)
	}
}

func hasRole(roles ...string) func(gjson.Result) bool {
	return func(w gjson.Result) bool {
		return slices.ContainsFunc(roles, func(role string) bool { return strings.HasSuffix(w.Get("role").Str, role) })
	}
}

func TestFindLandsInTheRightWidget(t *testing.T) {
	t.Parallel()
	d := start(t, "--size", "1280x900")
	y := &tally{desktop: d, in: d.Stream("syl-input"), ground: d.Stream("syl-ground")}
	quit := func() { d.do("syl-desktop close-window") }

	d.launch("mousepad")
	y.sweep("mousepad", nil, hasRole("menu"), y.takes("click", "selected"))
	for _, menu := range []string{"File", "Search", "Document"} {
		d.do("syl-ground find %s --role menu | syl-input click - && syl-capture wait-settle --quiet 100ms", menu)
		y.sweep("mousepad", nil, hasRole("menu item"), y.takes("move", "selected"))
		d.do("syl-input key Escape")
	}
	quit()

	d.launch("gnome-calculator")
	display := d.do("syl-ground find --role text --index 1").Get("ref").Str
	header := func(w gjson.Result) bool { return w.Get("y").Int() < 50 }
	y.sweep("Calculator", []string{"Clear"}, func(w gjson.Result) bool { return !header(w) }, func(name string, found tooltest.Reply) bool {
		y.in.Must(fmt.Sprintf(`{"op":"set_text","ref":%q,"text":"2+3"}`, display))
		y.act("click", found)
		shown := y.ground.Must(fmt.Sprintf(`{"op":"read","ref":%q}`, display)).Text
		want, special := map[string]string{"=": "5", "x2": "2+3²", "Clear Display [Escape]": ""}[name]
		return (special && shown == want) || (!special && strings.Contains(strings.Replace(shown, "2+3", "", 1), name))
	})
	y.sweep("Calculator", []string{"Primary"}, named("Basic", "Primary menu"), y.takes("click", "checked"))
	d.do("syl-ground find 'Primary menu' | syl-input click -")
	y.sweep("Calculator", nil, hasRole("menu item"), y.takes("move", "focused"))
	d.do("syl-input key Escape")
	quit()

	d.launch("gnome-text-editor")
	y.sweep("Text Editor", []string{"View", "Menu"}, named("Open", "View", "Menu"), y.takes("click", "checked"))
	for _, menu := range []string{"Menu", "View"} {
		d.do("syl-ground find %s | syl-input click -", menu)
		y.sweep("Text Editor", nil, hasRole("menu item"), y.takes("move", "focused"))
		d.do("syl-input key Escape")
	}
	quit()

	page := d.browse("form.html")
	top := d.do("syl-ground see --window chromium").Get(`widgets.#(role=="heading").y`).Int()
	y.sweep("chromium", []string{"Country", "Notes", "Code"}, func(w gjson.Result) bool { return w.Get("y").Int() > top }, func(name string, at tooltest.Reply) bool {
		before := len(page.all())
		y.act("move", at)
		d.Eventually("the page has seen the pointer", func() bool { return len(page.all()) > before })
		return slices.Contains(page.all()[before:], "over "+name)
	})

	t.Logf("by tree %d of %d, by OCR %d of %d", y.byTree, y.controls, y.byOCR, y.texts)
	if y.controls < 90 || 100*y.byTree < 98*y.controls || 100*y.byOCR < 90*y.texts {
		t.Error("that is too few")
	}
}

func named(names ...string) func(gjson.Result) bool {
	return func(w gjson.Result) bool { return slices.Contains(names, w.Get("name").Str) }
}
