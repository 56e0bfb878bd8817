package tool

import "github.com/syl-tools/syl/lib/internal/ops"

// Deed is what some input would do, such as pressing the button that pays. A run does a one-shot deed once,
// and again only if a person approves. [ops.Deed] documents its members.
type Deed = ops.Deed

// TracksDeeds reports whether [Call.Once] applies to the request: it does to a model's, and to any with
// one_shot. Otherwise a driver need not work out what its input would press.
func (c *Call) TracksDeeds() bool { return c.call.Deeds.Tracked() }

// Once is called before input that would do a deed. Send nothing if it returns an error: the deed is then a
// repeat, and unless the call has dispatched, a person is asked and the request runs again.
// Otherwise a one-shot deed is on disk when Once returns, so that it counts across sessions and crashes. It
// is taken back if the call ends without a dispatch.
func (c *Call) Once(d Deed) error { return c.call.Deeds.Begin(d) }

// Foresee is Once for a deed that comes later in the action. It records nothing, but lets a person be asked
// before the first input.
func (c *Call) Foresee(d Deed) error { return c.call.Deeds.Check(d) }

// NotDone takes back the call's deeds so far. Call it only on proof that none was done, although input was sent.
func (c *Call) NotDone() { c.call.Deeds.Undo() }

// AwaitsApproval reports whether the call was refused as a repeat. Its result is then not shown, so it must
// not pass for something that the caller has seen.
func (c *Call) AwaitsApproval() bool { return c.call.Deeds.Repeat != "" }
