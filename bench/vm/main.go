// Command vm compares syl-qmp's screenshots with those of virsh, on real guests.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const rounds = 100

func main() { measure.Main(compare) }

// guest is what the test rig says of one that it runs.
type guest struct {
	*measure.Stream  `json:"-"`
	QMP, URI, Domain string
}

func serve(b *measure.Bench, args ...string) (g guest, err error) {
	if g.Stream, err = measure.Start(b.Dir+"/guest", args...); err != nil {
		return g, err
	}
	line, err := g.Out.ReadBytes('\n')
	return g, errors.Join(err, json.Unmarshal(line, &g))
}

func compare(b *measure.Bench) error {
	_, err := measure.Run("go", "build", "-trimpath", "-o", b.Dir+"/guest", "./tools/internal/guesttest/serve")
	if err = errors.Join(err, os.Setenv("SYL_ALLOW_VM", "1")); err != nil {
		return err
	}
	managed, err := serve(b, "-libvirt")
	if err != nil {
		return err
	}
	defer managed.Close()
	direct, err := serve(b)
	if err != nil {
		return err
	}
	defer direct.Close()
	syl, err := measure.Start("syl-qmp")
	if err != nil {
		return err
	}
	defer syl.Close()
	for _, fields := range []string{
		fmt.Sprintf(`"session":"libvirt","domain":%q,"uri":%q`, managed.Domain, managed.URI), fmt.Sprintf(`"session":"direct","qmp":%q`, direct.QMP),
	} {
		if _, err := syl.Do(`{"op":"attach",` + fields + `}`); err != nil {
			return err
		}
	}

	shot := func(session string) func() error {
		return func() error {
			var picture struct{ Width int }
			result, err := syl.Do(`{"op":"shot","session":"` + session + `"}`)
			if err == nil && (result.Decode(&picture) != nil || picture.Width != 1280) {
				return fmt.Errorf("the picture is %d pixels wide", picture.Width)
			}
			return err
		}
	}
	times, err := measure.Alternate(rounds, shot("libvirt"), shot("direct"), func() error {
		_, err := measure.Run("virsh", "-c", managed.URI, "screenshot", managed.Domain, b.Dir+"/screen")
		return errors.Join(err, os.Remove(b.Dir+"/screen"))
	})
	if err != nil {
		return err
	}
	b.Ratio("streamed screenshot through libvirt, against virsh screenshot", 1, times[0], times[2])
	b.Ratio("streamed screenshot by QMP, against virsh screenshot", 1, times[1], times[2])
	return nil
}
