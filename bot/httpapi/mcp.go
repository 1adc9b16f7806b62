package httpapi

import (
	"net/http"

	"github.com/mark3labs/mcp-go/server"

	"prodsec/tools"
)

// mcpHandler serves MCP without sessions, so that any replica can serve any request and no state piles up.
func (s *Server) mcpHandler() handler {
	mcp := server.NewStreamableHTTPServer(
		s.MCP,
		server.WithStateLess(true),
		server.WithDisableStreaming(true),
		server.WithStreamableHTTPLogger(s.Log),
	)
	return func(w http.ResponseWriter, r *http.Request) error {
		// An outside client must not reach the Direct tools, which are for the bot's own screens.
		caller := tools.CallerFrom(r.Context()).Within(tools.Read | tools.Write)
		mcp.ServeHTTP(w, r.WithContext(tools.WithCaller(r.Context(), caller)))
		return nil
	}
}
