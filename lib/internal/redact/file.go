package redact

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// FilePart returns text[from:to] with its secrets masked, where text is that of the file at path. Every
// line stays a line, and the cost follows the length of the part.
func FilePart(path, text string, from, to int) string {
	start := max(0, from-Margin)
	if i := strings.IndexByte(text[start:from], '\n'); start > 0 && i >= 0 {
		start += i + 1
	}
	const ahead = 8 << 10 // enough to see the end of a private key whose start is missing
	window := text[start:min(len(text), to+ahead)]
	var masked []chars.Span
	for _, secret := range find(window, origin.OfFile(path)) {
		masked = append(masked, linesOf(window, secret)...)
	}
	return apply(window, masked, from-start, to-start)
}

// linesOf splits a secret into one span for each line, without indentation and line ends.
func linesOf(text string, secret chars.Span) (lines []chars.Span) {
	if !chars.Has(text[secret.Start:secret.End], chars.LineEnd) {
		return []chars.Span{secret}
	}
	text = text[:secret.End]
	for i := chars.Skip(text, secret.Start, chars.Space); i < len(text); {
		end := chars.EndOfLine(text, i)
		lines = append(lines, chars.Span{Start: i, End: end})
		i = chars.Skip(text, end, chars.Space)
	}
	return lines
}
