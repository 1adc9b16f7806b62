// Package upkeep tells whoever keeps prodsec running how it is doing.
package upkeep

import (
	"time"

	"prodsec/store"
	"prodsec/tools"
)

// GetStatus is the one tool.
const GetStatus = "get_status"

// A Process is what only the running program knows of itself.
type Process struct {
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
	Database  string    `json:"database"`
	// Model is empty when it is off.
	Model          string `json:"model"`
	SlackConnected bool   `json:"slack_connected"`
	// Servers says which of the attached ones are connected.
	Servers map[string]bool `json:"servers"`
}

// Status is the result of get_status.
type Status struct {
	Process
	store.Vitals
	Policy string    `json:"policy"`
	AsOf   time.Time `json:"as_of"`
}

// Tools returns the set.
func Tools(process func() Process) []tools.Tool {
	status := tools.New(tools.Spec{
		Name:        GetStatus,
		Class:       tools.Direct,
		Needs:       tools.Admin,
		Description: "How the bot itself is doing: its connections, its queues, the last digest and the last sync.",
	}, func(c *tools.Call, _ struct{}) (Status, error) {
		c.Restrict()
		vitals, err := c.Vitals()
		return Status{process(), vitals, c.Policy.Digest, c.Now}, err
	})
	return []tools.Tool{status}
}
