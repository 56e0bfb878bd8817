// Package mask hides known values in text that may have encoded them.
package mask

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// MinLength is the fewest bytes of a value that is masked. Shorter ones occur by chance.
const MinLength = 4

// Mask hides values in any letter case, as they are, in hex or in base64, and with any of their characters
// escaped as URLs, JSON, JavaScript or HTML do. The zero Mask hides nothing.
type Mask struct {
	forms  []form
	starts [256]bool
}

// form is one way to write a value, each of whose characters has several spellings.
type form string

// Add adds a value.
func (m *Mask) Add(value string) {
	written := []string{value, strings.Join(strings.Fields(value), " "), hex.EncodeToString([]byte(value))}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		written = append(written, encoding.EncodeToString([]byte(value)))
		// Inside a longer text a value starts at one of three offsets, and shares its outer characters.
		for offset := range 3 {
			encoded := encoding.EncodeToString([]byte(strings.Repeat("\x00", offset) + value))
			written = append(written, encoded[min(len(encoded), (offset*8+5)/6):(offset+len(value))*8/6])
		}
	}
	slices.Sort(written)
	for _, text := range slices.Compact(written) {
		if len(value) < MinLength || len(text) < MinLength {
			continue
		}
		first, _ := utf8.DecodeRuneInString(text)
		for _, first := range spellings(first) {
			m.starts[first[0]], m.starts[strings.ToUpper(first)[0]], m.starts[strings.ToLower(first)[0]] = true, true, true
		}
		m.forms = append(m.forms, form(text))
	}
}

var named = map[rune][]string{
	' ': {"+", "&nbsp;", "\u00a0"}, '&': {"&amp;"}, '<': {"&lt;"}, '>': {"&gt;"}, '"': {"&quot;", `\\\"`}, '\'': {"&apos;", "&#039;"},
	'\n': {`\n`}, '\r': {`\r`}, '\t': {`\t`},
}

var ofASCII = sync.OnceValue(func() [][]string {
	all := make([][]string, utf8.RuneSelf)
	for r := range all {
		all[r] = spell(rune(r))
	}
	return all
})

func spellings(r rune) []string {
	if r < utf8.RuneSelf {
		return ofASCII()[r]
	}
	return spell(r)
}

func spell(r rune) []string {
	var percent, units string
	for _, b := range []byte(string(r)) {
		percent += fmt.Sprintf("%%%02x", b)
	}
	for _, unit := range utf16.Encode([]rune{r}) {
		units += fmt.Sprintf(`\u%04x`, unit)
	}
	return append([]string{
		string(r), `\` + string(r), percent, strings.ReplaceAll(percent, "%", "%25"), units,
		fmt.Sprintf(`\x%02x`, r), fmt.Sprintf("&#%d;", r), fmt.Sprintf("&#x%x;", r),
	}, named[r]...)
}

// Apply returns text with each value replaced by with.
func (m *Mask) Apply(text, with string) string {
	var out strings.Builder
	kept := 0
	for at := 0; at < len(text) && len(m.forms) > 0; at++ {
		if !m.starts[text[at]] {
			continue
		}
		end := 0
		for _, f := range m.forms {
			if f.mayStart(text[at:]) {
				end = max(end, f.end(text, at))
			}
		}
		if end > 0 && at >= kept {
			out.WriteString(text[kept:at] + with)
		}
		kept = max(kept, end) // one that overlaps the last goes with it
	}
	if kept == 0 {
		return text
	}
	return out.String() + text[kept:]
}

// mayStart is false for nearly all text, and much cheaper than end.
func (f form) mayStart(text string) bool {
	for i := range min(len(text), MinLength) {
		if c := text[i]; c >= utf8.RuneSelf || strings.IndexByte(`\%&+`, c) >= 0 {
			return true
		} else if c|0x20 != f[i]|0x20 {
			return false
		}
	}
	return true
}

// end returns where the form ends if it starts at an offset of text, or else 0.
func (f form) end(text string, start int) int {
	var a, b [4]int
	reached, next := append(a[:0], start), b[:0]
	for _, r := range f {
		character := spellings(r)
		for _, at := range reached {
			for _, spelling := range character {
				if end := at + len(spelling); end <= len(text) && strings.EqualFold(text[at:end], spelling) && !slices.Contains(next, end) {
					next = append(next, end)
				}
			}
		}
		if len(next) == 0 {
			return 0
		}
		reached, next = next, reached[:0]
	}
	return slices.Max(reached)
}
