package ui

import (
	"iter"
	"slices"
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
	PartFit        // the query is the start of a word, or part of a name such as db-prod-2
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
type Matcher struct{ folded, bare, keyword string }

// Match prepares a query.
func Match(query string) Matcher {
	folded := Fold(query)
	return Matcher{folded, Bare(folded), longestWord(folded)}
}

// FitOf says how well a name answers a query.
func FitOf(name, query string) Fit { return Match(query).Fit(name) }

// Fit says how well a name answers the query.
func (m Matcher) Fit(name string) Fit {
	if !mayHold(name, m.keyword) {
		return NoFit
	}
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
	for before, after := range wordStarts(name, m.bare) {
		switch {
		case !runsOn(before, m.bare, after):
			return WordsFit
		case len(m.bare) > 2: // one or two Latin letters start too much to mean anything
			fit = PartFit
		}
	}
	return fit
}

// Occurrences is how often a text shows in another, both folded. As for a name, "connected" is not in "disconnected"
// or "not connected". It may end inside a word, but not inside a number.
func Occurrences(text, wanted string) (n int) {
	last, _ := utf8.DecodeLastRuneInString(wanted)
	for _, after := range wordStarts(text, wanted) {
		if next, _ := utf8.DecodeRuneInString(after); !unicode.IsDigit(last) || !unicode.IsDigit(next) {
			n++
		}
	}
	return n
}

// wordStarts yields what is before and after each place where a text has wanted, unless wanted begins there in the
// middle of a word, or is one word and is negated. Either may turn its sense around.
func wordStarts(text, wanted string) iter.Seq2[string, string] {
	first, _ := utf8.DecodeRuneInString(wanted)
	oneWord := !strings.Contains(wanted, " ")
	return func(yield func(before, after string) bool) {
		for from := 0; wanted != ""; from++ {
			found := strings.Index(text[from:], wanted)
			if found < 0 {
				return
			}
			from += found
			before := text[:from]
			previous, _ := utf8.DecodeLastRuneInString(before)
			if sameWord(previous, first) || (oneWord && Negates(before)) {
				continue
			}
			if !yield(before, text[from+len(wanted):]) {
				return
			}
		}
	}
}

// Negates reports whether a folded text ends in a word that negates the next.
func Negates(before string) bool {
	before, spaced := strings.CutSuffix(before, " ")
	last := before[strings.LastIndexByte(before, ' ')+1:]
	return spaced && (strings.HasSuffix(last, "n't") || slices.Contains([]string{"not", "cannot", "never", "without", "nicht"}, last))
}

// runsOn reports whether a match is only part of a word, a number, or a name that signs join. Dashes and underscores always
// join. A dot, comma, colon or slash joins digits, and also words if the match has that sign itself, as in report.pdf.bak.
func runsOn(before, match, after string) bool {
	joins := func(edge, beyond rune, signs string) bool {
		switch {
		case !continuesWord(beyond):
			return false
		case strings.Trim(signs, "-_") == "":
			return true
		}
		return len(signs) == 1 && (strings.Contains(match, signs) || unicode.IsDigit(edge) && unicode.IsDigit(beyond))
	}
	const signs = "-_.,:/"
	head, tail := strings.TrimRight(before, signs), strings.TrimLeft(after, signs)
	first, _ := utf8.DecodeRuneInString(match)
	last, _ := utf8.DecodeLastRuneInString(match)
	previous, _ := utf8.DecodeLastRuneInString(head)
	next, _ := utf8.DecodeRuneInString(tail)
	return joins(first, previous, before[len(head):]) || joins(last, next, after[:len(after)-len(tail)])
}

// sameWord reports whether two neighbouring characters are of one word or one number.
func sameWord(a, b rune) bool {
	return continuesWord(a) && continuesWord(b) && unicode.IsDigit(a) == unicode.IsDigit(b)
}

// Keyword is the query's longest word, or "". Every name that fits has it, once normalized as NFKC and in lower
// case, so a surface can use it to leave out early what cannot fit.
func (m Matcher) Keyword() string { return m.keyword }

func longestWord(text string) (longest string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) }) {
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
