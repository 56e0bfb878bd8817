package verify

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
)

var refMark = regexp.MustCompile(`\[[a-z]\d+\]`)

// Supports reports whether a result's text has a quote. A quote does not count if it comes from an error that
// only echoes the request: a wait for "Saved" that ran out is no proof of "Saved".
func Supports(state wire.State, args json.RawMessage, text, quote string) bool {
	asked := string(args)
	jsonargs.RewriteStrings(args, func(word string) string { asked += "\n" + word; return word })
	if state != wire.Confirmed && shows(asked, quote) {
		text = client.DataOf(text)
	}
	return shows(text, quote)
}

// Normal makes text comparable across wrapping and across sessions, whose refs differ.
func Normal(text string) string {
	return strings.Join(strings.Fields(refMark.ReplaceAllString(text, " ")), " ")
}

// shows matches only whole words and numbers: "10 passed" does not show "0 passed".
func shows(text, quote string) bool {
	return Normal(strings.ToValidUTF8(quote, "")) != "" && wholeWords(quote).MatchString(Normal(text))
}

// wholeWords matches a quote in normal text, whose lines may have been kept.
func wholeWords(quote string) *regexp.Regexp {
	quote = Normal(strings.ToValidUTF8(quote, ""))
	pattern := strings.ReplaceAll(regexp.QuoteMeta(quote), " ", `\s`)
	if wordStart.MatchString(quote) {
		pattern = `\b` + pattern
	}
	if wordEnd.MatchString(quote) {
		pattern += `\b`
	}
	return regexp.MustCompile(pattern)
}

var wordStart, wordEnd = regexp.MustCompile(`^\w`), regexp.MustCompile(`\w$`)
