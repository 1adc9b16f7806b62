package slacktest

import (
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// faults holds the failures and delays that the test has set up, by method.
type faults struct {
	calls  map[string]int
	delays map[string]time.Duration
	queued map[string][]fault
}

func newFaults() faults {
	return faults{calls: map[string]int{}, delays: map[string]time.Duration{}, queued: map[string][]fault{}}
}

type fault struct {
	times     int
	instead   func(http.ResponseWriter) // answers instead of the method, so the call has no effect
	loseReply bool
	holdFor   time.Duration // before the reply is lost
}

// Calls returns how many calls of a method have arrived, failed ones included.
// Here and in the faults, the names "response_url", "download" and "upload"
// stand for the requests that are not Web API methods.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

// RateLimit answers the next calls of a method with status 429 and retryAfter,
// rounded up to whole seconds. Faults on one method happen in the order given.
func (s *Server) RateLimit(method string, times int, retryAfter time.Duration) {
	seconds := int(math.Ceil(retryAfter.Seconds()))
	answer := func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		w.WriteHeader(http.StatusTooManyRequests)
	}
	s.queueFault(method, fault{times: times, instead: answer})
}

// Fail answers the next calls of a method with status 200 and a Slack error.
func (s *Server) Fail(method string, times int, code string) {
	answer := func(w http.ResponseWriter) { writeError(w, refuse(code)) }
	s.queueFault(method, fault{times: times, instead: answer})
}

// FailStatus answers the next calls of a method with an HTTP status.
func (s *Server) FailStatus(method string, times, status int) {
	answer := func(w http.ResponseWriter) { http.Error(w, http.StatusText(status), status) }
	s.queueFault(method, fault{times: times, instead: answer})
}

// LoseReply lets the next calls of a method take effect, then cuts the
// connection without answering.
func (s *Server) LoseReply(method string, times int) {
	s.queueFault(method, fault{times: times, loseReply: true})
}

// TimeOut is [Server.LoseReply] with the connection left open for d first, so that the caller gives up by itself.
func (s *Server) TimeOut(method string, d time.Duration) {
	s.queueFault(method, fault{times: 1, loseReply: true, holdFor: d})
}

// Delay holds every later call of a method for d before it takes effect, which
// it does even if the caller has given up. Zero ends the delay.
func (s *Server) Delay(method string, d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delays[method] = d
}

func (s *Server) queueFault(method string, f fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.times > 0 {
		s.queued[method] = append(s.queued[method], f)
	}
}

// countCall counts a call, and returns its fault, if any, and its delay.
func (s *Server) countCall(method string) (fault, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	var f fault
	if queue := s.queued[method]; len(queue) > 0 {
		f = queue[0]
		queue[0].times--
		if queue[0].times == 0 {
			s.queued[method] = queue[1:]
		}
	}
	return f, s.delays[method]
}

// handle answers a request with serve, unless a fault replaces it. It runs serve with
// the lock held, and buffers the answer so that a slow client cannot keep the lock.
func (s *Server) handle(w http.ResponseWriter, method string, serve func(http.ResponseWriter)) {
	f, delay := s.countCall(method)
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-s.done:
			panic(http.ErrAbortHandler)
		}
	}
	if f.instead != nil {
		f.instead(w)
		return
	}

	answer := httptest.NewRecorder()
	s.locked(func() { serve(answer) })
	if f.loseReply {
		select {
		case <-time.After(f.holdFor):
		case <-s.done:
		}
		panic(http.ErrAbortHandler)
	}

	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	send(w, answer.Body.Bytes())
}
