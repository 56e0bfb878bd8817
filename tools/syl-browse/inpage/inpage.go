// Package inpage holds the script that syl-browse runs in each document, in an isolated world that the
// page's own scripts cannot reach.
package inpage

import (
	"embed"
	"strings"
	"sync"
)

//go:embed *.js
var files embed.FS

// modules are in the order of their imports.
var modules = []string{"dom", "roles", "names", "refs", "restless", "changes", "places", "walk", "aim", "guard", "fields", "pressed", "markdown", "agent"}

// Binding is the function through which the script speaks to the driver.
const Binding = "sylTell"

// Source is one expression, whose value is the object of agent.js. An isolated world cannot load
// modules, so they are joined in one scope: their top-level names must differ.
var Source = sync.OnceValue(func() string {
	var source strings.Builder
	source.WriteString("(() => {'use strict';\n")
	for _, name := range modules {
		text, err := files.ReadFile(name + ".js")
		if err != nil {
			panic(err)
		}
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, "import ") {
				source.WriteString(strings.TrimPrefix(line, "export "))
			}
		}
	}
	return source.String() + "return agent;})()"
})
