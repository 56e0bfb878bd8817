package page

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

const (
	maxFrames = 100
	// maxShadowRounds is how deep closed roots may nest in one another, at the first look.
	maxShadowRounds = 8
	errorPage       = "chrome-error://chromewebdata/"
)

// Detail is what a look needs beyond the outline. It is the argument of outline in outline.js.
type Detail struct {
	// Places gives the elements outside rows a [ui.Place].
	Places bool `json:"places,omitempty"`
	// BeforeAction makes the page judge anew which of its lines change by themselves.
	BeforeAction bool `json:"beforeAction,omitempty"`
	// Afresh walks all of a large page. A shadow root that a plain element gets out of view is not announced by anything.
	Afresh bool `json:"afresh,omitempty"`
}

// View outlines a main document, with all its frames. Call it inside [Page.InMain].
func (d *Document) View(ctx context.Context, detail Detail) (*View, error) {
	v := &View{Doc: d, Taken: time.Now()}
	var err error
	v.Lines, v.walked, err = d.walk(ctx, v, detail)
	v.Outline = sync.OnceValue(v.Lines.All)
	return v, err
}

// walked is the result of outline in outline.js.
type walked struct {
	RestlessTitle bool     `json:"restlessTitle"`
	Mutations     int      `json:"mutations"`
	CaretMoves    int      `json:"caretMoves"`
	Fading        bool     `json:"fading"`
	Version       int      `json:"version"`
	Lines         string   `json:"lines"`
	Places        string   `json:"places"`
	Passwords     []string `json:"passwords"`
	Cut           bool     `json:"cut"`
	Parsed        bool     `json:"parsed"`
	Suspects      int      `json:"suspects"`
	Title         string   `json:"title"`
	URL           string   `json:"url"`
	Origin        string   `json:"origin"`
	View          Rect     `json:"view"`
	PixelRatio    float64  `json:"pixelRatio"`
}

// walk returns the outline of d and its frames, and those of its lines that were not kept from the last look. It
// adds all else that it learns to v.
func (d *Document) walk(ctx context.Context, v *View, detail Detail) (outline ui.Spliced, fresh []ui.Element, err error) {
	w, own, err := d.outline(ctx, detail)
	if err != nil {
		return outline, nil, err
	}
	secrets := d.page.registry.secrets
	v.showsSecret = v.showsSecret || secrets.HiddenIn(w.Lines)
	v.Mutations += w.Mutations
	v.CaretMoves += w.CaretMoves
	v.Fading = v.Fading || w.Fading
	if !w.Parsed {
		v.noteUnparsed(d.frame)
	}
	address := d.noteAddress(w)
	if d.IsMain() {
		v.URL, v.Title = secrets.Mask(address), secrets.Mask(w.Title)
		v.Viewport, v.PixelRatio = w.View, w.PixelRatio
		v.TitleTicks = w.RestlessTitle
	}
	lines, taken := withPlaces(own.lines, w.Places, d.ID), 0
	fresh = slices.Clip(own.fresh)
	for _, frame := range own.frames {
		inner, err := d.walkFrame(ctx, v, frame.Element, detail)
		if err != nil {
			return outline, nil, err
		}
		outline.Take(lines, taken, frame.index+1)
		outline.Add(inner)
		fresh = append(fresh, inner...)
		taken = frame.index + 1
	}
	outline.Take(lines, taken, lines.Len())
	if w.Cut {
		outline.Add([]ui.Element{note("the rest is too long or too deeply nested to show")})
	}
	return outline, fresh, nil
}

// outline runs the script's walk, and again while that turns up closed shadow roots, copies of a secret, or a
// password that the kept lines were not masked for.
func (d *Document) outline(ctx context.Context, detail Detail) (w walked, own ownOutline, err error) {
	secrets := d.page.registry.secrets
	for round := 0; ; round++ {
		known := d.kept.versionFor(secrets.MaskVersion())
		if err := d.Call("outline", detail, known).Into(ctx, &w); err != nil {
			return w, own, err
		}
		for _, password := range w.Passwords {
			secrets.AddPassword(password)
		}
		maskVersion := secrets.MaskVersion()
		if maskVersion != d.kept.maskVersion && hasKeptLines(w.Lines) {
			continue
		}
		own = parseOutline(w.Lines, d.kept.lines, d.ID, secrets.Masker())
		d.kept = keptOutline{own.lines, w.Version, maskVersion}
		again := false
		if w.Suspects > 0 && round < maxShadowRounds {
			again, err = d.adoptClosedRoots(ctx)
		}
		if secrets.UnsealedIn(w.Lines) {
			d.kept.version = 0 // only the script's own text tells where a secret shows
			if err == nil && !again && round <= maxShadowRounds {
				again, err = d.concealCopies(ctx, w.Lines)
			}
		}
		if err != nil || !again {
			return w, own, err
		}
	}
}

// noteAddress records the document's origin, and returns the URL to show for it.
func (d *Document) noteAddress(w walked) string {
	d.page.registry.mu.Lock()
	defer d.page.registry.mu.Unlock()
	d.sandboxed = w.Origin == "null"
	d.origin = network.Origin(w.URL)
	if d.IsMain() && w.URL == errorPage {
		return d.page.address
	}
	if d.origin == "" {
		d.origin = network.Origin(w.Origin)
	}
	return w.URL
}

// noteUnparsed lets an action wait for a frame that it made load. No request need show that it is coming.
func (v *View) noteUnparsed(frame cdp.FrameID) {
	p := v.Doc.page
	p.registry.locked(func() {
		if l := p.loads[frame]; l.began.After(v.FrameLoading) && (l.ended.IsZero() || l.ended.After(v.Taken)) {
			v.FrameLoading = l.began
		}
	})
}

func note(text string) ui.Element { return ui.Element{Role: "unread", Name: text} }

func (d *Document) walkFrame(ctx context.Context, v *View, frame ui.Element, detail Detail) ([]ui.Element, error) {
	outline := []ui.Element{note("too many frames")}
	v.Frames++
	if v.Frames <= maxFrames {
		id, err := d.inFrame(ctx, frame.Node.ID, func(ctx context.Context, child *Document) error {
			lines, _, err := child.walk(ctx, v, detail)
			outline = slices.Clone(lines.All())
			return err
		})
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			v.noteUnparsed(id)
			outline = []ui.Element{note("the frame is loading or does not answer")}
		}
	}
	// A document remembers its focused element even while the focus is elsewhere.
	lacking := ^frame.Flags & (ui.InView | ui.Focused)
	for i := range outline {
		outline[i].Depth += frame.Depth + 1
		outline[i].Flags &^= lacking
	}
	return outline, nil
}

// concealCopies conceals the fields to which a page has copied a secret, as "show password" often does,
// and reports whether there were any.
func (d *Document) concealCopies(ctx context.Context, lines string) (found bool, err error) {
	secrets := d.page.registry.secrets
	for _, e := range parseOutline(lines, ui.Spliced{}, d.ID, func(text string) string { return text }).fresh {
		var concealed bool
		if e.Node.ID != 0 && secrets.UnsealedIn(e.Value) {
			if err := d.Call("conceal", e.Node.ID).Into(ctx, &concealed); err != nil {
				return false, err
			}
		}
		found = found || concealed
	}
	return found, nil
}
