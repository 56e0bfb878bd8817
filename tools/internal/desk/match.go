package desk

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/atspi"
	"github.com/syl-tools/syl/tools/internal/ocr"
)

const maxCandidates = 20

// Fit is how well a name answers a query. More is better.
type Fit int

// The fits.
const (
	NoFit    Fit = iota
	NearFit      // but for a letter that OCR may have misread
	PartFit      // the query is part of a word
	WordsFit     // the query is some of its words
	LooseFit     // but for letter case, spaces and punctuation at the ends
	ExactFit
)

// Fold is a text without what does not tell two labels apart.
func Fold(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(lookalikes.Replace(text))), " "))
}

var lookalikes = strings.NewReplacer("−", "-", "–", "-", "—", "-", "’", "'", "‘", "'", "“", `"`, "”", `"`)

func bare(folded string) string {
	if trimmed := strings.TrimFunc(folded, func(r rune) bool { return strings.ContainsRune(` .,:;!?|"'_*`, r) }); trimmed != "" {
		return trimmed
	}
	return folded
}

// FitOf says how well a name answers a query.
func FitOf(name, query string) Fit {
	if strings.TrimSpace(name) == query {
		return ExactFit
	}
	name, query = bare(Fold(name)), bare(Fold(query))
	if name == query {
		return LooseFit
	}
	fit := NoFit
	for from := 0; query != ""; {
		at := strings.Index(name[from:], query)
		if at < 0 {
			break
		}
		before, after := name[:from+at], name[from+at+len(query):]
		if strings.TrimRightFunc(before, inWord) == before && strings.TrimLeftFunc(after, inWord) == after {
			return WordsFit
		}
		// One or two letters are part of too much to mean anything.
		if from += at + 1; len(query) > 2 {
			fit = PartFit
		}
	}
	return fit
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var roleFamilies = map[string][]string{
	"button":      {"toggle button", "menu button"},
	"push button": {"button"},
	"text":        {"entry", "password text"},
	"entry":       {"text", "password text"},
	"textbox":     {"text", "entry", "password text"},
	"checkbox":    {"check box"},
	"radio":       {"radio button"},
	"tab":         {"page tab"},
	"label":       {"static"},
	"menu item":   {"check menu item", "radio menu item"},
}

func plainRole(role string) string {
	return strings.NewReplacer("_", " ", "-", " ").Replace(Fold(role))
}

// HasRole reports whether a widget's role is the wanted one or of its family. Any is, if none is wanted.
func HasRole(role, wanted string) bool {
	if wanted == "" {
		return true
	}
	wanted = plainRole(wanted)
	return role == wanted || slices.Contains(roleFamilies[wanted], role)
}

// OnlySays reports whether widgets of a role are there to be read, and not to be worked.
func OnlySays(role string) bool {
	return slices.Contains([]string{"label", "static", "status bar", "heading"}, role)
}

// CheckRole refuses a role that no widget can have.
func CheckRole(wanted string) error {
	if !slices.ContainsFunc(atspi.Roles(), func(role string) bool { return HasRole(role, wanted) }) {
		return fmt.Errorf("%.40q is not a role: the tree op shows those in use, such as button, text, check box and menu item", wanted)
	}
	return nil
}

// Best collects the matches of the highest rank.
type Best[T any] struct {
	Rank    int
	Matches []T
}

// Add offers a match. A rank of 0 is none.
func (b *Best[T]) Add(rank int, match T) {
	if rank > b.Rank {
		b.Rank, b.Matches = rank, nil
	}
	if rank == b.Rank && rank > 0 {
		b.Matches = append(b.Matches, match)
	}
}

// At returns a nameless thing that is clicked in the middle of a box.
func At(box image.Rectangle) Widget {
	middle := Middle(box)
	return Widget{X: &middle.X, Y: &middle.Y, Box: BoxOf(box)}
}

// InLines returns the runs of words that answer a query best, and how well.
func InLines(lines []ocr.Line, query string) ([]Widget, Fit) {
	if matches, fit := inEach(lines, query); fit != NoFit {
		return matches, fit
	}
	return inEach(rows(lines), query)
}

// rows joins the lines that stand side by side and not far apart, as the columns of a terminal do.
func rows(lines []ocr.Line) (joined []ocr.Line) {
	for _, line := range lines {
		if last, box := len(joined)-1, line.Box(); last >= 0 {
			left := joined[last].Box()
			if gap := box.Min.X - left.Max.X; gap >= 0 && gap < 4*left.Dy() && box.Min.Y < left.Max.Y && left.Min.Y < box.Max.Y {
				joined[last] = slices.Concat(joined[last], line)
				continue
			}
		}
		joined = append(joined, line)
	}
	return joined
}

func inEach(lines []ocr.Line, query string) ([]Widget, Fit) {
	var best Best[Widget]
	length := len(strings.Fields(query))
	for _, line := range lines {
		for start := 0; start < len(line); start++ {
			// OCR may have lost a space, or added one.
			var fit Fit
			var run ocr.Line
			for end := start + max(1, length-1); end <= min(len(line), start+length+1); end++ {
				if f := runFit(line[start:end], query, len(line), length); f > fit {
					fit, run = f, line[start:end]
				}
			}
			// A stray mark before the words would make a second match of them.
			if fit != NoFit && (len(run) == 1 || FitOf(run[1:].Text(), query) < LooseFit) {
				match := At(run.Box())
				match.Name = line.Text()
				best.Add(int(fit), match)
			}
		}
	}
	return best.Matches, Fit(best.Rank)
}

func runFit(run ocr.Line, query string, lineLength, queryLength int) Fit {
	fit := FitOf(run.Text(), query)
	if fit < LooseFit && len(run) > queryLength {
		fit = NoFit // a shorter run has it
	}
	switch {
	case fit >= LooseFit && len(run) < lineLength:
		return WordsFit
	case fit == NoFit && misread(run.Text(), query):
		return NearFit
	}
	return fit
}

var confusable = strings.NewReplacer(" ", "", "l", "i", "1", "i", "|", "i", "0", "o", "rn", "m", "×", "x")

// misread allows for look-alike characters only. One other letter can make another word: Save and Have.
func misread(read, query string) bool {
	return confusable.Replace(bare(Fold(read))) == confusable.Replace(bare(Fold(query)))
}

// Count is how often a text shows in lines.
func Count(lines []ocr.Line, text string) (n int) {
	for _, line := range rows(lines) {
		n += strings.Count(Fold(line.Text()), Fold(text))
	}
	return n
}

// Choose returns the one match that a query means.
func (q *Query) Choose(matches []Widget, via string) (*Found, error) {
	what := strings.TrimSpace(fmt.Sprintf("%s %.80q", q.Role, q.Text))
	switch {
	case len(matches) == 0:
		return nil, wire.Errorf(wire.CodeNotFound, "found no %s by %s", what, via)
	case q.Index > len(matches):
		return nil, wire.Errorf(wire.CodeNotFound, "there are only %d matches of %s", len(matches), what)
	case q.Index > 0 || len(matches) == 1:
		return &Found{Widget: matches[max(0, q.Index-1)], Via: via}, nil
	}
	found := &Found{Via: via, Candidates: matches[:min(len(matches), maxCandidates)]}
	for i, candidate := range found.Candidates {
		found.Text += fmt.Sprintf("%d. %s\n", i+1, candidate)
	}
	return found, wire.Errorf(wire.CodeAmbiguous, "%d things match %s", len(matches), what).WithHint("choose with index, role, window or region")
}

// ReadingOf returns lines as a result.
func ReadingOf(lines []ocr.Line, fresh int) *Reading {
	reading := &Reading{Lines: []Line{}, Fresh: fresh}
	var text strings.Builder
	for _, line := range lines {
		least := slices.MinFunc(line, func(a, b ocr.Word) int { return a.Confidence - b.Confidence })
		reading.Lines = append(reading.Lines, Line{line.Text(), BoxOf(line.Box()), least.Confidence})
		middle := Middle(line.Box())
		fmt.Fprintf(&text, "%s @%d,%d\n", line.Text(), middle.X, middle.Y)
	}
	reading.Text = text.String()
	return reading
}

// Sighting is the evidence for a text in lines: the line that has it, or else all that was read.
func Sighting(lines []ocr.Line, text string) Found {
	for _, line := range rows(lines) {
		if Count([]ocr.Line{line}, text) > 0 {
			match := At(line.Box())
			if matches, _ := inEach([]ocr.Line{line}, text); len(matches) > 0 {
				match = matches[0]
			}
			match.Name = line.Text()
			return Found{Widget: match, Via: "ocr", Text: match.String()}
		}
	}
	return Found{Via: "ocr", Text: "the text is not among what was read:\n" + ReadingOf(lines, 0).Text}
}

// Judge is the error of an assertion, given whether what it names is there.
func (r *Condition) Judge(there bool) error {
	if there != r.Gone {
		return nil
	}
	what := fmt.Sprintf("%.80q", cmp.Or(r.Text, r.Widget, r.Role, r.Focus, r.Clipboard, r.Window))
	if there {
		return wire.Errorf(CodeMismatch, "%s is still there", what)
	}
	return wire.Errorf(CodeMismatch, "%s is not there", what)
}
