package tool

// FromAgent reports whether syl-agent sent the request. No client stands between it and the model.
func (c *Call) FromAgent() bool { return c.caller.Kind == callerAgent }
