package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/blockkit"
	"prodsec/bot/slacktest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
)

var (
	faultEvents = flag.Int("fault.events", 120, "how many events the fault tests send")
	faultKills  = flag.Int("fault.kills", 4, "how often they kill a process")
	faultSeed   = flag.Uint64("fault.seed", 1, "the seed of their events and faults")
)

func TestFaults(t *testing.T) {
	t.Parallel()
	newStorm(t, 1).blow(nil)
}

// TestFaultsWithReplicas is not parallel, since it restarts the server that other tests use.
func TestFaultsWithReplicas(t *testing.T) {
	restart := strings.Fields(os.Getenv("PRODSEC_TEST_POSTGRES_RESTART"))
	if len(restart) == 0 {
		t.Skip("it runs under scripts/with-postgres")
	}
	s, restarted := newStorm(t, 3), make(chan error, 1)
	s.blow(map[int]func(){
		*faultEvents / 3: func() {
			s.replicas[2].kill()
			s.replicas = s.replicas[:2]
		},
		*faultEvents / 2: func() { go func() { restarted <- exec.Command(restart[0], restart[1:]...).Run() }() },
		*faultEvents - 1: func() {
			if err := <-restarted; err != nil {
				t.Fatal(err)
			}
		},
	})
}

// A storm is mixed events for real processes, among faults. The seed fixes which and in what order, but not what is under way when each strikes.
type storm struct {
	*office
	random   *rand.Rand
	replicas []process
	sent     []sentEvent
	began    time.Time
}

// A sentEvent knows its own reply and its own write from all others.
type sentEvent struct {
	*slacktest.Envelope
	kind, asker string
	isReply     func(slacktest.Message) bool // nil if replies cannot be told apart
	// ephemeral replies cannot be looked for, so one that is in doubt becomes a notice.
	ephemeral bool
	link      string
}

const (
	digestEvery = 5 * time.Second
	inDoubt     = "Slack did not confirm"
)

func newStorm(t *testing.T, replicas int) *storm {
	t.Helper()
	settings := fmt.Sprintf("ollama: {timeout: 1s}\nnotifications: {gather_for: 1s}\ndigests: [{channel: %s, schedule: '@every %s'}]\n", security, digestEvery)
	s := &storm{office: newOffice(t, roles+settings).onRealClock(), random: rand.New(rand.NewPCG(*faultSeed, 0)), began: time.Now()}
	dies := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	moods := []modeltest.Step{modeltest.Says("Hm."), modeltest.Says("Hm."), modeltest.Says("Hm."), modeltest.Streams(""), dies, modeltest.After(nil, nil)}
	model := s.withModel()
	for range 2 * *faultEvents {
		model.Then(moods[s.random.IntN(len(moods))])
	}
	s.must("init", "--demo")
	for range replicas {
		s.replicas = append(s.replicas, s.start("prodsec"))
	}
	return s
}

// blow sends the events, with what else is to happen before some of them, and then checks everything.
func (s *storm) blow(before map[int]func()) {
	s.tb.Helper()
	killAfter := s.random.Perm(*faultEvents)[:*faultKills]
	for n := range *faultEvents {
		if happen := before[n]; happen != nil {
			happen()
		}
		if s.WaitConnected(); n%500 == 10 {
			s.TimeOut("chat.postMessage", time.Minute)
		}
		if s.sent = append(s.sent, s.send(n)); s.random.IntN(10) == 0 {
			s.misbehave()
		}
		time.Sleep(time.Duration(s.random.IntN(20_000)) * time.Microsecond)
		if slices.Contains(killAfter, n) {
			victim := s.random.IntN(len(s.replicas))
			s.replicas[victim].kill()
			s.replicas[victim] = s.start("prodsec")
		}
	}
	s.DropSocket() // which is when the loopback Slack sends again what was never acknowledged
	for _, e := range s.sent {
		if e.TS != "" {
			s.waitFor("the ack of an event", e.Acked)
		}
	}
	s.restartLater()
	s.waitFor("a digest", func() bool { return len(s.digests()) > 0 })
	s.drain()
	for _, p := range s.replicas {
		if err := p.terminate(); err != nil {
			s.tb.Errorf("after SIGTERM: %v\n%s", err, s.log.String())
		}
	}
	s.check()
}

// restartLater kills every replica, and starts it again at a time when all their leases have ended.
func (s *storm) restartLater() {
	for _, p := range s.replicas {
		p.kill()
	}
	s.Advance(time.Minute)
	connections := s.Connections()
	for i := range s.replicas {
		s.replicas[i] = s.start("prodsec")
	}
	s.waitFor("the replicas to connect", func() bool { return s.Connections() >= connections+len(s.replicas) })
}

func (s *storm) send(n int) (e sentEvent) {
	nobody, link := fmt.Sprint("PROD-", 70000+n), fmt.Sprintf("https://wiki.example.com/%d/end", n)
	naming := func(m slacktest.Message) bool { return strings.Contains(m.Text, nobody) }
	thread := fmt.Sprintf("%d.%06d", s.began.Unix(), n)
	// Each has an asker of its own, so that a notice to them can excuse only this reply.
	asker := fmt.Sprint("UASKER", n)
	s.AddUser(slacktest.User{ID: asker})
	// Any reply in a channel is ephemeral if Slack fails to say who can read there.
	mention := func(kind, channel, text string) sentEvent {
		return sentEvent{s.Mention(asker, channel, text, slacktest.InThread(thread)), kind, asker, func(m slacktest.Message) bool { return m.ThreadTS == thread }, true, ""}
	}
	switch kinds := []string{"mention", "mention", "model", "private", "message", "written message", "command", "click"}; kinds[s.random.IntN(len(kinds))] {
	case "mention":
		e = mention("mention", general, "is PROD-002 ready?")
	case "model":
		e = mention("question for the model", general, "ponder")
	case "private":
		e = mention("question in a shared channel", partners, "is PROD-001 ready?")
	case "message":
		e = sentEvent{Envelope: s.DirectMessage(member, "is "+nobody+" ready?"), kind: "message", isReply: naming}
	case "written message":
		e = sentEvent{Envelope: s.DirectMessage(bob, "threat model for PROD-002: "+link), kind: "written message", link: link}
	case "command":
		e = sentEvent{s.Command(asker, general, "/readiness", nobody), "command", asker, naming, true, ""}
	case "click":
		evidence := evidence.Request{ProductRef: tools.ProductRef{ProductID: "PROD-004"}, Type: "sbom", URL: link}
		offer := card.Card{Actions: []card.Action{{Label: "Submit", Intent: card.Intent{Calls: []card.Request{card.NewRequest("submit_evidence", evidence)}}}}}
		raw, _ := json.Marshal(map[string]any{"blocks": blockkit.Single(offer).Blocks})
		e = sentEvent{Envelope: s.Click(reviewer, slacktest.Message{Channel: general, Raw: raw}, "Submit"), kind: "click", asker: reviewer, link: link}
	}
	return e
}

func (s *storm) misbehave() {
	post := []string{"chat.postMessage", "chat.postMessage", "chat.postEphemeral", "response_url"}[s.random.IntN(4)]
	method := []string{post, post, "users.info", "conversations.info", "conversations.replies", "conversations.history"}[s.random.IntN(6)]
	switch earlier := s.sent[s.random.IntN(len(s.sent))]; s.random.IntN(12) {
	case 0:
		s.DropSocket()
	case 1, 2:
		s.RateLimit(method, 2, time.Second)
	case 3, 4:
		s.FailStatus(method, 1, http.StatusServiceUnavailable)
	case 5, 6, 7:
		s.LoseReply(post, 1)
	default:
		if earlier.TS != "" {
			s.Redeliver(earlier.Envelope, 1+s.random.IntN(3))
		}
	}
}

func (s *storm) digests() []slacktest.Message {
	return slices.DeleteFunc(s.Messages(), func(m slacktest.Message) bool { return m.Channel != security })
}

var (
	submitted = regexp.MustCompile(`You submitted .* \((EVD-\d+)\)`)
	postMark  = regexp.MustCompile(`"mark":"\w+"`)
	auditHead = regexp.MustCompile(`\d+-[0-9a-f]{16,}`)
)

func (s *storm) check() {
	s.tb.Helper()
	var writes []string
	err := s.database().Read(s.tb.Context(), func(tx *store.Tx) error {
		return tx.AuditLog(func(r store.AuditRecord) {
			if r.Tool == "submit_evidence" && r.Outcome == store.OutcomeOK {
				writes = append(writes, r.Arguments)
			}
		})
	})
	if err != nil {
		s.tb.Fatal(err)
	}
	messages := s.Messages()
	// owed counts, by asker, the replies that may be missing only if a notice says so.
	owed, acked, written := map[string]int{}, 0, map[string]int{}
	for n, e := range s.sent {
		effects := countOf(writes, func(arguments string) bool { return strings.Contains(arguments, e.link) })
		if e.link == "" {
			effects = countOf(messages, e.isReply)
		} else {
			written[e.kind] += effects
		}
		if e.kind == "command" && e.Acked() && strings.Contains(string(e.Ack()), "went wrong") {
			effects++ // with the database away, that is its answer
		}
		switch {
		case effects > 1, effects == 0 && e.Acked() && !e.ephemeral:
			s.tb.Errorf("event %d, a %s, took effect %d times", n, e.kind, effects)
		case effects == 0 && e.Acked():
			owed[e.asker]++
		}
		if e.Acked() {
			acked++
		}
	}
	confirmations := s.checkMessages(messages)
	want(s.tb, "confirmations of written messages", confirmations[s.DM(bob)], written["written message"])
	owed[reviewer] = written["click"] - confirmations[general]
	notices := 0
	for asker, missing := range owed {
		told := countOf(messages, func(m slacktest.Message) bool { return m.Channel == s.DM(asker) && strings.Contains(m.Text, inDoubt) })
		if notices += missing; told < missing {
			s.tb.Errorf("%s lacks %d replies, and was told of %d", asker, missing, told)
		}
	}
	s.tb.Logf("%d events, %d acknowledged, %d kills, %d sockets, %d writes, %d messages, %d digests; %d ephemeral replies gave way to a notice",
		len(s.sent), acked, *faultKills, s.Connections(), len(writes), len(messages), len(s.digests()), notices)
}

// checkMessages looks for anything said twice, and has the audit log verified against each digest's head. It counts confirmed writes, by channel.
func (s *storm) checkMessages(messages []slacktest.Message) map[string]int {
	s.tb.Helper()
	seen, confirmations, verify := map[string]bool{}, map[string]int{}, []string{"audit", "verify"}
	for _, m := range messages {
		var once string
		if id := submitted.FindStringSubmatch(m.Content()); id != nil {
			once = id[1]
			confirmations[m.Channel]++
		} else if m.Channel == security {
			once = auditHead.FindString(m.Content())
			verify = append(verify, "--head", once)
		} else if strings.Contains(m.Text, "went wrong") && m.Via != "ack" && m.Via != "response_url" {
			s.tb.Error("a job was given up:", m)
		}
		// A mark is made from a digest's slot, or a notification's batch and reader, so a second telling has the same.
		for _, key := range []string{once, string(postMark.Find(m.Raw))} {
			if key != "" && seen[key] {
				s.tb.Error("said twice:", m)
			}
			seen[key] = true
		}
	}
	slots := int(time.Since(s.began)/digestEvery) + 1 // and one for the minute that was skipped
	if posted := len(s.digests()); posted > slots {
		s.tb.Errorf("%d digests in %d slots", posted, slots)
	}
	s.must(verify...)
	return confirmations
}

func countOf[T any](all []T, is func(T) bool) (n int) {
	for _, item := range all {
		if is(item) {
			n++
		}
	}
	return n
}
