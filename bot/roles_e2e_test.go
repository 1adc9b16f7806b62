package bot_test

import (
	"strings"
	"testing"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestWorkspaceAdminsAreAdminsOnlyWithNoRoles(t *testing.T) {
	t.Parallel()
	for settings, insider := range map[string]bool{"": true, Roles: false} {
		h := ServeSample(t, settings)
		h.AddUser(slacktest.User{ID: "UBOSS", Admin: true})
		h.Command("UBOSS", General, "/prodsec", "info PROD-001")
		Want(t, "sees the test URL", strings.Contains(h.Expect("CloudSync Pro").Content(), "staging"), insider)
	}
}

func TestReviewersClicksShareOneLookAtTheGroup(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	queue := h.Slash(Reviewer, "/prodsec", "queue", "Security's queue")
	began := time.Now()
	const clicks = 25
	for range clicks {
		h.Click(Reviewer, queue, "Portfolio")
		h.ExpectPrivate(Reviewer)
	}

	// Slack allows one call every three seconds.
	allowed := 2 + int(time.Since(began)/(3*time.Second))
	if calls := h.Calls("usergroups.users.list"); calls > allowed {
		t.Errorf("%d calls for %d clicks", calls, clicks)
	}
}

func TestRoleEndsAtOnceOnEveryReplica(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*Harness) *slacktest.Envelope{
		"removed":  func(h *Harness) *slacktest.Envelope { return h.SetGroup("SREVIEWERS", Bob) },
		"disabled": func(h *Harness) *slacktest.Envelope { return h.DisableGroup("SREVIEWERS") },
		// Slack's documentation gives the counts as strings, which its Go library cannot read.
		"counts as text": func(h *Harness) *slacktest.Envelope {
			h.SetEvents()
			h.SetGroup("SREVIEWERS")
			return h.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "subteam_members_changed",
				"subteam_id": "SREVIEWERS", "removed_users": ["URILEY"], "removed_users_count": "1"}}`)
		},
		"an odd profile": func(h *Harness) *slacktest.Envelope {
			h.AddUser(slacktest.User{ID: Reviewer, Guest: true})
			return h.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "user_change",
				"user": {"id": "URILEY", "is_restricted": true, "profile": {"title": 7}}}}`)
		},
		"made a guest": func(h *Harness) *slacktest.Envelope {
			return h.ChangeUser(slacktest.User{ID: Reviewer, Guest: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := ServeSample(t, Roles)
			h.Serve()
			h.WaitFor("both replicas", func() bool { return h.Connections() == 2 })

			Want(t, "before", replicasShowingTheQueue(h), 2)
			remove(h).Ack()
			Want(t, "after", replicasShowingTheQueue(h), 0)
		})
	}
}

// replicasShowingTheQueue asks each of two replicas for the queue, as the reviewer. The sockets take turns.
func replicasShowingTheQueue(h *Harness) int {
	h.TB.Helper()
	n := 0
	for range 2 {
		reply := h.Slash(Reviewer, "/prodsec", "queue")
		n += strings.Count(reply.Content(), "Security's queue")
	}
	return n
}
