package atspi

import (
	"context"
	"errors"

	"github.com/syl-tools/syl/tools/internal/desktop/backend"
)

// Tops lists the windows that apps show. If the context ends, it returns those of the apps that answered.
func (b *Bus) Tops(ctx context.Context) ([]backend.Top, error) {
	apps, err := b.Apps(ctx)
	answers := make(chan []backend.Top, len(apps))
	for _, app := range apps {
		go func() { answers <- b.topsOf(ctx, app) }()
	}
	var all []backend.Top
	for range apps {
		all = append(all, <-answers...)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return all, err
}

func (b *Bus) topsOf(ctx context.Context, app backend.App) (tops []backend.Top) {
	var name string
	var found []*backend.Top
	q := b.batch(ctx)
	q.ask(app.Root, properties+"Get", func(body []any) { name = as[string](body[0]) }, prefix+"Accessible", "Name")
	q.ask(app.Root, prefix+"Accessible.GetChildren", func(body []any) {
		for _, id := range asIDs(body[0]) {
			top := &backend.Top{ID: id, PID: app.PID}
			q.ask(id, properties+"Get", func(body []any) { top.Title = as[string](body[0]) }, prefix+"Accessible", "Name")
			q.ask(id, prefix+"Accessible.GetState", func(body []any) {
				states := asStates(body[0])
				q.ask(id, prefix+"Accessible.GetRole", func(body []any) {
					if role := roleName(as[uint32](body[0])); states.Has(backend.Showing) && role != "window" && role != "tool tip" {
						top.Active, found = states.Has(backend.Active), append(found, top)
					}
				})
			})
		}
	})
	if q.wait() != nil {
		return nil
	}
	for _, top := range found {
		top.App = name
		tops = append(tops, *top)
	}
	return tops
}
