package tunnel

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Listening reports whether a server of this machine has a port, without connecting to it.
func Listening(port string) bool {
	const stateListen = "0A"
	number, _ := strconv.Atoi(port)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		f, err := os.Open(table)
		if err != nil {
			continue
		}
		defer f.Close()
		lines := bufio.NewScanner(f)
		for lines.Scan(); lines.Scan(); { // after the heading, the listeners come first
			fields := strings.Fields(lines.Text())
			if len(fields) < 4 || fields[3] != stateListen {
				break
			}
			if strings.HasSuffix(fields[1], fmt.Sprintf(":%04X", number)) {
				return true
			}
		}
	}
	return false
}
