package locate

import (
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/page"
	"github.com/syl-tools/syl/tools/syl-browse/tab"
)

// selected returns the elements that the selector finds as an outline, each in a row with the text that it is near.
// Root is the element to look in, or the zero value for the page and its frames.
func (s *search) selected(v *tab.View, root page.Element) ([]ui.Element, error) {
	roots := []page.Element{root}
	if root.Doc == nil {
		roots = s.browser.Pages.Roots(v.View)
	}
	var outline []ui.Element
	for _, root := range roots {
		found, err := root.Select(s.ctx, s.target.Selector, s.query)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			f.Depth = 1
			outline = append(outline, ui.Element{Role: "row", Name: f.Near}, f.Element)
		}
	}
	return outline, nil
}
