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
		{"Marianne Ann", "Ann", ui.WordsFit}, {"保存する", "保存", ui.WordsFit}, {"Save All", "Save", ui.WordsFit}, {"Autosave", "auto", ui.PartFit}, {"Unsubscribe", "Subscribe", ui.NoFit}, {"Don’t save", "Save", ui.NoFit},
		{"Pay $10,000", "Pay $10", ui.PartFit}, {"1.2.7", "1.2", ui.PartFit}, {"report.pdf.bak", "report.pdf", ui.PartFit}, {"report.pdf", "report", ui.WordsFit},
		{"db-prod-2", "db-prod", ui.PartFit}, {"db-prod", "prod", ui.PartFit}, {"ann@example.org", "Ann", ui.WordsFit}, {"Bookmarks", "OK", ui.NoFit}, {"", "x", ui.NoFit},
	} {
		if got := ui.FitOf(c.name, c.query); got != c.want {
			t.Errorf("%q answers %q with %d, not %d", c.name, c.query, got, c.want)
		}
	}
}

func TestOccurrences(t *testing.T) {
	for _, c := range []struct {
		text, wanted string
		want         int
	}{
		{"disconnected", "connected", 0}, {"not connected", "connected", 0}, {"connected. knot connected", "connected", 2},
		{"connecting", "connect", 1}, {"must not be empty", "be empty", 1}, {"11 items", "1 item", 0}, {"count: 10", "count: 1", 0},
		{"count: 1 of 10", "count: 1", 1}, {"v2", "2", 1}, {"total:€5", ":€5", 1}, {"已保存", "保存", 1}, {"text", "", 0},
	} {
		if got := ui.Occurrences(c.text, c.wanted); got != c.want {
			t.Errorf("%q has %q %d times, not %d", c.text, c.wanted, got, c.want)
		}
	}
}
