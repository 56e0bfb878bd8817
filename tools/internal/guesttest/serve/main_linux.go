// Command serve runs a test guest until its input ends, for benchmarks and for trying things by hand. It
// prints where the guest is as one line of JSON.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"os"

	"github.com/syl-tools/syl/tools/internal/guesttest"
)

func main() {
	start := guesttest.Start
	flag.BoolFunc("libvirt", "run it under a private libvirt", func(string) error {
		start = guesttest.StartLibvirt
		return nil
	})
	flag.Parse()
	guest, err := start(flag.Args()...)
	if err != nil {
		log.Fatal(err)
	}
	defer guest.Stop()
	if json.NewEncoder(os.Stdout).Encode(guest) == nil {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}
