package slacktest

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const pingEvery = time.Second

// socketMode is the state of the bot's connections.
type socketMode struct {
	sockets   []*socket // those that take new envelopes
	opened    int
	turn      int                  // picks the socket for the next envelope
	envelopes map[string]*Envelope // by every id that each was sent under
	backlog   []*Envelope          // events waiting for a socket
}

func newSocketMode() socketMode { return socketMode{envelopes: map[string]*Envelope{}} }

// A socket is one connection. The server's lock guards its slices.
type socket struct {
	conn   *websocket.Conn
	outbox []frame
	wake   chan struct{} // tells the writer of a frame in the outbox
	events []*Envelope   // sent here, and to be sent again if it ends unacked
}

type frame struct {
	data     []byte
	envelope *Envelope // nil for hello and disconnect
}

// An arrival is a frame from the bot, with the time at which it was read.
type arrival struct {
	data []byte
	at   time.Time
}

func (k *socket) enqueue(f frame) {
	k.outbox = append(k.outbox, f)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// close ends the connection. It can only fail because that has already happened.
func (k *socket) close() { _ = k.conn.Close() }

// WaitConnected waits until the bot has a socket open.
func (s *Server) WaitConnected() {
	s.tb.Helper()
	connected := func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.sockets) > 0
	}
	if connected() {
		return
	}
	if !s.wait(connected) {
		s.failWait("the bot to connect")
	}
}

// Connections returns how many sockets have ever been opened.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.opened
}

// DropSocket cuts every open socket without warning.
func (s *Server) DropSocket() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.sockets {
		k.close()
	}
	s.sockets = nil
}

// Disconnect asks the bot to leave every open socket, for a reason such as
// "refresh_requested". They carry no more envelopes, but acks still count.
func (s *Server) Disconnect(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.sockets {
		k.enqueue(frame{data: encode(object{"type": "disconnect", "reason": reason})})
	}
	s.sockets = nil
}

func (s *Server) connectionsOpen(object) (object, error) {
	return object{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket"}, nil
}

var upgrader = websocket.Upgrader{CheckOrigin: func(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || origin == "https://api.slack.com"
}}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	// Counted before the upgrade, while closing the HTTP server still waits.
	s.serving.Add(1)
	defer s.serving.Done()
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}

	k := &socket{conn: conn, wake: make(chan struct{}, 1)}
	s.locked(func() { s.attach(k) })

	// One goroutine reads acks and another checks them, so that checking one
	// does not add to the latency of the next.
	arrivals := make(chan arrival, 4096)
	ctx, ended := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		defer ended()
		k.read(arrivals)
	})
	wg.Go(func() {
		defer ended()
		s.write(ctx, k)
	})
	wg.Go(func() {
		defer k.close()
		select {
		case <-ctx.Done():
		case <-s.done:
		}
	})
	for a := range arrivals {
		s.receive(a)
	}
	s.locked(func() { s.detach(k) })
	wg.Wait()
}

func (k *socket) read(arrivals chan<- arrival) {
	defer close(arrivals)
	for {
		_, data, err := k.conn.ReadMessage()
		if err != nil {
			return
		}
		arrivals <- arrival{data: data, at: time.Now()}
	}
}

// write sends the outbox and the pings until ctx ends or the socket fails.
func (s *Server) write(ctx context.Context, k *socket) {
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ping.C:
			if err := k.conn.WriteMessage(websocket.PingMessage, nil); err != nil {
				return
			}
		case <-k.wake:
			if err := s.flush(k); err != nil {
				return
			}
		}
	}
}

// flush writes the frames in the outbox.
func (s *Server) flush(k *socket) error {
	s.mu.Lock()
	frames := k.outbox
	k.outbox = nil
	s.mu.Unlock()

	for _, f := range frames {
		if f.envelope != nil {
			f.envelope.sentAt.CompareAndSwap(nil, new(time.Now()))
		}
		if err := k.conn.WriteMessage(websocket.TextMessage, f.data); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) attach(k *socket) {
	s.sockets = append(s.sockets, k)
	s.opened++

	hello := object{"type": "hello", "num_connections": len(s.sockets), "connection_info": object{"app_id": appID}}
	k.enqueue(frame{data: encode(hello)})
	s.retry()
	s.notify()
}

func (s *Server) detach(k *socket) {
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == k })
	s.backlog = append(s.backlog, k.events...)
	s.retry()
}

// retry sends the unacked events of the backlog again, if a socket is open.
func (s *Server) retry() {
	if len(s.sockets) == 0 {
		return
	}
	for _, e := range s.backlog {
		if !e.Acked() {
			e.attempt++
			s.deliver(e)
		}
	}
	s.backlog = nil
}
