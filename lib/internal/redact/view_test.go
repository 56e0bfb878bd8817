package redact

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnEditOfTheViewKeepsEachSecretOrIsRefused(t *testing.T) {
	const two = "[prod]\npassword = «hunter22»\n[dev]\npassword = «swordfish7»\n"
	const block = "a: 1\nsecret: |\n  «one»\n  «two»\nb: 2\n"
	for _, c := range []struct {
		old, edited string
		refusal     error
	}{
		{two, "# new\n" + two, nil},
		{two, "[prod]\npassword = «hunter22»\nport = 1\n[dev]\npassword = «swordfish7»\n", nil},
		{two, "[dev]\npassword = «swordfish7»\n", nil},
		{two, "[prod]\npassword = «hunter22»\n[dev]\npassword = changed9\n", nil},
		{"A_TOKEN=«aaa111»\nB_TOKEN=«bbb222»\n", "B_TOKEN=«bbb222»\nA_TOKEN=«aaa111»\n", nil},
		{"A_TOKEN=«aaa111»\nB_TOKEN=«bbb222»\n", "A_TOKEN=«aaa111»\n", nil},
		{"PASSWORD=«hunter22»\n", "DB_PASSWORD=«hunter22»\n", nil},
		{block, "a: 2\nsecret: |\n  «one»\n  «two»\nb: 3\n", nil},
		{block, "a: 1\nb: 2\n", nil},
		{"it says «[redacted]»\n", "first\nit says «[redacted]»\nlast\n", nil},
		{two, "[dev]\npassword = «»\n[prod]\npassword = «»\n#\n", ErrUnknownMask},
		{two, "[dev]\npassword = «»\n[prod]\npassword = «»\n", ErrUnknownMask},
		{"password = «hunter22»\npassword = «swordfish7»\n", "password = «»\n", ErrUnknownMask},
		{two, two + "token = «»\n#\n", ErrUnknownMask},
		{two, "# new\n[prod]\npassword = «»\n", ErrUnknownMask},
		{"- password: «aaa111»\n  user: ann\n- password: «bbb222»\n  user: bob\n", "- password: «»\n  user: bob\n#\n", ErrUnknownMask},
		{"", "token = «»\n", ErrUnknownMask},
		{block, "a: 1\nsecret: |\n  «»\nb: 3\n", ErrSplitSecret},
		{"PASSWORD=«hunter22»\n", "it is «»\n", ErrUncovered},
	} {
		view := NewView("app.conf", unmark(c.old))
		got, err := view.Replace(0, len(view.Text), marked.ReplaceAllString(c.edited, Mask))
		if !errors.Is(err, c.refusal) || (err == nil && got != unmark(c.edited)) {
			t.Errorf("%q edited to %q gives %q, %v", c.old, c.edited, got, err)
		}
	}
}

func TestARenameUncoversNoSecret(t *testing.T) {
	view := NewView("app.py", "FALLBACK_PASSWORD = \"Vb6$uu20xQpa\"\n")
	for name, want := range map[string]error{"GREETING": ErrUncovered, "DEFAULT_PASSWORD": nil} {
		if got, err := view.Replace(0, len("FALLBACK_PASSWORD"), name); !errors.Is(err, want) {
			t.Errorf("renamed to %s, it is %q, %v", name, got, err)
		}
	}
}

func TestPagesAndEditsAgreeWithTheView(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, s := range samples(t, "testdata/survey.txt", 3) {
		text := unmark(s.marked)
		view := NewView(s.path, text)
		var pages string
		from := 0
		for line := range strings.Lines(text) {
			pages += FilePart(s.path, text, from, from+len(line))
			from += len(line)
		}
		if pages != view.Text || strings.Count(pages, "\n") != strings.Count(text, "\n") {
			t.Errorf("%s: the pages are %q, the view is %q", s.path, pages, view.Text)
		}
		for range 20 { // replacing any part with itself changes nothing
			from := random.IntN(len(view.Text))
			to := from + random.IntN(len(view.Text)-from)
			if got, err := view.Replace(from, to, view.Text[from:to]); got != text && !errors.Is(err, ErrSplitSecret) {
				t.Fatalf("%s: %q gives %q, %v", s.path, view.Text[from:to], got, err)
			}
		}
	}
}

func TestAPageFarIntoAFileIsJudgedWithWhatPrecedesIt(t *testing.T) {
	filler := strings.Repeat("ordinary: line\n", Margin/4)
	text := filler + "secret: |\n  one\n  two\n" + filler
	from := strings.Index(text, "  two")
	if got := FilePart("a.yaml", text, from, from+len("  two\nordinary")); got != "  "+Mask+"\nordinary" {
		t.Errorf("%q", got)
	}
}
