package store

import (
	"context"
	"errors"
	"sync"
)

// A batcher gathers the work that arrives while the work before it is being done, and does all of it at once.
type batcher[Work any] struct {
	running chan struct{} // holds a token while work is being done

	mu   sync.Mutex
	open *sharedWork[Work] // what new callers join, if any
}

type sharedWork[Work any] struct {
	work Work
	done chan struct{} // closed once err is set
	err  error
}

func newBatcher[Work any]() *batcher[Work] { return &batcher[Work]{running: make(chan struct{}, 1)} }

// share adds the caller's part to work that has not begun, and returns that work once it is done. The first caller
// does it for all of them, so no context cancels it.
func (b *batcher[Work]) share(
	ctx context.Context, add func(*Work), do func(context.Context, *Work) error,
) (*Work, error) {
	shared, isFirst := b.join(add)
	if !isFirst {
		<-shared.done
		return &shared.work, shared.err
	}

	defer close(shared.done)
	b.running <- struct{}{}
	defer func() { <-b.running }()
	b.closeOpen()

	shared.err = errors.New("the shared work was not done") // in case of a panic
	shared.err = do(context.WithoutCancel(ctx), &shared.work)
	return &shared.work, shared.err
}

func (b *batcher[Work]) join(add func(*Work)) (_ *sharedWork[Work], isFirst bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open == nil {
		b.open = &sharedWork[Work]{done: make(chan struct{})}
		isFirst = true
	}
	add(&b.open.work)
	return b.open, isFirst
}

// closeOpen stops callers from joining the open work.
func (b *batcher[Work]) closeOpen() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = nil
}
