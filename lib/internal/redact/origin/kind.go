package origin

import (
	"path"
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// Kind is what is known about a text before it is read.
type Kind int

const (
	// AnyText may be settings, a log, a script or a program, as a command's output may.
	AnyText Kind = iota
	// Source is a program. Only a literal can be a secret there, and only if it looks like one.
	Source
	// Settings have no expressions: what follows a name is its value.
	Settings
	// KeyFile is named as one that holds a secret and nothing else.
	KeyFile
)

func kindOf(file string) Kind {
	file = strings.ToLower(file)
	base := path.Base(file)
	switch extension := strings.TrimPrefix(path.Ext(base), "."); {
	case chars.Among(extension, "go py pyi pyw pyx js jsx mjs cjs ts tsx mts cts vue svelte astro java kt kts scala groovy gradle clj "+
		"c h cc cpp cxx hpp hh m mm cs fs vb rs swift rb rake php pl pm perl lua vim el tcl ps r jl dart ex exs erl hs ml zig nim sol s asm y proto graphql css scss"):
		return Source
	case chars.Among(extension, "env ini cfg conf cnf properties yaml yml toml tfvars npmrc pgpass htpasswd pypirc netrc s3cfg boto gitconfig nmconnection"),
		strings.HasPrefix(base, ".env"), base == "credentials":
		return Settings
	case chars.Among(extension, "key token secret pass password pw"):
		return KeyFile
	case extension == "" || extension == "txt" || base == "."+extension:
		if names.Classify(base) > names.Hinted || path.Base(path.Dir(file)) == "secrets" {
			return KeyFile
		}
	}
	return AnyText
}
