// Package evidence is the scale on which the look of a value is weighed against its place.
package evidence

// Level is how strongly the surroundings of a value say that it is a secret. The more a value looks made
// up, the less evidence it needs.
type Level int

// The levels, from weakest to strongest.
const (
	// Nowhere is a place with no sign of a secret.
	Nowhere Level = iota
	// Possible is a place where secrets occur among other values: an argument, or a setting.
	Possible
	// Likely is a line, a block or a text that is about credentials.
	Likely
	// Expected is where a password belongs, such as after a user's name.
	Expected
	// Evident leaves no doubt, so that even a plain word is a password.
	Evident
	// Never is more than any place gives. A value that needs it is no secret.
	Never
)
