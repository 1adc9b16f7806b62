package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"prodsec/store"
)

// How often a job may fail. The waits between tries start at a second and double.
const (
	// requestTries is for a job that a person is waiting for.
	requestTries = 5
	// deliveryTries is for a job that must outlast an outage of Slack.
	deliveryTries = 14
)

// A worker is a [store.Worker] of any queue.
type worker interface {
	Run(context.Context, *store.DB, *slog.Logger)
}

// Run serves until ctx ends, or until Slack refuses the app token.
func (b *Bot) Run(ctx context.Context) error {
	if b.Config.Slack.AppToken == "" {
		return errors.New("SLACK_APP_TOKEN is not set; " + appTokenHint)
	}
	b.directory.userList.maxWait = 5 * time.Second // listing a large workspace takes minutes, and posts must go on

	// Posting stops last, so that it still delivers what the other workers finish while they stop.
	postCtx, stopPosting := context.WithCancel(context.WithoutCancel(ctx))
	var posting sync.WaitGroup
	defer posting.Wait()
	defer stopPosting()
	posting.Go(func() { b.postWorker().Run(postCtx, b.DB, b.Log) })

	ctx, stopWorking := context.WithCancel(ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer stopWorking()
	for _, w := range slices.Concat(b.workers(), b.newsWorkers(), b.commentWorkers()) {
		working.Go(func() { w.Run(ctx, b.DB, b.Log) })
	}
	working.Go(func() { b.gatherNews(ctx) })
	working.Go(func() { b.scheduleReports(ctx) })

	return b.listen(ctx)
}

func (b *Bot) postWorker() worker {
	return store.Worker[post]{
		Queue:       posts,
		Concurrency: 4,
		MaxTries:    deliveryTries,
		Handle:      b.outbox.deliver,
		GaveUp:      b.giveUpPost,
		Flush:       true,
	}
}

func (b *Bot) workers() []worker {
	return []worker{
		store.Worker[question]{
			Queue:       questions,
			Concurrency: 16, // more than may wait for the model, so that a plain question never waits for it
			MaxTries:    requestTries,
			Handle:      b.answerQuestion,
			GaveUp:      b.giveUpQuestion,
		},
		store.Worker[writeJob]{
			Queue:       writeJobs,
			Concurrency: 4,
			MaxTries:    requestTries,
			Handle:      b.runWriteJob,
			GaveUp:      b.giveUpWriteJob,
		},
		store.Worker[slowCommand]{
			Queue:       slowCommands,
			Concurrency: 2,
			MaxTries:    requestTries,
			Handle:      b.resumeCommand,
			GaveUp:      b.giveUpCommand,
		},
		store.Worker[[]store.StoppedDigest]{
			Queue:       stopReports,
			Concurrency: 1,
			MaxTries:    deliveryTries,
			Handle:      b.reportStops,
		},
		store.Worker[dueReport]{
			Queue:       dueReports,
			Concurrency: 1,
			MaxTries:    deliveryTries,
			Handle:      b.postReport,
		},
		store.Worker[struct{}]{
			Queue:       ownerReports,
			Concurrency: 1,
			MaxTries:    deliveryTries,
			Handle:      b.reportOwners,
		},
	}
}

func (b *Bot) giveUpQuestion(ctx context.Context, job store.Job[question]) {
	b.reportFailedJob(ctx, job.ID, job.Payload.Reply.privately())
}

func (b *Bot) giveUpWriteJob(ctx context.Context, job store.Job[writeJob]) {
	b.reportFailedJob(ctx, job.ID, address{Asker: job.Payload.AskedBy()})
}

func (b *Bot) giveUpCommand(ctx context.Context, job store.Job[slowCommand]) {
	b.reportFailedJob(ctx, job.Payload.replyID(), job.Payload.address())
}

// giveUpPost tells the asker in a direct message. It skips a post that was itself a new direct message, such as news
// or the report of a failure, and one that is out of date.
func (b *Bot) giveUpPost(ctx context.Context, job store.Job[post]) {
	to := job.Payload.To
	if to.Asker == "" || to.isNewDirectMessage() || time.Since(job.Payload.Queued) >= maxPostAge {
		return
	}
	b.reportFailedJob(ctx, job.ID+":abandoned", address{Asker: to.Asker})
}

// reportFailedJob tells a person that their request will get no other answer.
func (b *Bot) reportFailedJob(ctx context.Context, id string, to address) {
	notice := b.errorCard(errors.New("job " + id + " kept failing"))
	if err := b.outbox.send(ctx, id, to, notice); err != nil {
		b.Log.Error("cannot report a failed job", "error", err)
	}
}
