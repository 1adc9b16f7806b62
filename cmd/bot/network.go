package main

import (
	"context"
	"net"
	"net/http"
)

// A network is how the program reaches Slack, the model and the feeds, and how it is reached.
type network struct {
	transport *http.Transport
	listen    func(ctx context.Context, network, address string) (net.Listener, error)
}

func systemNetwork() network {
	return network{transport: http.DefaultTransport.(*http.Transport), listen: new(net.ListenConfig).Listen}
}
