// Package prompt asks the person at the controlling terminal.
package prompt

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
)

// turn keeps two questions from sharing the terminal.
var turn = make(chan struct{}, 1)

// Confirm shows a question and reports whether the answer was yes. It returns an error if there is
// no terminal to ask on.
func Confirm(ctx context.Context, question string) (bool, error) {
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	defer tty.Close()
	defer context.AfterFunc(ctx, func() { _ = tty.Close() })()
	if err := claim(tty); err != nil {
		return false, err
	}
	if _, err := fmt.Fprintf(tty, "%s\nAllow? [y/N] ", question); err != nil {
		return false, err
	}
	line, err := bufio.NewReader(tty).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return err == nil && (answer == "y" || answer == "yes"), nil
}
