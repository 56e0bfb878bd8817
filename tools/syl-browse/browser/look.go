package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

const (
	maxFrames = 100
	// frameWait is how long a frame in another process may keep the rest of the page from being shown.
	frameWait = 5 * time.Second
	// maxShadowRounds is how deep closed roots may nest in one another, at the first look.
	maxShadowRounds = 8
)

// rect is a box in CSS pixels.
type rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// view is a tab at one moment.
type view struct {
	doc        *document
	taken      time.Time
	url, title string
	// viewport is the part of the main document that is on the screen.
	viewport   rect
	pixelRatio float64
	lines      []ui.Element
	frames     int
	// frameLoading is when the latest of the frames that are not yet parsed began to load.
	frameLoading time.Time
	// showsSecret says that a password of the vault is in sight.
	showsSecret bool
	// restlessTitle says that the title changes by itself, and stirs counts the page's other mutations.
	restlessTitle bool
	stirs         int
	detail        detail
}

// detail is what a look needs beyond the outline. It is the argument of outline in walk.js.
type detail struct {
	// Keyword, if set, gives each text that holds it a node, so that a search can find it.
	Keyword *string `json:"keyword,omitempty"`
	// Places gives the elements outside rows a [ui.Place].
	Places bool `json:"places,omitempty"`
	// BeforeAction makes the page judge anew which of its lines change by themselves.
	BeforeAction bool `json:"beforeAction,omitempty"`
}

// toFind is the detail that a search for a name needs.
func toFind(name string) detail {
	if ui.Fold(name) == "" {
		return detail{}
	}
	return detail{Keyword: new(ui.Match(name).Keyword())}
}

func (v *view) focused() (ui.Element, bool) {
	// A frame has the focus along with the element inside it, which comes later.
	for _, l := range slices.Backward(v.lines) {
		if l.Is(ui.Focused) {
			return l, true
		}
	}
	return ui.Element{}, false
}

// walked is the result of outline in walk.js.
type walked struct {
	RestlessTitle bool     `json:"restlessTitle"`
	Stirs         int      `json:"stirs"`
	Lines         string   `json:"lines"`
	Passwords     []string `json:"passwords"`
	Cut           bool     `json:"cut"`
	Parsed        bool     `json:"parsed"`
	Suspects      int      `json:"suspects"`
	Title         string   `json:"title"`
	URL           string   `json:"url"`
	Origin        string   `json:"origin"`
	View          rect     `json:"view"`
	PixelRatio    float64  `json:"pixelRatio"`
}

// inMain runs work on the current tab's main document, and again if a navigation overtakes it.
func (b *Browser) inMain(ctx context.Context, work func(*document) error) error {
	for {
		began := time.Now()
		t, err := b.front(ctx)
		if err != nil {
			return err
		}
		select {
		case t.looking <- struct{}{}:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		d, err := b.enter(ctx, t, t.mainFrame(), nil)
		if err == nil {
			err = work(d)
		}
		if d != nil && errors.Is(err, errGone) {
			b.locked(func() { b.forget(t, d.frame) })
		}
		if <-t.looking; !errors.Is(err, errGone) {
			return err
		}
		if _, err := b.await(ctx, pollEvery/5, func() bool { return b.active.After(began) }); err != nil {
			return err
		}
	}
}

// look outlines the current tab, with all its frames.
func (b *Browser) look(ctx context.Context) (*view, error) { return b.takeView(ctx, detail{}) }

// lookBeforeAction is the look with which the outcome of an action is compared.
func (b *Browser) lookBeforeAction(ctx context.Context) (*view, error) {
	return b.takeView(ctx, detail{BeforeAction: true})
}

func (b *Browser) takeView(ctx context.Context, wanted detail) (v *view, err error) {
	err = b.inMain(ctx, func(d *document) (err error) {
		v = &view{doc: d, taken: time.Now(), detail: wanted}
		v.lines, err = b.walk(ctx, v, d)
		return err
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

func (b *Browser) walk(ctx context.Context, v *view, d *document) ([]ui.Element, error) {
	var w walked
	for round, found := 0, true; found; round++ {
		err := d.send("outline", v.detail).into(ctx, &w)
		if found = false; err == nil && w.Suspects > 0 && round < maxShadowRounds {
			found, err = d.adoptClosedRoots(ctx)
		}
		if err == nil && !found && round <= maxShadowRounds {
			found, err = b.concealCopies(ctx, d, w.Lines)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, password := range w.Passwords {
		b.secrets.passwords.add(password)
	}
	mask := b.secrets.passwords.masker()
	if v.showsSecret = v.showsSecret || b.secrets.unseen.occursIn(w.Lines); !w.Parsed {
		b.noteUnparsed(v, d.frame)
	}
	b.locked(func() {
		d.sandboxed = w.Origin == "null"
		if d.origin = originOf(w.URL); d.parent == nil && w.URL == errorPage {
			w.URL = d.tab.url
		} else if d.origin == "" {
			d.origin = originOf(w.Origin)
		}
	})
	if d.parent == nil {
		v.url, v.title, v.viewport, v.pixelRatio = mask(w.URL), mask(w.Title), w.View, w.PixelRatio
		v.restlessTitle = w.RestlessTitle
	}
	v.stirs += w.Stirs
	lines := parseOutline(w.Lines, d.id, mask)
	if w.Cut {
		lines = append(lines, note("the rest is too long or too deeply nested to show"))
	}
	for i := 0; i < len(lines); i++ {
		if lines[i].Role != "iframe" {
			continue
		}
		inner, err := b.walkFrame(ctx, v, d, lines[i])
		if err != nil {
			return nil, err
		}
		lines = slices.Insert(lines, i+1, inner...)
		i += len(inner)
	}
	return lines, nil
}

// noteUnparsed lets an action wait for a frame that it made load. No request need show that it is coming.
func (b *Browser) noteUnparsed(v *view, frame cdp.FrameID) {
	b.locked(func() {
		if l := v.doc.tab.frameLoads[frame]; l.began.After(v.frameLoading) && (l.ended.IsZero() || l.ended.After(v.taken)) {
			v.frameLoading = l.began
		}
	})
}

const errorPage = "chrome-error://chromewebdata/"

func note(text string) ui.Element { return ui.Element{Role: "unread", Name: text} }

func (b *Browser) walkFrame(ctx context.Context, v *view, d *document, frame ui.Element) ([]ui.Element, error) {
	lines := []ui.Element{note("too many frames")}
	if v.frames++; v.frames <= maxFrames {
		id, err := b.inFrame(ctx, d, frame.Node.ID, func(ctx context.Context, child *document) (err error) {
			lines, err = b.walk(ctx, v, child)
			return err
		})
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			b.noteUnparsed(v, id)
			lines = []ui.Element{note("the frame is loading or does not answer")}
		}
	}
	// A document remembers its focused element even while the focus is elsewhere.
	lacking := ^frame.Flags & (ui.InView | ui.Focused)
	for i := range lines {
		lines[i].Depth += frame.Depth + 1
		lines[i].Flags &^= lacking
	}
	return lines, nil
}

// inFrame runs work on the document inside a frame element of d, and says which frame that is.
func (b *Browser) inFrame(ctx context.Context, d *document, id int, work func(context.Context, *document) error) (frame cdp.FrameID, _ error) {
	ctx, cancel := context.WithTimeout(ctx, frameWait)
	defer cancel()
	b.locked(func() {
		for _, known := range d.tab.documents {
			if known.parent == d && known.owner == id {
				frame = known.frame
			}
		}
	})
	if frame == "" {
		object, release, err := d.handle(ctx, id)
		if err != nil {
			return frame, err
		}
		defer release()
		described, err := devtools.Call(ctx, d.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object})
		if err != nil {
			return frame, err
		}
		frame = described.Node.FrameID
	}
	child, err := b.enter(ctx, d.tab, frame, d)
	if err != nil {
		return frame, err
	}
	b.locked(func() { child.owner = id })
	if err = work(ctx, child); errors.Is(err, errGone) {
		b.locked(func() { b.forget(d.tab, frame) })
	}
	return frame, err
}

// adoptClosedRoots hands the script the closed shadow roots of the elements that it suspects, and
// reports whether there were any. Deep serialization shows them for a whole list in one round trip.
func (d *document) adoptClosedRoots(ctx context.Context) (bool, error) {
	const group = "roots"
	defer devtools.Send(d.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	params := d.invocation("suspects")
	params.ObjectGroup, params.SerializationOptions = group, &runtime.SerializationOptions{
		Serialization: runtime.SerializationOptionsSerializationDeep, AdditionalParameters: []byte(`{"maxNodeDepth":0,"includeShadowTree":"all"}`),
	}
	list, err := reply{devtools.Send(d.session, runtime.CallFunctionOn, params)}.object(ctx)
	if err != nil || list.DeepSerializedValue == nil {
		return false, err
	}
	var hosts []struct {
		Value struct {
			Root struct {
				Value struct {
					Node cdp.BackendNodeID `json:"backendNodeId"`
				} `json:"value"`
			} `json:"shadowRoot"`
		} `json:"value"`
	}
	if err := devtools.Decode(list.DeepSerializedValue.Value, &hosts); err != nil {
		return false, err
	}
	var resolving []devtools.Pending[dom.ResolveNodeResult]
	for _, host := range hosts {
		if root := host.Value.Root.Value.Node; root != 0 {
			resolving = append(resolving, devtools.Send(d.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: root, ExecutionContextID: d.context, ObjectGroup: group}))
		}
	}
	var roots []any
	for _, pending := range resolving {
		if resolved, err := pending.Wait(ctx); err == nil {
			roots = append(roots, resolved.Object.ObjectID)
		}
	}
	if len(roots) == 0 {
		return false, nil
	}
	return true, d.send("adopt", roots...).into(ctx, nil)
}
