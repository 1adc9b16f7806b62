package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
)

func TestReviewersClicksShareOneLookAtTheGroup(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	queue := o.card(reviewer, "/prodsec", "queue", "Security's queue")
	began := time.Now()
	const clicks = 25
	for range clicks {
		o.Click(reviewer, queue, "Portfolio")
		o.Next(func(m slacktest.Message) bool { return m.OnlyFor == reviewer })
	}
	// Slack allows one every three seconds.
	if calls := o.Calls("usergroups.users.list"); calls > 2+int(time.Since(began)/(3*time.Second)) {
		t.Errorf("%d calls for %d clicks", calls, clicks)
	}
}

func TestRoleEndsAtOnceOnEveryReplica(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*office) *slacktest.Envelope{
		"removed":  func(o *office) *slacktest.Envelope { return o.SetGroup("SREVIEWERS", bob) },
		"disabled": func(o *office) *slacktest.Envelope { return o.DisableGroup("SREVIEWERS") },
		// Slack's documentation gives the counts as strings, which its Go library cannot read.
		"counts as text": func(o *office) *slacktest.Envelope {
			o.SetEvents()
			o.SetGroup("SREVIEWERS")
			return o.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "subteam_members_changed",
				"subteam_id": "SREVIEWERS", "removed_users": ["URILEY"], "removed_users_count": "1"}}`)
		},
		"an odd profile": func(o *office) *slacktest.Envelope {
			o.AddUser(slacktest.User{ID: reviewer, Guest: true})
			return o.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "user_change",
				"user": {"id": "URILEY", "is_restricted": true, "profile": {"title": 7}}}}`)
		},
		"made a guest": func(o *office) *slacktest.Envelope { return o.ChangeUser(slacktest.User{ID: reviewer, Guest: true}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := sampleOffice(t, roles)
			o.serve()
			o.waitFor("both replicas", func() bool { return o.Connections() == 2 })
			replicasWithQueue := func() (n int) {
				for range 2 { // the sockets take turns
					n += strings.Count(o.card(reviewer, "/prodsec", "queue").Content(), "Security's queue")
				}
				return n
			}
			want(t, "before", replicasWithQueue(), 2)
			remove(o).Ack()
			want(t, "after", replicasWithQueue(), 0)
		})
	}
}

const unreachable = "whom I cannot reach in Slack"

// soleProduct serves one product, whose owners are these and Alice.
func soleProduct(t *testing.T, owners string) *office {
	t.Helper()
	o := newOffice(t, roles)
	o.must("init")
	o.must("call", "save_product", `{"name": "Billing", "owners": ["alice@example.com", `+owners+`]}`)
	o.serve()
	return o
}

func TestReviewersHearOnceOfOwnersWhoMissNews(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testReviewersHearOnceOfOwnersWhoMissNews)
}

func testReviewersHearOnceOfOwnersWhoMissNews(t *testing.T) {
	o := soleProduct(t, `"pat@example.com", "UGUEST"`)
	o.must("call", "create_assessment", `{"product_id": "Billing"}`)
	o.must("call", "update_service_status", `{"product_id": "Billing", "service": "SAST", "status": "blocked", "reason": "no access"}`)
	o.tells(reviewer, "2 owners "+unreachable, "pat@example.com", "UGUEST", "Billing")
	o.tells(alice, "no access")

	o.must("call", "update_service_status", `{"product_id": "Billing", "service": "DAST", "status": "blocked", "reason": "no test site"}`)
	o.tells(alice, "no test site")
	want(t, "reports", o.posted(unreachable), 1)
	o.card(reviewer, "/prodsec", "queue", "2 owners "+unreachable)
	want(t, "a member is shown them", strings.Contains(o.card(alice, "/prodsec", "queue").Content(), unreachable), false)

	o.ChangeUser(slacktest.User{ID: "UPAT", Email: "Pat@example.com"}).Ack()
	o.card(reviewer, "/prodsec", "queue", "1 owner "+unreachable, "UGUEST")
	o.must("call", "reassign_owner", `{"from": "UGUEST", "to": "bob@example.com"}`)
	want(t, "shown once mended", strings.Contains(o.card(reviewer, "/prodsec", "queue").Content(), unreachable), false)
}

func TestHomeShowsUnknownOwnersBeforeAnyNewsIsLost(t *testing.T) {
	t.Parallel()
	o := soleProduct(t, `"pat@example.com"`)
	o.withTheLastManifest()
	o.OpenHome(ada)
	o.ClickNear(ada, o.WaitHome(ada, "1 owner "+unreachable), "pat@example.com", "Change owners")
	o.WaitModal(ada, "Owners")

	o.AddUser(slacktest.User{ID: "UPAT", Email: "pat@example.com"})
	o.OpenHome(reviewer)
	o.WaitHome(reviewer, "Security's queue")
	o.waitFor("the owner to be found", func() bool { return !strings.Contains(o.must("call", "get_worklist", "{}"), "pat@example.com") })
}
