package clitest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"prodsec/bot/slacktest"
	"prodsec/tools/nettest"
)

// The people in the Slack workspace. In the sample data, Alice owns PROD-001 and Bob owns PROD-002.
const (
	Admin    = "UADMIN"
	Reviewer = "URILEY"
	Alice    = "UALICE"
	Bob      = "UBOB"
	Member   = "UMEMBER"
	Guest    = "UGUEST"
	// Outsider belongs to another organisation, and claims Alice's e-mail address.
	Outsider = "UOUTSIDER"
)

// The channels in the Slack workspace.
const (
	General  = "CGENERAL"
	Security = "CSECURITY" // private
	Partners = "CPARTNERS" // shared with another organisation
)

// Roles is the line of settings that gives [Admin] and [Reviewer] their roles.
const Roles = "roles: {admins: [UADMIN], reviewers: [SREVIEWERS]}\n"

func newWorkspace(tb testing.TB) *slacktest.Server {
	s := slacktest.New(tb)
	s.AddUser(slacktest.User{ID: Admin, Name: "Ada Admin", Email: "ada@example.com"})
	s.AddUser(slacktest.User{ID: Reviewer, Name: "Riley Okafor", Email: "riley@example.com"})
	s.AddUser(slacktest.User{ID: Alice, Name: "Alice Chen", Email: "alice@example.com"})
	s.AddUser(slacktest.User{ID: Bob, Name: "Bob Martinez", Email: "bob@example.com"})
	s.AddUser(slacktest.User{ID: Member, Name: "Mo Member", Email: "mo@example.com"})
	s.AddUser(slacktest.User{ID: Guest, Guest: true})
	s.AddUser(slacktest.User{ID: Outsider, TeamID: "TOTHER", Email: "alice@example.com"})
	s.SetGroup("SREVIEWERS", Reviewer)

	s.AddChannel(slacktest.Channel{ID: General, Name: "general"})
	s.AddChannel(slacktest.Channel{ID: Security, Name: "security", Private: true})
	s.AddChannel(slacktest.Channel{ID: Partners, Name: "partners", ExtShared: true})
	return s
}

// Expect waits for a message that has all of the texts. Each message is returned only once.
func (h *Harness) Expect(texts ...string) slacktest.Message {
	h.TB.Helper()
	return h.Next(func(m slacktest.Message) bool { return HasAll(m.Content(), texts...) })
}

// ExpectPrivate is like [Harness.Expect], for a message that only the user can see.
func (h *Harness) ExpectPrivate(user string, texts ...string) slacktest.Message {
	h.TB.Helper()
	return h.Next(func(m slacktest.Message) bool { return m.OnlyFor == user && HasAll(m.Content(), texts...) })
}

// ExpectIn is like [Harness.Expect], for a message that everyone in the channel can see.
func (h *Harness) ExpectIn(channel string, texts ...string) slacktest.Message {
	h.TB.Helper()
	return h.Next(func(m slacktest.Message) bool {
		return m.Channel == channel && m.OnlyFor == "" && HasAll(m.Content(), texts...)
	})
}

// ExpectNotice skips the time for which notices are gathered, and waits for a direct message to the user.
func (h *Harness) ExpectNotice(user string, texts ...string) slacktest.Message {
	h.TB.Helper()
	h.Advance(time.Minute)
	return h.ExpectIn(h.DM(user), texts...)
}

// ExpectFile waits for a message that has a file.
func (h *Harness) ExpectFile() slacktest.Message {
	h.TB.Helper()
	return h.Next(func(m slacktest.Message) bool { return len(m.Files) > 0 })
}

// ExpectInThread waits for a reply in the thread.
func (h *Harness) ExpectInThread(thread string) slacktest.Message {
	h.TB.Helper()
	return h.Next(func(m slacktest.Message) bool { return m.ThreadTS == thread })
}

// Slash sends a slash command in [General], and returns the private reply, which must have all of the texts.
func (h *Harness) Slash(user, command, arguments string, texts ...string) slacktest.Message {
	h.TB.Helper()
	h.Command(user, General, command, arguments)
	return h.ExpectPrivate(user, texts...)
}

// Upload adds a file to Slack, and returns the option that attaches it to a message.
func (h *Harness) Upload(name, content string) slacktest.Option {
	file := h.AddFile(slacktest.File{Name: name, Content: []byte(content)})
	return slacktest.WithFiles(file)
}

// Settle waits until the bot has handled all that it was sent, and returns its messages.
// It does so by asking one more question, whose answer it leaves out.
func (h *Harness) Settle() []slacktest.Message {
	h.TB.Helper()
	marker := h.Mention(Admin, Security, "help").TS
	h.ExpectInThread(marker)
	nettest.Wait()
	return slices.DeleteFunc(h.Messages(), func(m slacktest.Message) bool { return m.ThreadTS == marker })
}

// CountPosts settles, and counts the messages that have all of the texts.
func (h *Harness) CountPosts(texts ...string) int {
	h.TB.Helper()
	return CountFunc(h.Settle(), func(m slacktest.Message) bool { return HasAll(m.Content(), texts...) })
}

// WaitCalls waits until a Slack method has been called n times.
func (h *Harness) WaitCalls(method string, n int) {
	h.TB.Helper()
	h.WaitFor(fmt.Sprintf("%d calls of %s", n, method), func() bool { return h.Calls(method) >= n })
}

// Fields holds the values of a form, or its errors, by the fields' labels.
type Fields = map[string]string

// TryForm waits for the user's form that has the text, submits it, and returns the errors on its fields.
func (h *Harness) TryForm(user, text string, values Fields) Fields {
	h.TB.Helper()
	form := h.WaitModal(user, text)
	return h.Submit(user, form, values).Errors()
}

// SubmitForm is like [Harness.TryForm], for a form that must be accepted.
func (h *Harness) SubmitForm(user, text string, values Fields) {
	h.TB.Helper()
	if errs := h.TryForm(user, text, values); errs != nil {
		h.TB.Fatalf("the form with %q was refused: %v", text, errs)
	}
}
