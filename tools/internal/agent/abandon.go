package agent

import (
	"context"
	"errors"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

// Abandon stops a task that is waiting for a person, and ends the sessions that it left open. It can
// still be resumed, and an action that was in doubt stays so.
func Abandon(ctx context.Context, id string) error {
	release, err := limits{}.claim(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	t, err := loadTask(id)
	if err != nil {
		return err
	}
	if t.end != nil && !t.end.keepsSessions() {
		return wire.Errorf(wire.CodeInvalid, "task %s has ended already", id)
	}
	if err := t.openFile(); err != nil {
		return err
	}
	defer t.file.Close()
	if _, err := t.file.WriteString("\n"); err != nil { // after a line that a crash has torn
		return err
	}
	err = t.add(record{End: &ending{Outcome: stopped, Reason: "abandoned", Message: "a person stopped it"}})
	if len(client.End(t.opened, closeWait)) > 0 {
		err = errors.Join(err, errors.New("some of its sessions did not end"))
	}
	return err
}
