package main

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
)

// check fails the test if an acknowledged event was lost, or if anything was done or said twice.
func (r *faultRun) check() {
	r.TB.Helper()
	for line := range strings.Lines(r.Log.String()) {
		if strings.Contains(line, "job set aside") {
			r.TB.Log(line)
		}
	}
	messages := r.Messages()
	writes := slices.DeleteFunc(r.AuditRecords("submit_evidence"), func(record store.AuditRecord) bool {
		return record.Outcome != store.OutcomeOK || record.ProductID == uploadsProduct
	})

	owed := map[string]int{} // by asker: the replies that may be missing only if a notice says so
	effectsByKind := map[eventKind]int{}
	for n, e := range r.sent {
		effects := e.countEffects(messages, writes)
		effectsByKind[e.kind] += effects
		isMissing := effects == 0 && e.Acked()
		switch {
		case effects > 1, isMissing && !e.ephemeral:
			r.TB.Errorf("event %d, a %s, took effect %d times", n, e.kind, effects)
		case isMissing:
			owed[e.asker]++
		}
	}

	confirmations := r.checkMessages(messages)
	Want(r.TB, "confirmations of direct writes", confirmations[r.DM(Bob)], effectsByKind[directWrite])
	owed[Reviewer] = effectsByKind[writingClick] - confirmations[General]
	notices := r.checkNotices(messages, owed)

	r.TB.Logf("%d events, %d acknowledged, %d kills, %d sockets, %d writes, %d messages, %d digests; "+
		"%d ephemeral replies gave way to a notice",
		len(r.sent), CountFunc(r.sent, sentEvent.Acked), *faultKills, r.Connections(),
		len(writes), len(messages), countDigests(r.Harness), notices,
	)
	for _, w := range r.writes {
		r.TB.Logf("%s: %d ended well, %d took effect with no answer, and %d left nothing",
			w.name, w.answered, w.unanswered, w.undone,
		)
	}
}

// countEffects counts the event's writes, or else its replies.
func (e sentEvent) countEffects(messages []slacktest.Message, writes []store.AuditRecord) int {
	if e.link != "" {
		return CountFunc(writes, func(w store.AuditRecord) bool { return strings.Contains(w.Arguments, e.link) })
	}
	replies := CountFunc(messages, e.isReply)
	if e.kind == slashCommand && e.Acked() && strings.Contains(string(e.Ack()), "went wrong") {
		replies++ // with the database away, that is its answer
	}
	return replies
}

// checkNotices checks that each asker was told of each reply that they lack. It returns the number of those replies.
func (r *faultRun) checkNotices(messages []slacktest.Message, owed map[string]int) int {
	r.TB.Helper()
	total := 0
	for asker, missing := range owed {
		told := CountFunc(messages, func(m slacktest.Message) bool {
			return m.Channel == r.DM(asker) && strings.Contains(m.Text, "Slack did not confirm")
		})
		if told < missing {
			r.TB.Errorf("%s lacks %d replies, and was told of %d", asker, missing, told)
		}
		total += missing
	}
	return total
}

var (
	submittedID = regexp.MustCompile(`You submitted .* \((EVD-\d+)\)`)
	auditHead   = regexp.MustCompile(`\d+-[0-9a-f]{16,}`)
	// A mark is made from a digest's slot, or from a notice's batch and reader. A repeated post has the same mark.
	postMark = regexp.MustCompile(`"mark":"\w+"`)
)

// checkMessages looks for anything said twice, and verifies the audit log against each digest's head.
// It returns the number of confirmed writes, by channel.
func (r *faultRun) checkMessages(messages []slacktest.Message) map[string]int {
	r.TB.Helper()
	seen := map[string]bool{}
	wantOnce := func(key string, m slacktest.Message) {
		if key != "" && seen[key] {
			r.TB.Error("said twice:", m)
		}
		seen[key] = true
	}

	confirmations := map[string]int{}
	verify := []string{"audit", "verify"}
	for _, m := range messages {
		wantOnce(string(postMark.Find(m.Raw)), m)
		submitted := submittedID.FindStringSubmatch(m.Content())
		switch {
		case submitted != nil:
			wantOnce(submitted[1], m)
			confirmations[m.Channel]++
		case m.Channel == Security:
			head := auditHead.FindString(m.Content())
			wantOnce(head, m)
			verify = append(verify, "--head", head)
		case strings.Contains(m.Text, "went wrong") && m.Via != "ack" && m.Via != "response_url":
			r.TB.Error("a job was given up:", m)
		}
	}

	// A schedule counts from the whole second before it starts. The minute that was skipped adds one slot.
	slots := int(time.Since(r.began.Truncate(time.Second))/digestEvery) + 1
	if posted := countDigests(r.Harness); posted > slots {
		r.TB.Errorf("%d digests in %d slots", posted, slots)
	}
	r.MustRun(verify...)
	return confirmations
}
