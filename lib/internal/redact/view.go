package redact

import (
	"errors"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// View is a whole file as its reader was shown it. It turns an edit of that into an edit of the file.
type View struct {
	// Text is the file's text with its secrets masked.
	Text string

	real   string
	origin origin.Origin
	masks  []mask
}

// mask is one Mask in a View, which may be there because the file itself has that word.
type mask struct {
	shown int
	real  chars.Span
	// secret is the offset of the secret that the mask hides a line of, and lines is how many that has.
	secret, lines int
	label         maskLabel
}

// NewView masks the text of the file at path as FilePart does.
func NewView(path, text string) *View {
	v := &View{real: text, origin: origin.OfFile(path)}
	secrets := find(text, v.origin)
	for _, i := range masksIn(text) {
		if next := firstEnding(secrets, i+1); next == len(secrets) || secrets[next].Start >= i+len(Mask) {
			v.masks = append(v.masks, mask{real: chars.Span{Start: i, End: i + len(Mask)}, secret: i, lines: 1})
		}
	}
	for _, secret := range secrets {
		lines := linesOf(text, secret)
		for _, line := range lines {
			v.masks = append(v.masks, mask{real: line, secret: secret.Start, lines: len(lines)})
		}
	}
	slices.SortFunc(v.masks, func(a, b mask) int { return a.real.Start - b.real.Start })
	var shown strings.Builder
	last := 0
	for i, m := range v.masks {
		shown.WriteString(text[last:m.real.Start])
		v.masks[i].shown = shown.Len()
		shown.WriteString(Mask)
		last = m.real.End
	}
	shown.WriteString(text[last:])
	v.Text = shown.String()
	return v
}

// The reasons for which Replace fails.
var (
	ErrUnknownMask = errors.New("the text has a " + Mask + " that matches no single secret of this file")
	ErrSplitSecret = errors.New("the edit would keep only a part of a masked secret")
	ErrUncovered   = errors.New("the edit would leave a masked secret where it shows")
)

// Replace returns the file's real text after Text[from:to] is replaced. Each mask in the replacement
// becomes the secret that it stands for.
func (v *View) Replace(from, to int, replacement string) (string, error) {
	start, end := from, to
	var replaced, sameLine []mask
	for _, m := range v.masks {
		growth := m.real.End - m.real.Start - len(Mask)
		if m.shown >= to && !strings.Contains(v.Text[to:m.shown], "\n") {
			sameLine = append(sameLine, m)
		}
		switch last := m.shown + len(Mask); {
		case last <= from:
			start, end = start+growth, end+growth
		case m.shown >= to:
		case m.shown < from || last > to:
			return "", ErrSplitSecret
		default:
			m.shown -= from
			replaced, end = append(replaced, m), end+growth
		}
	}
	var out strings.Builder
	var restored []chars.Span
	out.WriteString(v.real[:start])
	origins, err := v.origins(v.Text[from:to], replacement, replaced)
	if err != nil {
		return "", err
	}
	for i, piece := range strings.Split(replacement, Mask) {
		if out.WriteString(piece); i < len(origins) {
			value := v.value(origins[i])
			if out.WriteString(value); value != Mask {
				restored = append(restored, chars.Span{Start: out.Len() - len(value), End: out.Len()})
			}
		}
	}
	// The edit may have changed the name that marks a later value on its line as a secret.
	for _, m := range sameLine {
		moved := out.Len() - end
		restored = append(restored, chars.Span{Start: m.real.Start + moved, End: m.real.End + moved})
	}
	out.WriteString(v.real[end:])
	secrets := find(out.String(), v.origin)
	if slices.ContainsFunc(restored, func(value chars.Span) bool { return !covered(secrets, value) }) {
		return "", ErrUncovered
	}
	return out.String(), nil
}

func (v *View) value(m mask) string { return v.real[m.real.Start:m.real.End] }

// origins finds, for each mask in edited, the one of old that it stands for. That is known if only one
// secret has its label, or if the two texts agree from their start up to the mask, or from the mask to their
// end, and no other secret with that label fits better on the side where they differ.
func (v *View) origins(old, edited string, masks []mask) ([]mask, error) {
	const context = 200
	head, tail := commonPrefix(old, edited), commonSuffix(old, edited)
	byOffset, byLabel := map[int]mask{}, map[maskLabel][]mask{}
	for i, label := range labels(old) {
		masks[i].label = label
		byOffset[masks[i].shown] = masks[i]
		byLabel[label] = append(byLabel[label], masks[i])
	}
	var origins []mask
	offsets := masksIn(edited)
	for i, label := range labels(edited) {
		at, rivals := offsets[i], byLabel[label]
		var candidates []mask
		first, inHead := byOffset[at]
		if inHead = inHead && at+len(Mask) <= head; inHead {
			candidates = append(candidates, first)
		}
		last, inTail := byOffset[at+len(old)-len(edited)]
		// Any last mask lines up with the last one, so there the label must not say otherwise.
		if inTail = inTail && at >= len(edited)-tail && (rivals == nil || last.label == label); inTail {
			candidates = append(candidates, last)
		}
		agreedAfter, agreedBefore := head-at, at-(len(edited)-tail)
		switch {
		case inHead && inTail:
		case inHead && agreedAfter < context:
			candidates = append(candidates, filter(rivals, func(m mask) bool { return commonPrefix(old[m.shown:], edited[at:]) > agreedAfter })...)
		case inTail && agreedBefore < context:
			candidates = append(candidates, filter(rivals, func(m mask) bool { return commonSuffix(old[:m.shown], edited[:at]) >= agreedBefore })...)
		case candidates == nil:
			candidates = rivals
		}
		if candidates == nil || slices.ContainsFunc(candidates, func(m mask) bool { return v.value(m) != v.value(candidates[0]) }) {
			return nil, ErrUnknownMask
		}
		origins = append(origins, candidates[0])
	}
	return origins, wholeSecrets(masks, origins)
}

func filter(masks []mask, keep func(mask) bool) []mask {
	return slices.DeleteFunc(slices.Clone(masks), func(m mask) bool { return !keep(m) })
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// wholeSecrets fails if an edit drops or repeats some lines of a secret and not the others.
func wholeSecrets(replaced, kept []mask) error {
	inOld, inNew := map[int]int{}, map[int]int{}
	for _, m := range replaced {
		inOld[m.secret]++
	}
	for _, m := range kept {
		inNew[m.secret]++
	}
	for _, m := range replaced {
		if (m.lines-inOld[m.secret]+inNew[m.secret])%m.lines != 0 {
			return ErrSplitSecret
		}
	}
	return nil
}

// maskLabel tells masks apart: the text before one on its line, or for a mask that starts its line, the
// last such text and how many masks have come since.
type maskLabel struct {
	text  string
	since int
}

func labels(text string) []maskLabel {
	var all []maskLabel
	var label maskLabel
	pieces := strings.Split(text, Mask)
	for _, piece := range pieces[:len(pieces)-1] {
		if piece = strings.TrimSpace(piece); piece == "" {
			label.since++
		} else {
			label = maskLabel{text: strings.TrimSpace(piece[strings.LastIndexByte(piece, '\n')+1:])}
		}
		all = append(all, label)
	}
	return all
}

func masksIn(text string) (offsets []int) {
	for from := 0; ; from += len(Mask) {
		i := strings.Index(text[from:], Mask)
		if i < 0 {
			return offsets
		}
		from += i
		offsets = append(offsets, from)
	}
}

// covered reports whether a part lies within one of the merged spans.
func covered(spans []chars.Span, part chars.Span) bool {
	i := firstEnding(spans, part.End)
	return i < len(spans) && spans[i].Start <= part.Start
}

// firstEnding returns the index of the first of the merged spans that ends at the offset or after it.
func firstEnding(spans []chars.Span, offset int) int {
	i, _ := slices.BinarySearchFunc(spans, offset, func(s chars.Span, offset int) int { return s.End - offset })
	return i
}
