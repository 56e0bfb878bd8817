package ui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fit is how well a name answers a query. More is better.
type Fit int

// The fits.
const (
	NoFit      Fit = iota
	MisreadFit     // the same, but for a letter that OCR may have misread
	PartFit        // the query is part of a word
	WordsFit       // the query is some of the name's words
	LooseFit       // the same, but for punctuation at the ends
	ExactFit       // the same after Fold
)

// Fold is the form in which texts are compared. It removes what does not tell two labels apart: letter case, runs
// of spaces, the style of quotes and dashes, and Unicode's variant forms.
func Fold(text string) string {
	return strings.Join(strings.Fields(strings.Map(plainRune, norm.NFKC.String(text))), " ")
}

func plainRune(r rune) rune {
	switch r {
	case '‐', '–', '—', '−':
		return '-'
	case '‘', '’', '‚', 'ʼ':
		return '\''
	case '“', '”', '„':
		return '"'
	}
	return unicode.ToLower(r)
}

// Bare is a folded text without the punctuation at its ends, unless that is all there is.
func Bare(folded string) string {
	if trimmed := strings.Trim(folded, ` .,:;!?|"'_*`); trimmed != "" {
		return trimmed
	}
	return folded
}

// Matcher is a query that is ready to be compared with many names.
type Matcher struct{ folded, bare string }

// Match prepares a query.
func Match(query string) Matcher {
	folded := Fold(query)
	return Matcher{folded, Bare(folded)}
}

// FitOf says how well a name answers a query.
func FitOf(name, query string) Fit { return Match(query).Fit(name) }

// Fit says how well a name answers the query.
func (m Matcher) Fit(name string) Fit {
	name = Fold(name)
	switch {
	case name == m.folded:
		return ExactFit
	case m.bare == "":
		return NoFit
	case Bare(name) == m.bare:
		return LooseFit
	}
	fit := NoFit
	for from := 0; ; from++ {
		found := strings.Index(name[from:], m.bare)
		if found < 0 {
			return fit
		}
		from += found
		before, _ := utf8.DecodeLastRuneInString(name[:from])
		after, _ := utf8.DecodeRuneInString(name[from+len(m.bare):])
		if !continuesWord(before) && !continuesWord(after) {
			return WordsFit
		}
		if len(m.bare) > 2 { // one or two Latin letters are part of too much to mean anything
			fit = PartFit
		}
	}
}

// Keyword is the query's longest word, or "". Every name that fits has it, once normalized as NFKC and in lower
// case, so a surface can use it to leave out early what cannot fit.
func (m Matcher) Keyword() (longest string) {
	for word := range strings.FieldsFuncSeq(m.folded, func(r rune) bool { return !inWord(r) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// continuesWord is false for the scripts that put no space between words, where any letter may begin one.
func continuesWord(r rune) bool {
	return inWord(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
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
