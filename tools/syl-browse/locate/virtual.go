package locate

import (
	"cmp"
	"fmt"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/page"
)

// OrScrolled returns f if it is a match. Otherwise it walks the page afresh, and then scrolls through the page's virtual lists to the first rows that
// have one, and stays there. If none has, the lists are where they were, and it returns f.
func (f *Found) OrScrolled() (*Found, error) {
	s := f.search
	if f.isMatch() || ui.Fold(s.query.Name+s.query.Near) == "" {
		return f, nil
	}
	if f.View.Kept() {
		if _, err := s.browser.Tabs.Look(s.ctx, page.Detail{Afresh: true}); err != nil {
			return nil, err
		}
		if again, err := s.run(); err != nil || again.isMatch() {
			return again, err
		}
	}
	outline, main := f.View.Outline(), f.View.Doc
	if s.target.Within != "" {
		var err error
		if _, outline, err = Inside(s.ctx, s.browser, f.View, s.target.Within); err != nil {
			return nil, err
		}
		main = nil
	}
	sweeps, err := s.browser.Pages.Sweeps(s.ctx, outline, main)
	for err == nil && len(sweeps) > 0 {
		// A control's name or a column's header is not among a row's texts, so near alone leads to the row.
		var stopped bool
		if stopped, err = sweeps[0].To(s.ctx, cmp.Or(s.query.Near, s.query.Name)); !stopped {
			sweeps = sweeps[1:]
			continue
		}
		var there *Found
		if there, err = s.run(); err == nil && there.isMatch() {
			return there, nil
		}
	}
	if wire.HasCode(err, wire.CodeTimeout) {
		err = fmt.Errorf("a long list was searched only in part; filter it, or give a longer timeout: %w", err)
	}
	return f, err
}

// isMatch reports whether what was found is what was asked for, and not only something that starts like it.
func (f *Found) isMatch() bool {
	if len(f.matches) == 0 || f.doubt != nil {
		return false
	}
	name := f.search.query.Name
	first := f.outline[f.matches[0]]
	return name == "" || f.search.purpose != ToRead || max(ui.FitOf(first.Name, name), ui.FitOf(first.Value, name)) >= ui.WordsFit
}
