package redact

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// Margin is how much is kept beyond each cut, so that a secret across the cut is still recognised. It
// is several times the size of the largest private keys.
const Margin = 32 << 10

// Output collects a stream of any length in constant memory, to give its redacted head and tail.
type Output struct {
	mu         sync.Mutex
	head, tail []byte
	limit      int
	total      int64
	origin     origin.Origin
}

// NewOutput returns an Output that gives about limit bytes.
func NewOutput(limit int) *Output { return &Output{limit: limit} }

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	window := o.limit + Margin
	o.total += int64(len(p))
	first := min(len(p), window-len(o.head))
	o.head = append(o.head, p[:first]...)
	if o.tail = append(o.tail, p[first:]...); len(o.tail) > 4*window {
		o.tail = o.tail[:copy(o.tail, o.tail[len(o.tail)-window:])]
	}
	return len(p), nil
}

// Len is how many bytes were written.
func (o *Output) Len() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.total
}

// Text returns all of the output if it fits in limit, which may be lower than the Output's own, and
// otherwise its two ends around a note of what was left out.
func (o *Output) Text(limit int) (text string, cut bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	limit = min(limit, o.limit)
	head, tail := string(o.head), string(o.tail)
	if o.total == int64(len(head)+len(tail)) {
		head += tail
		tail = head
	}
	if o.total <= int64(limit) {
		return o.part(head, 0, len(head)), false
	}
	const noteRoom = 80
	half := max(limit-noteRoom, 0) / 2
	head, tail = head[:min(len(head), half+Margin)], tail[max(0, len(tail)-half-Margin):]
	end, start := half, len(tail)-half
	for end > 0 && half-end < utf8.UTFMax && !utf8.RuneStart(head[end]) {
		end--
	}
	for start < len(tail) && start-(len(tail)-half) < utf8.UTFMax && !utf8.RuneStart(tail[start]) {
		start++
	}
	return fmt.Sprintf("%s\n[%d bytes left out: narrow the command, or raise max_text]\n%s",
		strings.TrimSuffix(o.part(head, 0, end), "\n"), o.total-int64(end+len(tail)-start),
		o.part(tail, start, len(tail))), true
}

func (o *Output) part(text string, from, to int) string {
	return apply(text, find(text, o.origin), from, to)
}

// SetCommand names the shell line whose standard output this is, which helps to tell what is secret in it.
func (o *Output) SetCommand(line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.origin = origin.OfCommand(line)
}

type stored struct {
	Head, Tail []byte
	Limit      int
	Total      int64
}

// MarshalJSON gives the unredacted ends, for another process to redact.
func (o *Output) MarshalJSON() ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return json.Marshal(stored{o.head, o.tail[max(0, len(o.tail)-o.limit-Margin):], o.limit, o.total})
}

// UnmarshalJSON undoes MarshalJSON.
func (o *Output) UnmarshalJSON(data []byte) error {
	var s stored
	err := json.Unmarshal(data, &s)
	o.head, o.tail, o.limit, o.total = s.Head, s.Tail, s.Limit, s.Total
	return err
}
