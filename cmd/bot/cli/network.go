package cli

import (
	"context"
	"net"
	"net/http"
)

// A Network is how the program reaches Slack, the model and the feeds, and how it is reached.
type Network struct {
	Transport *http.Transport
	Listen    func(ctx context.Context, network, address string) (net.Listener, error)
}

func systemNetwork() Network {
	return Network{Transport: http.DefaultTransport.(*http.Transport), Listen: new(net.ListenConfig).Listen}
}
