package backend

import (
	"context"

	"github.com/syl-tools/syl/lib/wire"
)

// Lack is the Screen or the Clipboard of a desktop that has none. It refuses everything, and says why.
type Lack struct{ Problem, Remedy string }

// Without notes a lack among the backend's problems.
func (b *Backend) Without(problem, remedy string) Lack {
	b.Problems = append(b.Problems, problem+": "+remedy)
	return Lack{problem, remedy}
}

// Err is the refusal.
func (l Lack) Err() error {
	return wire.Errorf(wire.CodeUnavailable, "%s", l.Problem).WithHint("%s", l.Remedy)
}

// Grab refuses.
func (l Lack) Grab(context.Context) ([]Output, <-chan struct{}, error) { return nil, nil, l.Err() }

// Types refuses.
func (l Lack) Types(context.Context) ([]string, error) { return nil, l.Err() }

// Read refuses.
func (l Lack) Read(context.Context, string) ([]byte, error) { return nil, l.Err() }

// Write refuses.
func (l Lack) Write(context.Context, map[string][]byte) (<-chan struct{}, error) { return nil, l.Err() }
