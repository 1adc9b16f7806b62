package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

var (
	faultEvents = flag.Int("fault.events", 120, "how many events the fault tests send")
	faultKills  = flag.Int("fault.kills", 4, "how often they kill a process")
	faultSeed   = flag.Uint64("fault.seed", 1, "the seed of their events and faults")
)

func TestFaults(t *testing.T) {
	t.Parallel()
	newFaultRun(t, 1).run(nil)
}

// TestFaultsWithReplicas is not parallel, since it restarts the server that other tests use.
func TestFaultsWithReplicas(t *testing.T) {
	restart := strings.Fields(os.Getenv("PRODSEC_TEST_POSTGRES_RESTART"))
	if len(restart) == 0 {
		t.Skip("it runs under scripts/with-postgres")
	}

	r := newFaultRun(t, 3)
	loseReplica := func() {
		r.endRound()
		r.replicas[2].Kill()
		r.replicas = r.replicas[:2]
	}
	restartPostgres := func() {
		r.restarting.Go(func() {
			if err := exec.Command(restart[0], restart[1:]...).Run(); err != nil {
				t.Error(err)
			}
		})
	}
	r.run(map[int]func(){
		*faultEvents / 2:  restartPostgres,
		eventsWithKills(): loseReplica,
	})
}

// eventsWithKills is the number of events, from the first, after which a replica may be killed and started again.
func eventsWithKills() int { return *faultEvents * 9 / 10 }

// A faultRun sends mixed events to real processes, while Slack and the model fail and the processes are killed.
// Each kill strikes during long writes, which are killed too.
// The seed fixes the events, the faults and their order, but not what is under way when a fault strikes.
type faultRun struct {
	*Harness
	random   *rand.Rand
	replicas []Process
	sent     []sentEvent
	began    time.Time
	drained  time.Time // when the queues were last empty

	writes        []*longWrite
	round         round
	replicaKiller *killer
	restarting    sync.WaitGroup // while the database server restarts
}

const digestEvery = 5 * time.Second

func newFaultRun(t *testing.T, replicas int) *faultRun {
	t.Helper()
	settings := fmt.Sprintf(`
http: 0
advisories: {ecosystems: [npm], schedule: off}
ollama: {timeout: 1s}
notifications: {gather_for: 1s}
digests: [{channel: %s, schedule: '@every %s'}]`, Security, digestEvery)
	r := &faultRun{
		Harness: NewHarness(t, Roles+settings).OnRealClock(),
		random:  rand.New(rand.NewPCG(*faultSeed, 0)),
		began:   time.Now(),
		drained: time.Now(),
	}

	answers := modeltest.Says("Hm.")
	stopsShort := modeltest.Streams("")
	crashes := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	hangs := modeltest.After(nil, nil)
	model := r.UseModel()
	for range 2 * *faultEvents {
		model.Then(pick(r.random, answers, answers, answers, stopsShort, crashes, hangs))
	}

	r.MustRun("init", "--demo")
	r.writes = r.newLongWrites()
	for range replicas {
		r.replicas = append(r.replicas, r.Start("prodsec"))
	}
	return r
}

func pick[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

// run sends the events, and then checks everything. It calls before[n], if there is one, before event n.
func (r *faultRun) run(before map[int]func()) {
	r.TB.Helper()
	killAfter := r.random.Perm(eventsWithKills())[:*faultKills]
	for n := range *faultEvents {
		if step, ok := before[n]; ok {
			step()
		}
		r.WaitConnected()
		if n%500 == 10 {
			r.TimeOut("chat.postMessage", time.Minute)
		}

		r.sent = append(r.sent, r.send(n))
		if r.random.IntN(10) == 0 {
			r.injectSlackFault()
		}
		time.Sleep(time.Duration(r.random.IntN(20_000)) * time.Microsecond)

		if r.round.isDue() {
			r.endRound()
		}
		if slices.Contains(killAfter, n) {
			r.endRound()
			r.drainIfDue()
			r.beginRound()
		}
	}
	r.endRound()
	r.restarting.Wait()
	r.finish()
	r.check()
}

// maxKillingTime is about three leases. A job whose process dies on all of its five tries is rightly set aside, as the
// likely cause. So the kills pause before any job can meet that many.
const maxKillingTime = 40 * time.Second

func (r *faultRun) drainIfDue() {
	if time.Since(r.drained) > maxKillingTime {
		r.Drain()
		r.drained = time.Now()
	}
}

func (r *faultRun) injectSlackFault() {
	post := pick(r.random, "chat.postMessage", "chat.postMessage", "chat.postEphemeral", "response_url")
	method := pick(r.random,
		post, post, "users.info", "conversations.info", "conversations.replies", "conversations.history",
	)
	earlier := pick(r.random, r.sent...)

	switch r.random.IntN(12) {
	case 0:
		r.DropSocket()
	case 1, 2:
		r.RateLimit(method, 2, time.Second)
	case 3, 4:
		r.FailStatus(method, 1, http.StatusServiceUnavailable)
	case 5, 6, 7:
		r.LoseReply(post, 1)
	default:
		if earlier.TS != "" {
			r.Redeliver(earlier.Envelope, 1+r.random.IntN(3))
		}
	}
}

// finish lets the replicas do all the work that is left, and stops them.
func (r *faultRun) finish() {
	r.TB.Helper()
	r.DropSocket() // the loopback Slack then sends again what was never acknowledged
	for _, e := range r.sent {
		if e.TS != "" {
			r.WaitFor("the ack of an event", e.Acked)
		}
	}

	r.restartAfterLeases()
	r.WaitFor("a digest", func() bool { return countDigests(r.Harness) > 0 })
	r.Drain()
	for _, p := range r.replicas {
		if err := p.Terminate(); err != nil {
			r.TB.Errorf("after SIGTERM: %v\n%s", err, r.Log.String())
		}
	}
}

// restartAfterLeases kills every replica, and starts it again at a time when all their leases have ended.
func (r *faultRun) restartAfterLeases() {
	for _, p := range r.replicas {
		p.Kill()
	}
	r.Advance(time.Minute)

	connections := r.Connections()
	for i := range r.replicas {
		r.replicas[i] = r.Start("prodsec")
	}
	r.WaitFor("the replicas to connect", func() bool { return r.Connections() >= connections+len(r.replicas) })
}

// countDigests counts the messages in the security channel, which gets nothing else.
func countDigests(h *Harness) int {
	return CountFunc(h.Messages(), func(m slacktest.Message) bool { return m.Channel == Security })
}
