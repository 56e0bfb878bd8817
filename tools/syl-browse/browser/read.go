package browser

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

// ReadRequest asks for the page as Markdown.
type ReadRequest struct {
	Ref  string `json:"ref" syl:"arg,log,rare" help:"Only this element"`
	Page int    `json:"page" default:"1" min:"1"`
	Full bool   `json:"full" syl:"rare" help:"Every page at once"`
}

// Assess makes room for the full text.
func (r *ReadRequest) Assess(c *tool.Call) (tool.Risk, error) {
	widen(c, r.Full)
	return assess(c, r.Ref)
}

// Read returns the visible text, with that of frames in their places.
func (b *Browser) Read(c *tool.Call, r *ReadRequest) (*Shown, error) {
	ctx, stop := b.unblocked(c)
	defer stop()
	// The look finds closed roots and passwords.
	v, err := b.observe(ctx, c)
	if err != nil {
		return nil, err
	}
	var text string
	err = b.inMain(ctx, func(d *document) (err error) {
		e := element{doc: d}
		if r.Ref != "" {
			if e, err = b.fresh(ctx, r.Ref); err != nil {
				return wire.AsError(err) // a copy, as a frame that is gone is no reason to try again
			}
		}
		text, err = b.markdown(ctx, e.doc, e.id)
		return err
	})
	if err != nil {
		return nil, err
	}
	const noteRoom = 60
	pages := paginate(b.secrets.mask(text), c.MaxText()-noteRoom)
	if r.Page > len(pages) {
		return nil, wire.Errorf(wire.CodeNotFound, "the last page is %d", len(pages))
	}
	s := &Shown{Text: pages[r.Page-1], URL: shortURL(v.url)}
	if len(pages) > 1 {
		s.Pages = len(pages)
		s.Text += fmt.Sprintf("\n[page %d of %d: read takes page]", r.Page, len(pages))
	}
	if r.Ref != "" {
		c.Partial()
	}
	return b.withOpenWrites(c, v, s), nil
}

func (b *Browser) markdown(ctx context.Context, d *document, id int) (string, error) {
	var text string
	if err := d.send("markdown", id).into(ctx, &text); err != nil {
		return "", err
	}
	parts := strings.Split(text, "\x00")
	for i := 1; i < len(parts); i += 2 {
		frame, _ := strconv.Atoi(parts[i])
		_, err := b.inFrame(ctx, d, frame, func(ctx context.Context, child *document) (err error) {
			parts[i], err = b.markdown(ctx, child, 0)
			return err
		})
		if err != nil {
			parts[i] = "[a frame that is loading or does not answer]"
		}
	}
	return strings.Join(parts, ""), context.Cause(ctx)
}

// paginate cuts text into pages of up to limit bytes, at the end of a line where there is one nearby.
func paginate(text string, limit int) (pages []string) {
	for len(text) > limit {
		end := strings.LastIndexByte(text[:limit], '\n') + 1
		if end < limit/2 {
			for end = limit; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}
