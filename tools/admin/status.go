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

func statusTool(process func() Process) tools.Definition {
	return tools.Define(tools.Tool[struct{}, Status]{
		Name:        "get_status",
		Description: "How the bot itself is doing: its connections, its queues, the last digest and the last sync.",
		Class:       tools.Direct,
		Needs:       tools.Admin,
		Run:         func(c *tools.Context, _ struct{}) (Status, error) { return getStatus(c, process()) },
		Card:        statusCard,
		Commands:    []tools.Command{{Name: "/prodsec", Text: "status"}},
		Help:        []tools.Help{{Ask: "/prodsec status", Gives: "for admins: how the bot itself is doing"}},
	})
}

func getStatus(c *tools.Context, process Process) (Status, error) {
	vitals, err := c.Vitals()
	if err != nil {
		return Status{}, err
	}
	return Status{Process: process, Vitals: vitals, Policy: c.Policy.Digest, AsOf: c.Now}, nil
}

// lateAfter is how long a job may have waited before that is worth a warning.
const lateAfter = 5 * time.Minute

func statusCard(l card.Layout, r Status) card.Card {
	c := card.Card{
		Title: "Status of prodsec", Subtitle: card.Text{card.Plain(card.Join(r.Version, r.Database, "running since "+l.DateTime(r.StartedAt)))},
		Footer: card.Text{card.Plain(card.Join("Policy "+r.Policy, l.DateTime(r.AsOf), "prodsec doctor checks the rest"))},
	}
	connection := func(name string, up bool) card.Line {
		if up {
			return card.NewLine(card.Done, card.Strong(name), card.Plain("  connected"))
		}
		return card.NewLine(card.Missing, card.Strong(name), card.Plain("  not connected"))
	}
	last := func(what string, t time.Time) card.Line {
		if t.IsZero() {
			return card.NewLine(card.Idle, card.Strong(what), card.Plain("  never"))
		}
		return card.NewLine(card.Bullet, card.Strong(what), card.Plain("  "+l.DateTime(t)))
	}
	lines := []card.Line{connection("Slack", r.SlackConnected)}
	for _, name := range slices.Sorted(maps.Keys(r.Servers)) {
		lines = append(lines, connection(name, r.Servers[name]))
	}
	c.Add("", append(lines, card.NewLine(card.Bullet, card.Strong("Model"), card.Plain("  "+cmp.Or(r.Model, "off"))), last("Last digest", r.LastDigest), last("Advisories synced", r.LastSync))...)
	c.Add("", scan.FeedWarnings(r.Feeds, r.FeedFaults, r.AsOf)...)
	busy := card.Lines(slices.DeleteFunc(r.Queues, func(q store.QueueVitals) bool { return q.Waiting+q.SetAside == 0 }), queueLine)
	if len(busy) == 0 {
		busy = []card.Line{card.NewLine(card.Done, card.Plain("Nothing is waiting, and nothing has been set aside."))}
	}
	c.Add("Queues", busy...)
	return c
}

func queueLine(q store.QueueVitals) card.Line {
	oldest := time.Duration(q.OldestSeconds) * time.Second
	l := card.NewLine(card.Running, card.Strong(q.Name), card.Plain("  "+card.Number(q.Waiting)+" waiting"))
	if q.Waiting > 0 {
		l.Text = append(l.Text, card.Plain(", the oldest for "+oldest.String()))
	}
	if q.SetAside > 0 {
		l.Text = append(l.Text, card.Plain(" · "+card.Number(q.SetAside)+" set aside, with their causes in the log"))
	}
	if q.SetAside > 0 || oldest > lateAfter {
		l.Mark = card.Warning
	}
	return l
}
