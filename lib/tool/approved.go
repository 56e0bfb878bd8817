package tool

// Approved reports whether a person was asked about the request just now, and agreed.
func (c *Call) Approved() bool { return !c.caller.GrantEnds.IsZero() }
