package proc

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestOwnThreadIsNeverTheFirst(t *testing.T) {
	thread := make(chan int)
	for range 500 {
		OnOwnThread(func() { thread <- unix.Gettid() })
		if <-thread == unix.Getpid() {
			t.Fatal("the work got the first thread")
		}
	}
}
