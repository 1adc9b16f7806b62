// Package httpapi is the HTTP door: MCP, a chat, and routes for pipelines and for the audit log.
//
// A request acts for the person whose bearer token it has, within that token's scope.
// A product's token acts for its pipeline, which can only upload to that product and read its gate.
// No approval can be reached from here.
package httpapi

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"prodsec/agent"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	// maxInFlight is how many requests may run or wait. One person may have half of them.
	maxInFlight = 512
	// maxRunningEach is how many of one person's requests run at once.
	maxRunningEach = 32
	// anonymousAuditBurst is how many refusals of requests with no valid token are audited in a row.
	// After that, one is audited each second.
	anonymousAuditBurst = 100
	// shutdownTimeout is how long running requests get to finish.
	shutdownTimeout = 10 * time.Second
)

// Deps are what a [Server] is made from.
type Deps struct {
	DB     *store.DB
	Gate   *tools.Gate
	MCP    *server.MCPServer
	Agent  *agent.Agent
	Layout card.Layout
	Log    *slog.Logger
	// Identify returns a person's current role, and the person with their other ids filled in.
	Identify func(context.Context, rules.Person) (rules.Person, tools.Role, error)
	// Ready returns an error if the bot cannot do its work. Anyone may read the error's text.
	Ready   func(context.Context) error
	Metrics http.Handler
}

// A Server serves the routes.
type Server struct {
	Deps
	mux      *http.ServeMux
	inFlight *tools.UserLimiter
	// uploading counts the bytes of the uploads that are being taken in.
	uploading *semaphore.Weighted
	// anonymousAudits keeps requests with no valid token from filling the audit log.
	anonymousAudits *rate.Limiter
}

// New makes a server.
func New(deps Deps) *Server {
	s := &Server{
		Deps: deps,
		mux:  http.NewServeMux(),
		inFlight: &tools.UserLimiter{
			MaxTotal:          maxInFlight,
			MaxPerUser:        maxInFlight / 2,
			MaxRunningPerUser: maxRunningEach,
		},
		uploading:       semaphore.NewWeighted(uploadMemory),
		anonymousAudits: rate.NewLimiter(1, anonymousAuditBurst),
	}
	for pattern, h := range s.routes() {
		s.mux.Handle(pattern, s.wrap(pattern, h))
	}
	s.mux.Handle("/", s.wrap("unknown route", s.unknownRoute))
	return s
}

func (s *Server) routes() map[string]handler {
	return map[string]handler{
		"POST /mcp":                       s.authenticated(s.mcpHandler()),
		"POST /v1/chat":                   s.authenticated(s.chat),
		"GET /v1/products/{id}/readiness": s.openToPipelines(s.readiness),
		"POST /v1/products/{id}/results":  s.openToPipelines(s.uploadResults),
		"POST /v1/products/{id}/evidence": s.openToPipelines(s.uploadEvidence),
		"PUT /api/v1/bom":                 s.withAPIKey(s.uploadBOM),
		"POST /api/v1/bom":                s.withAPIKey(s.uploadBOM),
		"GET /api/v1/bom/token/{token}":   s.withAPIKey(s.pollBOM),
		"GET /api/v1/event/token/{token}": s.withAPIKey(s.pollBOM),
		"GET /api/v1/project/lookup":      s.withAPIKey(lookUpProject),
		"GET /v1/audit":                   s.authenticated(s.audit),
		"GET /healthz":                    healthz,
		"GET /readyz":                     s.readyz,
		"GET /metrics":                    s.metrics,
		"GET /openapi.yaml":               openAPI,
	}
}

// Serve serves until ctx ends. Running requests then get ten seconds to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	httpServer := &http.Server{
		Handler:           s.mux,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:    32 << 10,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      s.Agent.Limits.Total + time.Minute,
		IdleTimeout:       2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	s.Log.Info("serving HTTP", "address", listener.Addr().String())

	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	err := httpServer.Shutdown(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return httpServer.Close()
	}
	return err
}
