package bot_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

const cannotReach = "whom I cannot reach in Slack"

// serveOneProduct serves one product, whose owners are these and Alice.
func serveOneProduct(t *testing.T, owners string) *Harness {
	t.Helper()
	h := NewHarness(t, Roles)
	h.MustRun("init")
	h.Call("save_product", `{"name": "Billing", "owners": ["alice@example.com", `+owners+`]}`)
	h.Serve()
	return h
}

func TestReviewersHearOnceOfOwnersWhoMissNews(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testReviewersHearOnceOfOwnersWhoMissNews)
}

func testReviewersHearOnceOfOwnersWhoMissNews(t *testing.T) {
	h := serveOneProduct(t, `"pat@example.com", "UGUEST"`)
	h.Call("create_assessment", `{"product_id": "Billing"}`)
	h.BlockService("Billing", "SAST", "no access")
	h.ExpectNotice(Reviewer, "2 owners "+cannotReach, "pat@example.com", "UGUEST", "Billing")
	h.ExpectNotice(Alice, "no access")

	h.BlockService("Billing", "DAST", "no test site")
	h.ExpectNotice(Alice, "no test site")
	Want(t, "reports", h.CountPosts(cannotReach), 1)
	h.Slash(Reviewer, "/prodsec", "queue", "2 owners "+cannotReach)
	WantNoText(t, "a member is shown them", h.Slash(Alice, "/prodsec", "queue").Content(), cannotReach)

	h.ChangeUser(slacktest.User{ID: "UPAT", Email: "Pat@example.com"}).Ack()
	h.Slash(Reviewer, "/prodsec", "queue", "1 owner "+cannotReach, "UGUEST")
	h.Call("reassign_owner", `{"from": "UGUEST", "to": "bob@example.com"}`)
	WantNoText(t, "once it is fixed", h.Slash(Reviewer, "/prodsec", "queue").Content(), cannotReach)
}

func TestHomeShowsUnknownOwnersBeforeAnyNewsIsLost(t *testing.T) {
	t.Parallel()
	h := serveOneProduct(t, `"pat@example.com"`)
	useOldManifest(h)
	h.OpenHome(Admin)
	h.ClickNear(Admin, h.WaitHome(Admin, "1 owner "+cannotReach), "pat@example.com", "Change owners")
	h.WaitModal(Admin, "Owners")

	h.AddUser(slacktest.User{ID: "UPAT", Email: "pat@example.com"})
	h.OpenHome(Reviewer)
	h.WaitHome(Reviewer, "Security's queue")
	h.WaitFor("the owner to be found", func() bool {
		return !strings.Contains(h.Call("get_worklist", "{}"), "pat@example.com")
	})
}

func TestHomeDoesNotWaitForTheCheckOfOwners(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		h := serveOneProduct(t, `"pat@example.com"`)
		h.Settle()
		h.Delay("users.lookupByEmail", 5*time.Second)
		for visit := range 2 {
			h.OpenHome(Reviewer)
			synctest.Wait()
			Want(t, "times that Home was drawn", h.Calls("views.publish"), visit+1)
		}

		time.Sleep(10 * time.Second)
		Want(t, "lookups", h.Calls("users.lookupByEmail"), 1)
		Want(t, "times that Home was drawn, after a slow check", h.Calls("views.publish"), 2)
		WantText(t, "the worklist", h.Call("get_worklist", "{}"), "pat@example.com")
	})
}
