// Command android compares syl-adb with the adb command, on one private server and one test phone.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const rounds = 500

func main() { measure.Main(compare) }

func compare(b *measure.Bench) error {
	if _, err := measure.Run("go", "build", "-trimpath", "-o", b.Dir+"/phone", "./tools/internal/adbtest/serve"); err != nil {
		return err
	}
	phone, err := measure.Start(b.Dir + "/phone")
	if err != nil {
		return err
	}
	defer phone.Close()
	socket, err := phone.Out.ReadString('\n')
	err = errors.Join(err, os.Setenv("ADB_SERVER_SOCKET", strings.TrimSpace(socket)), os.Unsetenv("ANDROID_SERIAL"),
		os.Setenv("HOME", b.Dir), os.Setenv("SYL_ALLOW_GUEST_EXEC", "1"))
	if err != nil {
		return err
	}
	syl, err := measure.Start("syl-adb")
	if err != nil {
		return err
	}
	defer syl.Close()
	if _, err := syl.Do(`{"op":"connect"}`); err != nil {
		return err
	}

	n := 0
	check := func(out string, err error) error {
		if err == nil && out != fmt.Sprintln(n) {
			return fmt.Errorf("echo %d printed %q", n, out)
		}
		return err
	}
	// syl starts the next command's shell once it has answered. The pause keeps that out of the peer's time.
	pause := func() error {
		time.Sleep(10 * time.Millisecond)
		return nil
	}
	times, err := measure.Alternate(rounds, func() error {
		n++
		var ran struct{ Stdout string }
		result, err := syl.Do(fmt.Sprintf(`{"op":"shell","command":"echo %d"}`, n))
		if err == nil {
			err = result.Decode(&ran)
		}
		return check(ran.Stdout, err)
	}, pause, func() error { return check(measure.Run("adb", "shell", fmt.Sprint("echo ", n))) }, pause)
	if err == nil {
		b.Ratio("streamed shell command, against adb shell", 0.3, times[0], times[2])
	}
	return err
}
