package remote

import "time"

const flushEvery = 50 * time.Millisecond

// flushBehind flushes a file again and again while it is being written, so that the disk works during the transfer
// and little is left for the last flush. Finish stops that, and returns any error, which a later flush would not repeat.
func flushBehind(flush func() error) (finish func() error) {
	stop, failed := make(chan struct{}), make(chan error, 1)
	go func() {
		defer close(failed)
		for {
			select {
			case <-stop:
				return
			case <-time.After(flushEvery):
			}
			if err := flush(); err != nil {
				failed <- err
				return
			}
		}
	}()
	return func() error {
		close(stop)
		return <-failed
	}
}
