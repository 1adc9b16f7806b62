package nettest

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
)

var (
	listeners     sync.Map // address to *memoryListener
	listenerCount atomic.Uint32
)

// A memoryListener accepts the far ends of pipes.
type memoryListener struct {
	address *net.TCPAddr
	pending chan net.Conn
	closed  chan struct{}
}

// listenInMemory gives each listener a loopback address of its own. The port is 0, so that a client
// which does not use [Dial] reaches nothing.
func listenInMemory() *memoryListener {
	n := listenerCount.Add(1)
	l := &memoryListener{
		address: &net.TCPAddr{IP: net.IPv4(127, byte(n>>16), byte(n>>8), byte(n))},
		pending: make(chan net.Conn),
		closed:  make(chan struct{}),
	}
	listeners.Store(l.address.String(), l)
	return l
}

func (l *memoryListener) Addr() net.Addr { return l.address }

func (l *memoryListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.pending:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Close() error {
	if _, wasOpen := listeners.LoadAndDelete(l.address.String()); wasOpen {
		close(l.closed)
	}
	return nil
}

func dialInMemory(ctx context.Context, address string) (net.Conn, error) {
	refused := &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	found, ok := listeners.Load(address)
	if !ok {
		return nil, refused
	}
	l := found.(*memoryListener)
	client, server := net.Pipe()
	select {
	case l.pending <- server:
		return client, nil
	case <-l.closed:
		return nil, refused
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
