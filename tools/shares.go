package tools

import (
	"context"
	"errors"
	"sync"
)

// ErrBusy means that there is no share to be had.
var ErrBusy = errors.New("too much is under way")

// UserLimiter keeps one person from starving the others of something that all wait for.
type UserLimiter struct {
	// Most is how many may be held or waited for in all, and Each how many by one person.
	Most, Each int
	// AtOnce is how many one person may hold. Their others wait, out of everyone else's way.
	AtOnce int

	mu    sync.Mutex
	total int
	lanes map[string]*lane
}

type lane struct {
	size int
	held chan struct{}
}

// Take waits for a share, and returns the function that gives it back. It fails with [ErrBusy], or when ctx ends.
func (s *UserLimiter) Take(ctx context.Context, who string) (release func(), err error) {
	l := s.join(who)
	if l == nil {
		return nil, ErrBusy
	}
	select {
	case l.held <- struct{}{}:
		return func() { <-l.held; s.leave(who, l) }, nil
	case <-ctx.Done():
		s.leave(who, l)
		return nil, ctx.Err()
	}
}

func (s *UserLimiter) join(who string) *lane {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lanes[who]
	if s.total >= s.Most || l != nil && l.size >= s.Each {
		return nil
	}
	if s.lanes == nil {
		s.lanes = map[string]*lane{}
	}
	if l == nil {
		l = &lane{held: make(chan struct{}, s.AtOnce)}
		s.lanes[who] = l
	}
	s.total++
	l.size++
	return l
}

func (s *UserLimiter) leave(who string, l *lane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total--
	if l.size--; l.size == 0 {
		delete(s.lanes, who)
	}
}
