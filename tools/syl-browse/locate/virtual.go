package locate

import (
	"fmt"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// OrScrolled returns f if it is a match. Otherwise it scrolls through the page's virtual lists to the first rows that
// have one, and stays there. If none has, the lists are where they were, and it returns f.
func (f *Found) OrScrolled() (*Found, error) {
	s := f.search
	if f.isMatch() || ui.Fold(s.query.Name+s.query.Near) == "" {
		return f, nil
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
		var stopped bool
		if stopped, err = sweeps[0].To(s.ctx, s.query.Name, s.query.Near); !stopped {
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
