// Package httpapi is the HTTP door: MCP, a chat, and routes for pipelines and for the audit log.
//
// A request acts for the person whose bearer token it has, within that token's
// scope. No approval can be reached from here.
package httpapi

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/time/rate"

	"prodsec/agent"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

const (
	maxInFlight = 512
	drainTime   = 10 * time.Second
)

// Deps are what a [Server] is made from.
type Deps struct {
	DB     *store.DB
	Gate   *tools.Gate
	MCP    *server.MCPServer
	Agent  *agent.Agent
	Layout card.Layout
	Log    *slog.Logger
	// Identify gives a person's role now, and whatever else they are known by.
	Identify func(context.Context, rules.Person) (rules.Person, tools.Role, error)
	// Ready says why the bot cannot do its work, if it cannot.
	Ready   func(context.Context) error
	Metrics http.Handler
}

// A Server serves the routes.
type Server struct {
	Deps
	mux      *http.ServeMux
	inFlight *tools.UserLimiter
	// strangers bounds how fast those with no token can fill the audit log.
	strangers *rate.Limiter
}

// Routes lists the patterns that [New] serves, each of which [OpenAPI] describes.
func Routes() (patterns []string) {
	for pattern := range new(Server).routes() {
		patterns = append(patterns, pattern)
	}
	return patterns
}

// New makes a server.
func New(deps Deps) *Server {
	s := &Server{Deps: deps, mux: http.NewServeMux(), inFlight: &tools.UserLimiter{Most: maxInFlight, Each: maxInFlight / 2, AtOnce: 32}, strangers: rate.NewLimiter(1, 100)}
	for pattern, h := range s.routes() {
		s.mux.Handle(pattern, s.guard(pattern, h))
	}
	s.mux.Handle("/", s.guard("unknown route", s.unknown))
	return s
}

// A handler writes a reply, or returns why it has not.
type handler func(http.ResponseWriter, *http.Request) error

func (s *Server) routes() map[string]handler {
	// With no sessions, any replica can serve any request, and nothing piles up.
	mcp := server.NewStreamableHTTPServer(s.MCP, server.WithStateLess(true), server.WithDisableStreaming(true), server.WithStreamableHTTPLogger(s.Log))
	return map[string]handler{
		"POST /mcp":                       s.authenticated(serveMCP(mcp)),
		"POST /v1/chat":                   s.authenticated(s.chat),
		"GET /v1/products/{id}/readiness": s.authenticated(s.readiness),
		"GET /v1/audit":                   s.authenticated(s.audit),
		"GET /healthz":                    func(w http.ResponseWriter, _ *http.Request) error { return reply(w, http.StatusOK, health{"ok"}) },
		"GET /readyz":                     s.readyz,
		"GET /metrics":                    serving(s.Metrics),
		"GET /openapi.yaml":               describe,
	}
}

func serving(h http.Handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		h.ServeHTTP(w, r)
		return nil
	}
}

// Serve serves until ctx ends. Requests under way then get ten seconds to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s.mux, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: s.Agent.Limits.Total + time.Minute, IdleTimeout: 2 * time.Minute,
	}
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(listener) }()
	s.Log.Info("serving HTTP", "address", listener.Addr().String())
	select {
	case err := <-ended:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := web.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}
