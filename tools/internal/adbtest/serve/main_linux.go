// Command serve runs an adb server with one test phone until its input ends, for benchmarks and for trying
// things by hand. It prints the value of ADB_SERVER_SOCKET that reaches it.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/syl-tools/syl/tools/internal/adbtest"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	server, err := adbtest.Start()
	if err != nil {
		return err
	}
	defer server.Stop()
	if _, err := server.NewEmulator("device", nil); err != nil {
		return err
	}
	fmt.Println(server.Socket)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
