package page

import (
	"context"
	"slices"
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

// Detail is what a look needs beyond the outline. It is the argument of outline in walk.js.
type Detail struct {
	// Keyword, if set, gives each text that holds it a node, so that a search can find it.
	Keyword *string `json:"keyword,omitempty"`
	// Places gives the elements outside rows a [ui.Place].
	Places bool `json:"places,omitempty"`
	// BeforeAction makes the page judge anew which of its lines change by themselves.
	BeforeAction bool `json:"beforeAction,omitempty"`
}

// ToFind is the detail that a search for a name needs.
func ToFind(name string) Detail {
	if ui.Fold(name) == "" {
		return Detail{}
	}
	return Detail{Keyword: new(ui.Match(name).Keyword())}
}

// View outlines a main document, with all its frames. Call it inside [Page.InMain].
func (d *Document) View(ctx context.Context, detail Detail) (*View, error) {
	v := &View{Doc: d, Taken: time.Now()}
	var err error
	v.Outline, err = d.walk(ctx, v, detail)
	return v, err
}

// walked is the result of outline in walk.js.
type walked struct {
	RestlessTitle bool     `json:"restlessTitle"`
	Mutations     int      `json:"mutations"`
	Lines         string   `json:"lines"`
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

// walk returns the outline of d and its frames, and adds all else that it learns to v.
func (d *Document) walk(ctx context.Context, v *View, detail Detail) ([]ui.Element, error) {
	w, err := d.outline(ctx, detail)
	if err != nil {
		return nil, err
	}
	secrets := d.page.registry.secrets
	for _, password := range w.Passwords {
		secrets.AddPassword(password)
	}
	mask := secrets.Masker()
	v.showsSecret = v.showsSecret || secrets.HiddenIn(w.Lines)
	v.Mutations += w.Mutations
	if !w.Parsed {
		v.noteUnparsed(d.frame)
	}
	address := d.noteAddress(w)
	if d.IsMain() {
		v.URL, v.Title = mask(address), mask(w.Title)
		v.Viewport, v.PixelRatio = w.View, w.PixelRatio
		v.TitleTicks = w.RestlessTitle
	}
	outline := parseOutline(w.Lines, d.ID, mask)
	if w.Cut {
		outline = append(outline, note("the rest is too long or too deeply nested to show"))
	}
	for i := 0; i < len(outline); i++ {
		if outline[i].Role != "iframe" {
			continue
		}
		inner, err := d.walkFrame(ctx, v, outline[i], detail)
		if err != nil {
			return nil, err
		}
		outline = slices.Insert(outline, i+1, inner...)
		i += len(inner)
	}
	return outline, nil
}

// outline runs the script's walk, and again while that turns up closed shadow roots or copies of a secret.
func (d *Document) outline(ctx context.Context, detail Detail) (w walked, err error) {
	for round := 0; ; round++ {
		again := false
		err = d.Call("outline", detail).Into(ctx, &w)
		if err == nil && w.Suspects > 0 && round < maxShadowRounds {
			again, err = d.adoptClosedRoots(ctx)
		}
		if err == nil && !again && round <= maxShadowRounds {
			again, err = d.concealCopies(ctx, w.Lines)
		}
		if err != nil || !again {
			return w, err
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
		id, err := d.inFrame(ctx, frame.Node.ID, func(ctx context.Context, child *Document) (err error) {
			outline, err = child.walk(ctx, v, detail)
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
	if !secrets.UnsealedIn(lines) {
		return false, nil
	}
	for _, e := range parseOutline(lines, d.ID, func(text string) string { return text }) {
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
