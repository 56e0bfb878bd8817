package page

import (
	"context"
	"strconv"
	"strings"
)

// Markdown returns the visible text of an element or a whole document, with that of frames in their
// places. Passwords are not masked.
func (e Element) Markdown(ctx context.Context) (string, error) {
	var text string
	if err := e.Call("markdown").Into(ctx, &text); err != nil {
		return "", err
	}
	parts := strings.Split(text, "\x00") // every other part is the id of a frame
	for i := 1; i < len(parts); i += 2 {
		frame, _ := strconv.Atoi(parts[i])
		_, err := e.Doc.inFrame(ctx, frame, func(ctx context.Context, child *Document) (err error) {
			parts[i], err = Element{Doc: child}.Markdown(ctx)
			return err
		})
		if err != nil {
			parts[i] = "[a frame that is loading or does not answer]"
		}
	}
	return strings.Join(parts, ""), context.Cause(ctx)
}
