package store

import (
	"fmt"

	"prodsec/config"
)

// A ReportSubscription is the report that a reviewer has asked for in a channel.
// It takes the place of any that the settings give that channel.
type ReportSubscription struct {
	Channel string `json:"channel"`
	// Period is [ReportsOff] for a channel that gets none.
	Period config.ReportPeriod `json:"period"`
	Label  string              `json:"label,omitempty"`
}

// ReportsOff is the period of a channel that gets no report.
const ReportsOff config.ReportPeriod = "off"

// Subject is what to give [Queue.Tick] for the subscription's schedule.
func (s ReportSubscription) Subject() string { return "report in " + s.Channel }

// SubscribeToReport replaces the channel's subscription. Its schedule starts from now, so no past slot is made up for.
func (tx *Tx) SubscribeToReport(s ReportSubscription) error {
	const restart = `DELETE FROM schedules WHERE name LIKE $1 ESCAPE '\'`
	if err := tx.exec(restart, likeEscaper.Replace(s.Subject())+" %"); err != nil {
		return fmt.Errorf("restart the schedule of reports: %w", err)
	}

	const upsert = `
		INSERT INTO report_subscriptions (channel, period, label) VALUES ($1, $2, $3)
		ON CONFLICT (channel) DO UPDATE SET period = $2, label = $3`
	if err := tx.exec(upsert, s.Channel, string(s.Period), s.Label); err != nil {
		return fmt.Errorf("save subscription to reports: %w", err)
	}
	return nil
}

// ReportSubscriptions returns every subscription, ordered by the channel's id.
func (tx *Tx) ReportSubscriptions() ([]ReportSubscription, error) {
	columns := func(s *ReportSubscription) []any { return list(&s.Channel, &s.Period, &s.Label) }
	all, err := queryRows(tx, columns, `SELECT channel, period, label FROM report_subscriptions ORDER BY channel`)
	if err != nil {
		return nil, fmt.Errorf("load subscriptions to reports: %w", err)
	}
	return all, nil
}
