package proc

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// OnOwnThread starts work on a thread that ends with it, so that it can take other mounts or rights. That is never
// the first thread: /proc shows the first one's as those of the whole process, and Go cannot end it.
func OnOwnThread(work func()) {
	locked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			OnOwnThread(work) // it cannot get this thread, which is held meanwhile
			runtime.UnlockOSThread()
			close(locked)
			return
		}
		close(locked)
		work()
	}()
	<-locked
}
