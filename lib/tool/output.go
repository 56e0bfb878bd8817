package tool

import "github.com/syl-tools/syl/lib/internal/redact"

// Redact masks the secrets in derived text. Errors are redacted for every tool.
func Redact(text string) string { return redact.String(text) }

// Output collects a command's output in constant memory, and redacts it before cutting it to size.
type Output struct{ collected *redact.Output }

// NewOutput returns an Output that can give up to limit bytes.
func NewOutput(limit int) Output { return Output{redact.NewOutput(limit)} }

func (o Output) Write(p []byte) (int, error) { return o.collected.Write(p) }

// From says which shell line has this as its standard output, and returns o. Redaction then knows that
// "cat main.go" prints source code, and "gh auth token" a credential.
func (o Output) From(command string) Output {
	o.collected.SetCommand(command)
	return o
}

// Streams is a command's output as a result gives it.
type Streams struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	// Truncated says that a middle was left out. The sizes are then those of the whole streams.
	Truncated   bool  `json:"truncated,omitempty"`
	StdoutBytes int64 `json:"stdout_bytes,omitempty"`
	StderrBytes int64 `json:"stderr_bytes,omitempty"`
}

// Bound shares limit bytes between two streams. One that needs less than half leaves the rest to the other.
func Bound(stdout, stderr Output, limit int) Streams {
	out, err := stdout.collected, stderr.collected
	share := func(other *redact.Output) int { return limit - int(min(other.Len(), int64(limit/2))) }
	var s Streams
	var cut bool
	s.Stdout, s.Truncated = out.Text(share(err))
	s.Stderr, cut = err.Text(share(out))
	if cut || s.Truncated {
		s.Truncated, s.StdoutBytes, s.StderrBytes = true, out.Len(), err.Len()
	}
	return s
}

// Text returns the redacted output, or its two ends if it is longer than limit.
func (o Output) Text(limit int) (text string, cut bool) { return o.collected.Text(limit) }

// MarshalJSON gives what was collected, unredacted. It is for the reply of an Internal op, so that the
// caller, who knows credentials that the keeper does not, redacts before anything is cut.
func (o Output) MarshalJSON() ([]byte, error) { return o.collected.MarshalJSON() }

// UnmarshalJSON undoes MarshalJSON.
func (o *Output) UnmarshalJSON(data []byte) error {
	o.collected = new(redact.Output)
	return o.collected.UnmarshalJSON(data)
}

// Mask is what redacted text has in place of a secret.
const Mask = redact.Mask

// RedactMargin is how much of the text on each side of a part RedactPart and RedactFile need.
const RedactMargin = redact.Margin

// RedactPart returns text[from:to] with its secrets masked, even those that lie partly outside it.
func RedactPart(text string, from, to int) string { return redact.Part(text, from, to) }

// RedactFile is RedactPart for the text of a file, whose name tells source code from settings. Every line
// stays a line, and the cost follows the length of the part.
func RedactFile(path, text string, from, to int) string { return redact.FilePart(path, text, from, to) }

// RedactedView is a file as RedactFile shows it. It puts the real values back into an edit of that.
type RedactedView = redact.View

// NewRedactedView masks the whole text of a file.
func NewRedactedView(path, text string) *RedactedView { return redact.NewView(path, text) }
