package admin

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// A Process describes the running program.
type Process struct {
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
	Database  string    `json:"database"`
	// Model is empty when it is off.
	Model          string `json:"model"`
	SlackConnected bool   `json:"slack_connected"`
	// Servers says which of the attached MCP servers are connected.
	Servers map[string]bool `json:"servers"`
}

// Status is the result of get_status.
type Status struct {
	Process
	store.Stats
	Policy string    `json:"policy"`
	AsOf   time.Time `json:"as_of"`
}

// getStatus declares get_status. It is a function because the tool needs to ask the running program.
func getStatus(process func() Process) tools.Definition {
	return tools.Define(tools.Tool[struct{}, Status]{
		Name:        "get_status",
		Description: "How the bot itself is doing: its connections, its queues, the last digest and the last sync.",
		Class:       tools.Direct,
		Needs:       tools.Admin,
		Run:         func(c *tools.Context, _ struct{}) (Status, error) { return status(c, process()) },
		Card:        statusCard,
		Commands:    []tools.Command{{Name: "/prodsec", Text: "status"}},
		Help:        []tools.Help{{Ask: "/prodsec status", Gives: "for admins: how the bot itself is doing"}},
	})
}

func status(c *tools.Context, process Process) (Status, error) {
	stats, err := c.Stats()
	if err != nil {
		return Status{}, err
	}
	return Status{Process: process, Stats: stats, Policy: c.Policy.Digest, AsOf: c.Now}, nil
}

func statusCard(l card.Layout, s Status) card.Card {
	subtitle := card.Join(s.Version, s.Database, "running since "+l.DateTime(s.StartedAt))
	footer := card.Join("Policy "+s.Policy, l.DateTime(s.AsOf), "prodsec doctor checks the rest")
	c := card.Card{
		Title:    "Status of prodsec",
		Subtitle: card.Text{card.Plain(subtitle)},
		Footer:   card.Text{card.Plain(footer)},
	}

	lines := []card.Line{connectionLine("Slack", s.SlackConnected)}
	for _, name := range slices.Sorted(maps.Keys(s.Servers)) {
		lines = append(lines, connectionLine(name, s.Servers[name]))
	}
	lines = append(lines,
		labeledLine(card.Bullet, "Model", cmp.Or(s.Model, "off")),
		lastTimeLine(l, "Last digest", s.LastDigest),
		lastTimeLine(l, "Advisories synced", s.LastSync),
	)
	c.Add("", lines...)
	c.Add("", scan.FeedWarnings(s.Feeds, s.FeedFaults, s.AsOf)...)
	c.Add("Queues", queueLines(s.Queues)...)
	return c
}

func connectionLine(name string, connected bool) card.Line {
	if connected {
		return labeledLine(card.Done, name, "connected")
	}
	return labeledLine(card.Missing, name, "not connected")
}

func lastTimeLine(l card.Layout, label string, t time.Time) card.Line {
	if t.IsZero() {
		return labeledLine(card.Idle, label, "never")
	}
	return labeledLine(card.Bullet, label, l.DateTime(t))
}

// queueLines leaves out the queues that are empty.
func queueLines(queues []store.QueueStats) []card.Line {
	var lines []card.Line
	for _, q := range queues {
		if q.Waiting > 0 || q.SetAside > 0 {
			lines = append(lines, queueLine(q))
		}
	}
	if len(lines) == 0 {
		return []card.Line{card.NewLine(card.Done, card.Plain("Nothing is waiting, and nothing has been set aside."))}
	}
	return lines
}

// lateAfter is how long a job may wait before its queue gets a warning.
const lateAfter = 5 * time.Minute

func queueLine(q store.QueueStats) card.Line {
	oldest := time.Duration(q.OldestSeconds) * time.Second
	line := labeledLine(card.Running, q.Name, card.Number(q.Waiting)+" waiting")
	if q.Waiting > 0 {
		line.Text = append(line.Text, card.Plainf(", the oldest for %s", oldest))
	}
	if q.SetAside > 0 {
		setAside := card.Plainf(" · %s set aside, with their causes in the log", card.Number(q.SetAside))
		line.Text = append(line.Text, setAside)
	}
	if q.SetAside > 0 || oldest > lateAfter {
		line.Mark = card.Warning
	}
	return line
}
