package ui_test

import (
	"testing"

	"github.com/syl-tools/syl/tools/internal/ui"
)

func TestFitOf(t *testing.T) {
	for _, c := range []struct {
		name, query string
		want        ui.Fit
	}{
		{"Save  ", "Save", ui.ExactFit}, {"Save As…", "save as", ui.LooseFit}, {"Don’t Save", "Don't save", ui.ExactFit}, {"−", "-", ui.ExactFit},
		{"Marianne Ann", "Ann", ui.WordsFit}, {"保存する", "保存", ui.WordsFit}, {"Save All", "Save", ui.WordsFit}, {"Autosave", "save", ui.PartFit}, {"Bookmarks", "OK", ui.NoFit}, {"", "x", ui.NoFit},
	} {
		if got := ui.FitOf(c.name, c.query); got != c.want {
			t.Errorf("%q answers %q with %d, not %d", c.name, c.query, got, c.want)
		}
	}
}
