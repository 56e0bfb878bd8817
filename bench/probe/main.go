// Command probe compares a build under syl-probe with the same build alone.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/syl-tools/syl/bench/internal/measure"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	rounds = 9
	// files are each a compiler and an assembler: a C build has far more execs a second than one of Go or Rust.
	files = 200
)

const makefile = `program: $(patsubst %.c,%.o,$(wildcard *.c))
	$(CC) -o $@ $^
`

const source = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int count%d(FILE *in, const char *word) {
	char line[256];
	int n = 0;
	while (fgets(line, sizeof line, in))
		n += strstr(line, word) != NULL;
	return n;
}
`

func main() { measure.Main(compare) }

func compare(b *measure.Bench) error {
	var described wire.Description
	out, err := measure.Run("syl-probe", "--describe")
	if err = errors.Join(err, json.Unmarshal([]byte(out), &described)); err != nil {
		return err
	} else if described.Problem != nil {
		return described.Problem
	}
	dir := b.Dir + "/project"
	err = errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(dir+"/Makefile", []byte(makefile), 0o644),
		os.WriteFile(dir+"/main.c", []byte("int main(void) { return 0; }\n"), 0o644), os.Unsetenv("MAKEFLAGS"))
	for i := range files {
		err = errors.Join(err, os.WriteFile(fmt.Sprintf("%s/%d.c", dir, i), fmt.Appendf(nil, source, i), 0o644))
	}
	if err != nil {
		return err
	}
	build := []string{"make", "--silent", "--always-make", "-j2", "-C", dir, "CFLAGS=-O2"}
	return b.Compare("a C build under the probe, against the build alone", 1.05, rounds, func() error {
		var seen struct{ Execs, Dropped int }
		out, err := measure.Run("syl-probe", append([]string{"run", "--"}, build...)...)
		last := out[strings.LastIndexByte(strings.TrimSpace(out), '\n')+1:]
		if err == nil && (json.Unmarshal([]byte(last), &seen) != nil || seen.Execs < 3*files || seen.Dropped > 0) {
			return fmt.Errorf("the probe missed some of the build: %s", last)
		}
		return err
	}, func() error {
		_, err := measure.Run(build[0], build[1:]...)
		return err
	})
}
