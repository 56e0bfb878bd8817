// Package pageworld holds the scripts that run among a page's own, for the length of one action. A page can see
// and deceive them, so they are given nothing that is kept from it, and decide nothing about what it may reach.
package pageworld

import (
	"embed"
	"strings"
)

//go:embed *.js
var files embed.FS

// Module is a script that imports nothing, and ends in the one function that it exports.
type Module string

// The modules.
const (
	Drop    Module = "drop.js"
	Pickers Module = "pickers.js"
	Save    Module = "save.js"
)

// Declaration is the source of a function that passes its arguments to the module's own.
func (m Module) Declaration() string {
	source, err := files.ReadFile(string(m))
	if err != nil {
		panic(err)
	}
	return "function(){'use strict';\n" + strings.Replace(string(source), "\nexport default ", "\nreturn (", 1) + ")(...arguments);}"
}
