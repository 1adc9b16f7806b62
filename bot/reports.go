package bot

// This file has all that the door knows about the metrics subject: it posts the scheduled reports.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/metrics"
)

// A dueReport is the job of posting a report for one slot of a schedule. It is stored, so its JSON must not change.
type dueReport struct {
	// Channel is an id or a #name.
	Channel string          `json:"channel"`
	Request metrics.Request `json:"request"`
	// FromSettings is set if the settings ask for it, and not a reviewer.
	FromSettings bool `json:"from_settings,omitempty"`
}

const dueReports = store.Queue[dueReport]("report")

// scheduleReports queues each report when it is due, until ctx ends.
func (b *Bot) scheduleReports(ctx context.Context) {
	for {
		if err := b.queueDueReports(ctx); err != nil && ctx.Err() == nil {
			b.Log.Error("cannot schedule the reports", "error", err)
		}
		if err := tools.Sleep(ctx, 2*time.Second); err != nil {
			return
		}
	}
}

func (b *Bot) queueDueReports(ctx context.Context) error {
	subscriptions, err := store.ReadValue(ctx, b.DB, (*store.Tx).ReportSubscriptions)
	if err != nil {
		return err
	}
	var failures []error
	for _, r := range b.Config.Reports {
		subject := card.Join("report", r.Channel, string(r.Period), fingerprint(r.Label))
		failures = append(failures, b.queueIfDue(ctx, subject, r, true))
	}
	for _, s := range subscriptions {
		if schedule, isOn := s.Period.Schedule(b.Config.Zone); isOn {
			r := config.Report{Channel: s.Channel, Period: s.Period, Label: s.Label, Schedule: schedule}
			failures = append(failures, b.queueIfDue(ctx, s.Subject(), r, false))
		}
	}
	return errors.Join(failures...)
}

func (b *Bot) queueIfDue(ctx context.Context, subject string, r config.Report, fromSettings bool) error {
	_, err := dueReports.Tick(ctx, b.DB, subject, r.Schedule, func(_ string, slot time.Time) dueReport {
		request := metrics.LastWhole(r.Period, slot)
		request.Label = r.Label
		request.NoFindings = true
		return dueReport{Channel: r.Channel, Request: request, FromSettings: fromSettings}
	})
	return err
}

// postReport tells the admins if the report cannot be posted, since nobody would miss it for weeks.
func (b *Bot) postReport(ctx context.Context, job store.Job[dueReport]) error {
	err := b.tryReport(ctx, job)
	refusal, isRefused := errors.AsType[*tools.Refusal](err)
	if isRefused && refusal.Code != tools.Unavailable {
		err = b.TellAdmins(ctx, job.ID, unpostedReportCard(job.Payload.Channel, refusal))
	}
	if err != nil {
		return postponeIfTemporary(err)
	}
	return nil
}

// tryReport returns a refusal if no later try would do better.
func (b *Bot) tryReport(ctx context.Context, job store.Job[dueReport]) error {
	due := job.Payload
	channelID, err := b.ChannelID(ctx, due.Channel)
	if err != nil {
		return err
	}
	subscriptions, err := store.ReadValue(ctx, b.DB, (*store.Tx).ReportSubscriptions)
	if err != nil {
		return err
	}
	isReplaced := slices.ContainsFunc(subscriptions, func(s store.ReportSubscription) bool {
		return s.Channel == channelID && (due.FromSettings || s.Period == store.ReportsOff)
	})
	if isReplaced {
		return nil
	}
	if _, err := b.directory.checkCanPost(ctx, channelID); err != nil {
		return err
	}

	call := b.Gate.Call(tools.WithCaller(ctx, tools.System("schedule")), card.NewRequest("get_report", due.Request))
	if call.Refusal != nil {
		return call.Refusal
	}
	if call.Private() {
		return permanent(errors.New("the report is restricted"))
	}
	return b.outbox.send(ctx, job.ID, address{Channel: channelID, Single: true}, call.Card(b.layout))
}

func unpostedReportCard(channel string, cause *tools.Refusal) card.Card {
	c := card.Card{Mark: card.Warning, Title: "I did not post a scheduled report"}
	where := card.Span{Text: channel, Style: card.ChannelStyle}
	c.Add("", card.NewLine(card.None, where, card.Plain(": "+cause.Error())))
	c.Actions = []card.Action{card.FormButton("Change the schedule", "schedule_report")}
	return c
}

// reportSwitch takes no label after "on", because "report on Tier=1" asks for the report itself.
var reportSwitch = lazyregexp.New(
	`(?i)^reports? (?:on|(off)|(?:every|each) (week|month|quarter|year)(?: (?:for )?(.+=.+))?)$`)

// parseReportSwitch reads "report on", "report off" and "report every month for Tier=1".
func parseReportSwitch(text string) (to metrics.ScheduleRequest, ok bool) {
	parts := reportSwitch.FindStringSubmatch(tools.OneLine(text))
	if parts == nil {
		return metrics.ScheduleRequest{}, false
	}
	period := rules.Fold(cmp.Or(parts[1], parts[2], "quarter"))
	return metrics.ScheduleRequest{Period: config.ReportPeriod(period), Label: parts[3]}, true
}

// switchReport sets how often the channel of a question gets the report.
func (b *Bot) switchReport(ctx context.Context, job store.Job[question], to metrics.ScheduleRequest) (reply, error) {
	to.Channel = job.Payload.Reply.Channel
	return b.switchPosts(ctx, job, to.Period != store.ReportsOff, func(string) card.Request {
		return card.NewRequest("schedule_report", to)
	})
}
