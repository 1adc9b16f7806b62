package tools

import (
	"context"
	"errors"
	"sync"
)

// ErrBusy is returned when the caller's queue is full, or everyone's is.
var ErrBusy = errors.New("too much is under way")

// A UserLimiter limits concurrent work for each user, so that one user cannot starve the others.
type UserLimiter struct {
	// MaxTotal is how many requests may run or wait in all, and MaxPerUser is how many of one user's.
	MaxTotal, MaxPerUser int
	// MaxRunningPerUser is how many of one user's requests may run. Their others wait, and hold up nobody else.
	MaxRunningPerUser int

	mu     sync.Mutex
	total  int
	queues map[string]*userQueue
}

type userQueue struct {
	size    int // running and waiting
	running chan struct{}
}

// Take waits until the user may run one more request, and returns the function to call when that is done.
// It returns [ErrBusy], or the context's error.
func (l *UserLimiter) Take(ctx context.Context, user string) (release func(), err error) {
	queue, ok := l.join(user)
	if !ok {
		return nil, ErrBusy
	}
	select {
	case queue.running <- struct{}{}:
		return func() {
			<-queue.running
			l.leave(user, queue)
		}, nil
	case <-ctx.Done():
		l.leave(user, queue)
		return nil, ctx.Err()
	}
}

func (l *UserLimiter) join(user string) (*userQueue, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.queues[user]
	if l.total >= l.MaxTotal || queue != nil && queue.size >= l.MaxPerUser {
		return nil, false
	}
	if l.queues == nil {
		l.queues = map[string]*userQueue{}
	}
	if queue == nil {
		queue = &userQueue{running: make(chan struct{}, l.MaxRunningPerUser)}
		l.queues[user] = queue
	}
	l.total++
	queue.size++
	return queue, true
}

func (l *UserLimiter) leave(user string, queue *userQueue) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total--
	queue.size--
	if queue.size == 0 {
		delete(l.queues, user)
	}
}
