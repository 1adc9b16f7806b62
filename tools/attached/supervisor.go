package attached

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-retry"

	"prodsec/config"
	"prodsec/tools"
)

const (
	probeInterval  = 30 * time.Second
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 5 * time.Minute
)

// A supervisor keeps one server connected.
type supervisor struct {
	config.Server
	gate    *tools.Gate
	log     *slog.Logger
	current atomic.Pointer[connection] // nil while the server is down

	// tried is closed, by markTried, when the first try to connect has succeeded or failed.
	tried     chan struct{}
	markTried func()
}

func newSupervisor(settings config.Server, gate *tools.Gate, log *slog.Logger) *supervisor {
	tried := make(chan struct{})
	return &supervisor{
		Server:    settings,
		gate:      gate,
		log:       log.With("server", settings.Name),
		tried:     tried,
		markTried: sync.OnceFunc(func() { close(tried) }),
	}
}

// run connects again after every failure, until ctx ends.
// It does not use [retry.Do], because that never goes back to a short wait.
func (s *supervisor) run(ctx context.Context) {
	backoff := retry.WithCappedDuration(longestBackoff, retry.NewExponential(firstBackoff))
	var failures uint64
	for {
		began := time.Now()
		err := s.connect(ctx)
		s.markTried()
		if ctx.Err() != nil {
			return
		}

		if time.Since(began) > longestBackoff { // it worked for a long time, so this is a new fault
			failures = 0
		}
		wait, _ := backoff(failures) // it never says to stop
		failures++

		s.log.Warn("an attached server is down", "error", err, "retry_in", wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

// connect makes one connection, and uses it until it fails. It returns the cause.
func (s *supervisor) connect(ctx context.Context) error {
	c, err := newConnection(ctx, s.Server)
	if err != nil {
		return err
	}
	cause := s.serve(ctx, c)
	stderr := c.close()
	if stderr != "" {
		return fmt.Errorf("%w; it last said: %s", cause, stderr)
	}
	return cause
}

// serve puts the server's tools behind the gate, and returns an error when the connection has failed.
func (s *supervisor) serve(ctx context.Context, c *connection) error {
	listed, err := c.open(ctx)
	if err != nil {
		return err
	}
	s.current.Store(c)
	defer s.current.Store(nil)
	s.gate.Attach(s.defineTools(listed))
	s.markTried()

	for {
		select {
		case <-c.broken.Done():
			return context.Cause(c.broken)
		case <-time.After(probeInterval):
			// The probe is not a ping, because the newest protocol sends nothing for one, even to a dead server.
			if _, err := c.listTools(ctx); err != nil {
				return err
			}
		}
	}
}
