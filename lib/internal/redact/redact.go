// Package redact masks secrets in text: command output, errors and files.
//
// A name such as "token" only says where to look. Whether something is masked depends on the value that
// is there, and on the kind of text: the same word is a password in an INI file and a variable in Python.
// A value without a name is judged by how made up it looks and by where it stands.
// Time is linear in the text, and nothing is prepared at start-up.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/looks"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
	"github.com/syl-tools/syl/lib/internal/redact/scan"
)

// Mask replaces a secret.
const Mask = looks.Mask

// String masks the secrets in text of unknown origin.
func String(s string) string { return Part(s, 0, len(s)) }

// Part masks the secrets in s[from:to], even those that lie partly outside it.
func Part(s string, from, to int) string { return apply(s, find(s, origin.Origin{}), from, to) }

// Known masks only the credentials of this process's environment and env file. It is for text, such
// as a screen, that must otherwise stay exact.
func Known(s string) string { return apply(s, merge(literals(s, origin.AnyText)), 0, len(s)) }

// ForApproval is String for a command that a person must judge. It masks nothing that holds shell
// syntax or several words, since a command could hide there by posing as a password.
func ForApproval(s string) string {
	spans := slices.DeleteFunc(scan.Secrets(s, origin.Origin{}), func(secret chars.Span) bool {
		return strings.ContainsAny(s[secret.Start:secret.End], "$`;|&<>()\n\t ")
	})
	return apply(s, merge(append(spans, literals(s, origin.AnyText)...)), 0, len(s))
}

// find returns the secrets in s, in order and apart from each other.
func find(s string, o origin.Origin) []chars.Span {
	return merge(append(scan.Secrets(s, o), literals(s, o.Kind)...))
}

// literals finds the credentials that this process was given.
func literals(s string, k origin.Kind) []chars.Span {
	var spans []chars.Span
	for _, secret := range slices.Concat(known(), learnt()) {
		if k == origin.Source && chars.Only(secret, chars.Lower) { // a password such as "postgres" is also a word of the program
			continue
		}
		for at := 0; ; {
			i := strings.Index(s[at:], secret)
			if i < 0 {
				break
			}
			at += i + len(secret)
			spans = append(spans, chars.Span{Start: at - len(secret), End: at})
		}
	}
	return spans
}

// merge sorts spans, and joins those that touch.
func merge(spans []chars.Span) []chars.Span {
	slices.SortFunc(spans, func(a, b chars.Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, next.End)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// apply returns s[from:to] with every span masked, even one that lies partly outside. The spans are merged.
func apply(s string, spans []chars.Span, from, to int) string {
	if len(spans) == 0 {
		return s[from:to]
	}
	var out strings.Builder
	at := from
	for _, secret := range spans {
		if secret.End > at && secret.Start < to {
			out.WriteString(s[at:max(at, secret.Start)])
			out.WriteString(Mask)
			at = min(secret.End, to)
		}
	}
	out.WriteString(s[at:to])
	return out.String()
}
