package storetest

import (
	"bufio"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Proxy stands between a program and its PostgreSQL. It counts round trips, and can make each one take longer.
// It uses real sockets and timers, so it does not work inside [testing/synctest.Test].
type Proxy struct {
	// Address is the database's address through the proxy.
	Address string

	network, server string
	delay           atomic.Int64
	running         sync.WaitGroup

	mu      sync.Mutex
	trips   []Trip
	clients []net.Conn
}

// NewProxy puts a proxy on the loopback in front of the database at address, until the test ends.
// It skips the test unless [OnPostgres].
func NewProxy(tb testing.TB, address string) *Proxy {
	tb.Helper()
	SkipUnlessPostgres(tb)
	settings, err := pgconn.ParseConfig(address)
	if err != nil {
		tb.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}

	p := &Proxy{Address: addressThrough(tb, address, listener.Addr())}
	p.network, p.server = pgconn.NetworkAddress(settings.Host, settings.Port)
	p.running.Go(func() { p.accept(listener) })
	tb.Cleanup(func() {
		_ = listener.Close()
		p.running.Wait()
	})
	return p
}

// SkipUnlessPostgres skips a test that needs the database to be PostgreSQL.
func SkipUnlessPostgres(tb testing.TB) {
	tb.Helper()
	if !OnPostgres() {
		tb.Skip("it needs PRODSEC_TEST_POSTGRES")
	}
}

func addressThrough(tb testing.TB, address string, proxy net.Addr) string {
	tb.Helper()
	through, err := url.Parse(address)
	if err != nil {
		tb.Fatal(err)
	}
	query := through.Query()
	query.Del("host")
	query.Del("port")
	query.Set("sslmode", "disable") // the proxy reads the messages
	through.Host = proxy.String()
	through.RawQuery = query.Encode()
	return through.String()
}

// SetDelay makes every later round trip take that much longer.
func (p *Proxy) SetDelay(d time.Duration) { p.delay.Store(int64(d)) }

// Trips returns the round trips that begin while fn runs, on all connections.
func (p *Proxy) Trips(fn func()) Trips {
	p.mu.Lock()
	p.trips = []Trip{}
	p.mu.Unlock()

	fn()

	p.mu.Lock()
	defer p.mu.Unlock()
	trips := p.trips
	p.trips = nil
	return trips
}

// WantAtMost fails the test, and lists the round trips, if fn makes more than limit.
func (p *Proxy) WantAtMost(tb testing.TB, limit int, what string, fn func()) {
	tb.Helper()
	if trips := p.Trips(fn); len(trips) > limit {
		tb.Errorf("%s took %d round trips, want at most %d:\n%s", what, len(trips), limit, trips)
	}
}

// WantUsuallyAtMost is [Proxy.WantAtMost] for a program that also polls and works in the background. It runs fn again
// until one run has the database to itself.
func (p *Proxy) WantUsuallyAtMost(tb testing.TB, limit int, what string, fn func()) {
	tb.Helper()
	for range 200 {
		if len(p.Trips(fn)) <= limit {
			return
		}
	}
	p.WantAtMost(tb, limit, what, fn)
}

// Disconnect breaks every connection, as a restart of the server does.
func (p *Proxy) Disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range p.clients {
		hangUp(client)
	}
	p.clients = nil
}

func (p *Proxy) note(trip Trip) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trips != nil {
		p.trips = append(p.trips, trip)
	}
}

func (p *Proxy) accept(listener net.Listener) {
	defer p.Disconnect()
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		p.clients = append(p.clients, client)
		p.mu.Unlock()
		p.running.Go(func() { p.serve(client) })
	}
}

// hangUp closes a connection that may be closed already.
func hangUp(conn io.Closer) { _ = conn.Close() }

func (p *Proxy) serve(client net.Conn) {
	defer hangUp(client)
	server, err := net.Dial(p.network, p.server)
	if err != nil {
		return
	}
	defer hangUp(server)
	alarm, err := newAlarm()
	if err != nil {
		return
	}
	p.running.Go(func() { p.passReplies(server, client, alarm) })
	_ = passRequests(bufio.NewReader(client), bufio.NewWriter(server), p.note) // it ends when either side hangs up
}

// passReplies hands on each part of a reply one delay after it came. The delays of parts overlap, as on a network.
func (p *Proxy) passReplies(server io.Reader, client io.WriteCloser, alarm *alarm) {
	type part struct {
		data []byte
		due  time.Time
	}
	parts := make(chan part, 1024)
	p.running.Go(func() {
		defer hangUp(client)
		defer alarm.close()
		for part := range parts {
			alarm.waitUntil(part.due)
			_, _ = client.Write(part.data) // if the client has gone, serve closes the server's side
		}
	})

	defer close(parts)
	buffer := make([]byte, 64<<10)
	for {
		n, err := server.Read(buffer)
		if err != nil {
			return
		}
		parts <- part{data: slices.Clone(buffer[:n]), due: time.Now().Add(time.Duration(p.delay.Load()))}
	}
}

// Trips is a list of round trips.
type Trips []Trip

// String lists the first few, one to a line.
func (trips Trips) String() string {
	var lines []string
	for _, trip := range trips[:min(len(trips), 40)] {
		lines = append(lines, "- "+trip.String())
	}
	return strings.Join(lines, "\n")
}
