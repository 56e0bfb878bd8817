package ui

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// guessed reports whether a line's name is a guess, and so no text that shows.
func guessed(l Element) bool { return l.States != "" && l.Has("guessed") }

func joined(lines []Element) string {
	var text strings.Builder
	for _, l := range lines {
		if l.Name != "" && !guessed(l) {
			text.WriteString(l.Name)
			text.WriteByte(' ')
		}
	}
	return strings.TrimSpace(text.String())
}

// mayHold is false only if a text, once folded, cannot hold a folded word. It folds nothing.
func mayHold(text, word string) bool {
	if word == "" {
		return true
	}
	const lowerCase = 0x20
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return true
		}
		if text[i]|lowerCase == word[0] && len(text)-i >= len(word) && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// Count is how often a text shows in the element's name and value.
func (e Element) Count(text string) int {
	wanted := Fold(text)
	return Occurrences(Fold(e.Name), wanted) + Occurrences(Fold(e.Value), wanted)
}

// Count is how often a text shows in a document, where it may run across links and other elements. What was
// typed in fields does not count.
func Count(lines []Element, text string) int {
	return Occurrences(closeUp.Replace(Fold(joined(lines))), closeUp.Replace(Fold(text)))
}

// closeUp takes out the space that joining lines puts between a link and the punctuation around it.
var closeUp = strings.NewReplacer(" .", ".", " ,", ",", " ;", ";", " :", ":", " !", "!", " ?", "?", " )", ")", "( ", "(")

// NewlyShows reports whether text shows more often than before, or in a line that was not there and is no tick.
func NewlyShows(before, after []Element, text string, ticks Ticks) bool {
	now := Count(after, text)
	if now == 0 || now > Count(before, text) {
		return now > 0
	}
	old, wanted := map[string]bool{}, Fold(text)
	for _, l := range before {
		old[l.Name] = true
	}
	return slices.ContainsFunc(after, func(l Element) bool {
		return !old[l.Name] && !guessed(l) && Occurrences(Fold(l.Name), wanted) > 0 && !ticks.has(l) && !restless(l)
	})
}

// NewlyAsks reports whether a modal dialog has opened that waits for an answer: it has an enabled control, and
// no sign of work under way.
func NewlyAsks(before, after []Element) bool {
	isModal := func(l Element) bool { return l.Has("modal") }
	for i, top := range after {
		if !isModal(top) || slices.ContainsFunc(before, func(l Element) bool { return isModal(l) && l.Node == top.Node }) {
			continue
		}
		inside := Under(after[i:], top.Node)
		working := slices.ContainsFunc(inside, func(l Element) bool { return l.HasRole("progressbar") || l.Has("busy") })
		if !working && slices.ContainsFunc(inside, func(l Element) bool { return l.Is(Control) && !l.Has("disabled") }) {
			return true
		}
	}
	return false
}
