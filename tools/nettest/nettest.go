// Package nettest is the network of tests: the loopback, or memory inside a [testing/synctest] bubble.
//
// A bubble's clock moves only while every goroutine waits for something inside the bubble, which a
// socket is not. So a test that must outlast a lease, a poll or a backoff starts its servers with
// [NewServer], and gives the program [Dial] and [Listen]. Outside a bubble, these use real sockets.
//
// A bubble fails if a goroutine outlives the test, so the program must stop every goroutine that it starts.
package nettest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// inBubble relies on the documented start of a bubble's clock, which is 1 January 2000.
func inBubble() bool { return time.Now().UTC().Year() == 2000 }

// Wait is [synctest.Wait] inside a bubble. Outside one, it returns at once.
func Wait() {
	if inBubble() {
		synctest.Wait()
	}
}

// Listen listens on a loopback address, or in memory.
func Listen(ctx context.Context, network, address string) (net.Listener, error) {
	if inBubble() {
		return listenInMemory(), nil
	}
	return new(net.ListenConfig).Listen(ctx, network, address)
}

// Dial connects to a listener from [Listen].
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if inBubble() {
		return dialInMemory(ctx, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// NewServer serves HTTP until the test ends.
func NewServer(tb testing.TB, handler http.Handler) *httptest.Server {
	tb.Helper()
	listener, err := Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	server := &httptest.Server{
		Listener: listener,
		Config:   &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute},
	}
	server.Start()
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

// NewTransport returns an HTTP transport that uses [Dial]. Its connections last until the test ends.
func NewTransport(tb testing.TB) *http.Transport {
	transport := &http.Transport{DialContext: Dial}
	tb.Cleanup(transport.CloseIdleConnections)
	return transport
}
