package redact

import "strings"

// FilePart returns text[from:to] with its secrets masked, where text is that of the file at path. Every
// line stays a line, and the cost follows the length of the part.
func FilePart(path, text string, from, to int) string {
	start := max(0, from-Margin)
	if i := strings.IndexByte(text[start:from], '\n'); start > 0 && i >= 0 {
		start += i + 1
	}
	const ahead = 8 << 10 // enough to see the end of a private key whose start is missing
	window := text[start:min(len(text), to+ahead)]
	var masked []span
	for _, secret := range find(window, ofFile(path)) {
		masked = append(masked, linesOf(window, secret)...)
	}
	return apply(window, masked, from-start, to-start)
}

// linesOf splits a secret into one span for each line, without indentation and line ends.
func linesOf(text string, secret span) (lines []span) {
	if !has(text[secret.start:secret.end], lineEnd) {
		return []span{secret}
	}
	text = text[:secret.end]
	for i := skip(text, secret.start, space); i < len(text); {
		end := endOfLine(text, i)
		lines = append(lines, span{i, end})
		i = skip(text, end, space)
	}
	return lines
}
