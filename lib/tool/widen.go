package tool

// WidenText replaces the default bound on text, for a request that asks for the whole of something. It
// is for an Assess method, and does nothing if the request gave max_text.
func (c *Call) WidenText(limit int) {
	if c.request.MaxText == 0 {
		c.caller.MaxText = limit
	}
}
