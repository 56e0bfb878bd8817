// Command reference prints docs/reference.md from what the tools in a folder describe.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
)

const intro = `# Tool reference

Generated from ` + "`--describe` by `make docs`" + `. On the command line, ops and fields are written with
hyphens, fields in capitals are positional, and ` + "`argv` follows `--`" + `. The fields that ops share are
in [the protocol](protocol.md#requests).
`

var shared = []string{"session", "surface", "obs", "expect_change", "keep", "out", "inline", "timeout", "max_text"}

func main() {
	binaries, _ := filepath.Glob(filepath.Join(os.Args[1], "syl-*"))
	fmt.Print(intro)
	for _, binary := range binaries {
		var d wire.Description
		out, err := exec.Command(binary, "--describe").Output()
		if err == nil {
			err = json.Unmarshal(out, &d)
		}
		if err != nil {
			log.Fatalf("%s: %v", binary, err)
		}
		if len(d.Ops) > 0 {
			fmt.Printf("\n## syl-%s\n\n%s.\n", d.Tool, strings.ToUpper(d.Summary[:1])+d.Summary[1:])
		}
		for _, op := range d.Ops {
			printOp(d, op)
		}
	}
}

func printOp(d wire.Description, op wire.OpDescription) {
	about := string(op.Kind)
	if name := d.ModelName(op); name != "" {
		about += "; `" + name + "` for models"
	}
	if op.Core {
		about += "; core"
	}
	fmt.Printf("\n### %s %s\n\n%s (%s)\n", d.Tool, op.Name, op.Summary, about)
	head := "\n| field | type | |\n|---|---|---|\n"
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(op.Schema.Properties)), func(name string) bool {
		return slices.Contains(shared, name) || slices.Contains(op.Args, name)
	})
	for i, name := range slices.Concat(op.Args, names) {
		property := op.Schema.Properties[name]
		notes := []string{property.Description}
		if slices.Contains(op.Schema.Required, name) {
			notes = append(notes, "Required")
		}
		if property.Default != nil {
			notes = append(notes, "Default `"+strings.Trim(string(property.Default), `"`)+"`")
		}
		if slices.Contains(op.OperatorFields, name) {
			notes = append(notes, "Not for models")
		}
		if i < len(op.Args) {
			name = strings.ToUpper(name)
		}
		fmt.Printf("%s| `%s` | %s | %s |\n", head, name, typeOf(property), strings.ReplaceAll(strings.Join(notes, ". "), "|", `\|`))
		head = ""
	}
}

func typeOf(s *wire.Schema) string {
	switch {
	case s.Enum != nil:
		return strings.Join(s.Enum, ", ")
	case s.Items != nil:
		return "list of " + typeOf(s.Items)
	case len(s.Properties) > 0:
		var members []string
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if members = append(members, name); s.Properties[name].Type == "object" {
				members[len(members)-1] += " " + typeOf(s.Properties[name])
			}
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	return s.Type
}
