package queue

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/syl-tools/syl/lib/wire"
)

const (
	// claimWait is how long a task stays with a worker that does not claim it. It can be short, as a
	// second delivery does no harm.
	claimWait = 3 * time.Second
	pullWait  = 3 * time.Second
)

// Delivery is a task in a worker's hands.
type Delivery struct {
	Task
	message jetstream.Msg
}

// Remove takes the task off the queue. If that is lost, the next delivery is turned down.
func (d *Delivery) Remove() { _ = d.message.Ack() }

// Pass leaves the task to other workers. If that is lost, it goes to them a little later.
func (d *Delivery) Pass() { _ = d.message.NakWithDelay(time.Second) }

// Receiver takes tasks one at a time, so that none waits behind a busy worker.
type Receiver struct {
	queue    *Queue
	consumer jetstream.Consumer
}

// Receiver returns one for a single goroutine.
func (q *Queue) Receiver() *Receiver { return &Receiver{queue: q} }

// Next returns a task, or nil if none came for a while. After an error it can be called again.
func (r *Receiver) Next(ctx context.Context) (*Delivery, error) {
	if r.consumer == nil {
		if err := r.join(ctx); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	message, err := r.consumer.Next(jetstream.FetchContext(ctx))
	if err != nil {
		// A server that has lost its store answers no pull, which looks like an empty queue.
		r.consumer = nil
		if errors.Is(err, nats.ErrTimeout) || ctx.Err() != nil {
			err = nil
		}
		return nil, err
	}
	d := &Delivery{message: message}
	switch err := json.Unmarshal(message.Data(), &d.Task); {
	case d.V > wire.Version:
		d.Pass()
		return nil, errors.New("a task is of a newer syl than this one")
	case err != nil || !validName.MatchString(d.Swarm) || time.Duration(d.LostAfter) < time.Second:
		d.Remove()
		return nil, errors.New("a message that is no task was dropped from the queue")
	}
	return d, nil
}

func (r *Receiver) join(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	stream, err := r.queue.stream(ctx)
	if err != nil {
		return err
	}
	const name = "workers"
	consumer, err := stream.Consumer(ctx, name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: name, AckPolicy: jetstream.AckExplicitPolicy, AckWait: claimWait, MaxWaiting: 1 << 14,
		})
	}
	if err == nil {
		r.consumer = consumer
	}
	return err
}
