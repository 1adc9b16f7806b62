package bot

import (
	"context"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/queue"
)

// overdueReports has a job for each time at which tasks have become overdue. All tasks are due at the end of a day,
// so that is at most once a day.
const overdueReports = store.Queue[queue.OverdueQuery]("overdue")

// gatherOverdue queues one report of all the tasks that have become overdue since the last. It waits for
// working hours.
func (b *Bot) gatherOverdue(ctx context.Context) error {
	isDue, err := store.ReadValue(ctx, b.DB, func(tx *store.Tx) (bool, error) {
		if !rules.InWorkingHours(tx.Now, b.Config.Zone) {
			return false, nil
		}
		return tx.HasUntoldOverdue()
	})
	if err != nil || !isDue {
		return err
	}
	// A task may have ended by itself while the bot was not running.
	if err := queue.CheckClocks(ctx, b.DB, b.Gate); err != nil {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		isNew, err := tx.MarkOverdueTold()
		if err != nil || !isNew {
			return err
		}
		report := queue.OverdueAt(tx.Now)
		_, err = overdueReports.Add(tx, "overdue:"+report.ToldAt, report)
		return err
	})
}

// reportOverdue tells the admins of those of the job's tasks that are still overdue.
func (b *Bot) reportOverdue(ctx context.Context, job store.Job[queue.OverdueQuery]) error {
	call := b.Gate.Call(tools.WithCaller(ctx, tools.System("notices")), queue.OverdueRequest(job.Payload))
	news, err := tools.Value[queue.OverdueNews](call)
	if err != nil || news.Total == 0 {
		return err
	}
	if err := b.TellAdmins(ctx, job.ID, call.Card(b.layout)); err != nil {
		return postponeIfTemporary(err)
	}
	return nil
}
