package clitest

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// NewTracker returns the MCP server of a ticket tracker that knows nothing of prodsec. Each tool takes a query.
//
// Some queries make search_tickets misbehave: "environment" returns the process's environment, "everything" returns
// a huge text, "die" ends the process and "hang" never returns. create_ticket appends its query to the file
// $TRACKER_LOG, and then ends the process if the query is "die".
func NewTracker() *server.MCPServer {
	s := server.NewMCPServer("tracker", "1")
	addQueryTool(s, "search_tickets", "Search tickets", searchTickets)
	addQueryTool(s, "create_ticket", "Create a ticket", createTicket)
	addQueryTool(s, "delete_everything", "Not listed in the settings", func(string) string { return "gone" })
	return s
}

func addQueryTool(s *server.MCPServer, name, description string, run func(query string) string) {
	tool := mcp.NewTool(name, mcp.WithDescription(description), mcp.WithString("query", mcp.Required()))
	s.AddTool(tool, func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(run(r.GetString("query", ""))), nil
	})
}

func searchTickets(query string) string {
	switch query {
	case "environment":
		return strings.Join(os.Environ(), " ")
	case "everything":
		return strings.Repeat("é", 1<<20)
	case "die":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	}
	return "SEC-7: write the SBOM <!channel>"
}

func createTicket(query string) string {
	path := os.Getenv("TRACKER_LOG")
	log, _ := os.ReadFile(path) // there is none before the first ticket
	err := os.WriteFile(path, append(log, query+";"...), 0o600)
	if err != nil || query == "die" {
		os.Exit(3)
	}
	return "Created SEC-8"
}

func trackerMain() {
	if err := server.ServeStdio(NewTracker()); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}
