package main

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools/toolstest"
)

// The other two reviewers, an owner, and two channels.
const (
	sam      = "USAM"
	tara     = "UTARA"
	dana     = "UDANA"
	payments = "CPAYMENTS" // Billing's own
	leads    = "CLEADS"    // follows Tier=1
)

// TestAWeek plays a week of three reviewers with 2,000 products. Only the import happens outside Slack.
// After each step it names every message that anyone has been sent, so one more or one fewer fails it.
func TestAWeek(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := newWeek(t)
		w.monday()
		w.tuesday()
		w.wednesday()
		w.thursday()
		w.friday()
		w.weekend()
		w.nextMonday()
	})
}

// A week is the story so far.
type week struct {
	*Harness
	// isRead has the messages that the story has accounted for, by channel and timestamp.
	isRead map[string]bool
	// These are messages that people answer on a later day.
	questionToAlice, questionToTara slacktest.Message
}

func newWeek(t *testing.T) *week {
	h := NewHarness(t, Roles+"digests: [{channel: CSECURITY}, {channel: CLEADS, label: Tier=1}]")
	h.AddUser(slacktest.User{ID: sam, Name: "Sam Ito", Email: "sam@example.com"})
	h.AddUser(slacktest.User{ID: tara, Name: "Tara Singh", Email: "tara@example.com"})
	h.AddUser(slacktest.User{ID: dana, Name: "Dana Weiss", Email: "dana@example.com"})
	h.SetGroup("SREVIEWERS", Reviewer, sam, tara)
	h.AddChannel(slacktest.Channel{ID: payments, Name: "payments"})
	h.AddChannel(slacktest.Channel{ID: leads, Name: "leads"})

	h.WriteFile("inventory.csv", inventory())
	h.MustRun("import", "inventory.csv", "--map", "Tier=label:Tier")
	h.Serve()
	return &week{Harness: h, isRead: map[string]bool{}}
}

// inventory has five products that the story is about, and 1,995 that it leaves alone.
func inventory() string {
	var sheet strings.Builder
	sheet.WriteString(`Name,Version,Owner,Channel,Tier,Web,API,Third party,Firmware,AI/ML
Billing,1.0,alice@example.com,CPAYMENTS,1,no,yes,no,no,no
Kiosk,1.0,bob@example.com,,1,no,no,no,no,no
Kiosk Classic,1.0,bob@example.com,,2,no,no,no,no,no
Atlas,1.0,dana@example.com,,2,no,no,no,no,no
Telex,1.0,dana@example.com,,2,no,no,no,no,no
`)
	for i := range 1995 {
		fmt.Fprintf(&sheet, "Widget %04d,1.0,ada@example.com,,3,yes,no,yes,no,no\n", i)
	}
	return sheet.String()
}

// at moves the clock to an hour of a day. Day 0 is the first Monday.
func (w *week) at(day, hour int) {
	midnight := toolstest.Start.Truncate(rules.Day)
	w.Advance(midnight.AddDate(0, 0, day).Add(time.Duration(hour) * time.Hour).Sub(w.Now()))
}

// letTheWatchRun waits for the check of what time alone has changed.
func letTheWatchRun() { time.Sleep(30 * time.Second) }

// A post is a message that someone, or a channel, should get.
type post struct {
	to    string
	texts []string
}

func to(userOrChannel string, texts ...string) post { return post{to: userOrChannel, texts: texts} }

// only waits for the news, and checks that just these messages have come since it was last called.
// It returns them in the same order. It passes over the private replies to people's own clicks and commands.
func (w *week) only(want ...post) []slacktest.Message {
	w.TB.Helper()
	time.Sleep(time.Second)
	w.Advance(time.Minute)
	time.Sleep(2 * time.Second)
	synctest.Wait()

	found := make([]slacktest.Message, len(want))
	for _, m := range w.Messages() {
		if m.OnlyFor != "" || w.isRead[m.Channel+m.TS] {
			continue
		}
		w.isRead[m.Channel+m.TS] = true
		if i := w.indexOf(m, want, found); i >= 0 {
			found[i] = m
		} else {
			w.TB.Errorf("nobody should have got this: %v", m)
		}
	}
	for i, p := range want {
		if found[i].TS == "" {
			w.TB.Errorf("%s got no message with %q", p.to, p.texts)
		}
	}
	if w.TB.Failed() {
		w.TB.FailNow()
	}
	return found
}

// indexOf finds the first of the wanted posts that m can be, and that has not been found.
func (w *week) indexOf(m slacktest.Message, want []post, found []slacktest.Message) int {
	for i, p := range want {
		channel := p.to
		if strings.HasPrefix(p.to, "U") {
			channel = w.DM(p.to)
		}
		if found[i].TS == "" && m.Channel == channel && HasAll(m.Content(), p.texts...) {
			return i
		}
	}
	return -1
}

func toReviewers(texts ...string) []post {
	return []post{to(Reviewer, texts...), to(sam, texts...), to(tara, texts...)}
}

// seen waits for the bot, and returns the last reply that only the user can see. It must have the texts.
func (w *week) seen(user string, texts ...string) slacktest.Message {
	w.TB.Helper()
	time.Sleep(100 * time.Millisecond)
	var last slacktest.Message
	for _, m := range w.Messages() {
		if m.OnlyFor == user {
			last = m
		}
	}
	if !HasAll(last.Content(), texts...) {
		w.TB.Fatalf("want %q in %v", texts, last)
	}
	return last
}

// ask asks the bot in plain words. Its answer must have the texts.
func (w *week) ask(user, question string, texts ...string) slacktest.Message {
	w.TB.Helper()
	time.Sleep(100 * time.Millisecond)
	w.Command(user, General, "/prodsec", question)
	return w.seen(user, texts...)
}

// press asks the bot for a card, and presses one of its buttons.
func (w *week) press(user, question, button string) {
	w.TB.Helper()
	w.Click(user, w.ask(user, question, button), button)
}

// submit sends a piece of evidence from the product's card, and returns the reply.
func (w *week) submit(user, product, evidence string) slacktest.Message {
	w.TB.Helper()
	w.ClickNear(user, w.ask(user, "is "+product+" ready?", evidence+": missing"), evidence+": missing", "Submit")
	if evidence == "Test credentials" {
		w.SubmitForm(user, "Vault entry", Fields{"Vault entry": "op://Security/" + product})
	} else {
		w.SubmitForm(user, "Link", Fields{"Link": "https://wiki.example.com/diagram"})
	}
	return w.seen(user, "You submitted "+evidence)
}

// reviewCard opens the product's Review card.
func (w *week) reviewCard(user, product string) slacktest.Message {
	w.TB.Helper()
	w.press(user, "is "+product+" ready?", "Review")
	return w.seen(user, "History")
}

// decide presses a button on a line of the product's Review card.
func (w *week) decide(user, product, line, button string) {
	w.TB.Helper()
	w.ClickNear(user, w.reviewCard(user, product), line, button)
}

func (w *week) reply(user string, under slacktest.Message, text string) {
	w.DirectMessage(user, text, slacktest.InThread(under.TS))
}

// On Monday the teams arrive, and the reviewers share them out.
func (w *week) monday() {
	w.only()
	w.at(0, 9)
	w.only(to(Security, "1,998 more"), to(leads, "Tier=1", "Billing, Kiosk"), to(payments, "Billing"))

	w.at(0, 10)
	w.press(Alice, "is Billing ready?", "Ask for a review or help")
	w.SubmitForm(Alice, "What you need", Fields{"Note": "We ship on the 20th"})
	w.submit(Bob, "Kiosk", "Architecture diagram")
	w.submit(Bob, "Kiosk", "Test credentials")
	w.submit(Bob, "Kiosk Classic", "Architecture diagram")
	w.submit(dana, "Telex", "Architecture diagram")
	news := w.only(toReviewers("5 things for you to review", "We ship on the 20th", "due Thu 7 Jan")...)

	w.ClickNear(Reviewer, news[0], "Billing", "Take it")
	w.ClickNear(sam, news[1], "Kiosk 1.0", "Take it")
	w.ClickNear(tara, news[2], "Telex", "Take it")
	w.only()
	w.ClickNear(tara, news[2], "Billing", "Take it")
	w.only()
	w.seen(tara, "Riley Okafor has taken ASM-001 already")
	w.ask(Alice, "is Billing ready?", "Riley Okafor", "Expect security's next step by Thu 7 Jan")

	w.decide(Reviewer, "Billing", "asks for a review", "Answer and close")
	w.SubmitForm(Reviewer, "We ship", Fields{"Reply": "Start with the diagram"})
	w.only(to(Alice, "answered the request for a review", "Start with the diagram"))

	w.Click(tara, w.reviewCard(tara, "Telex"), "Ask the team")
	w.SubmitForm(tara, "decides nothing", Fields{"Question": "Does anyone still use it?"})
	w.only(to(dana, "Does anyone still use it?"), to(tara, "Does anyone still use it?"))
}

// On Tuesday Billing's team grows, takes back a mistake, and is asked a question.
func (w *week) tuesday() {
	w.at(1, 9)
	w.only(to(Security, "8 blockers in 4 assessments", "Sam Ito", "question for dana@example.com"),
		to(leads, "4 blockers in 2 assessments"), to(payments, "2 blockers in 1 assessment"))

	w.at(1, 10)
	w.press(Alice, "who owns Billing?", "Add a teammate")
	w.SubmitForm(Alice, "Teammate", Fields{"Teammate": Member})
	w.only(to(Member, "Alice Chen", "added Mo Member"))

	w.Click(Member, w.submit(Member, "Billing", "Architecture diagram"), "Take it back")
	w.only()
	w.submit(Member, "Billing", "Architecture diagram")
	w.only(to(Reviewer, "1 thing for you to review", "Architecture diagram", "due Fri 8 Jan"))

	w.Click(Reviewer, w.reviewCard(Reviewer, "Billing"), "Ask the team")
	w.SubmitForm(Reviewer, "decides nothing", Fields{"Question": "Where are cards stored?"})
	const asked = "Where are cards stored?"
	w.questionToAlice = w.only(to(Alice, asked), to(Member, asked), to(Reviewer, asked))[0]

	w.ClickNear(dana, w.ask(dana, "ask security about Atlas"), "Send a question", "Open the form")
	w.SubmitForm(dana, "decides nothing", Fields{"Question": "Does a map need a review?"})
	const fromDana = "Does a map need a review?"
	w.questionToTara = w.only(append(toReviewers(fromDana), to(dana, fromDana))...)[2]
	w.ask(dana, "is Atlas ready?", "Expect security's next step by Fri 8 Jan")
	w.submit(dana, "Atlas", "Architecture diagram")
	w.only(toReviewers("1 thing for you to review", "Atlas", "Take it")...)
}

// On Wednesday Riley hands Billing to Tara, who gets the team's answer too.
func (w *week) wednesday() {
	w.at(2, 9)
	w.only(to(Security, "10 blockers in 5 assessments · 2 new"), to(leads, "Waiting · 2"), to(payments, "1 cleared"))

	w.at(2, 10)
	w.Click(Reviewer, w.reviewCard(Reviewer, "Billing"), "Hand on")
	w.SubmitForm(Reviewer, "has it now", Fields{"Reviewer": tara})
	w.only(to(tara, "1 assessment handed to you", "clock stopped for the team's answer"))

	w.reply(Alice, w.questionToAlice, "At the processor")
	const answer = "At the processor"
	w.only(to(Alice, "You answered security"), to(Member, answer), to(Reviewer, answer),
		to(tara, "Where are cards stored?", answer))

	w.reply(tara, w.questionToTara, "Yes, a short one")
	w.only(to(tara, "You answered the team"), to(dana, "Yes, a short one"))

	w.decide(tara, "Billing", "Architecture diagram", "Accept")
	w.press(tara, "findings of Billing", "Add a finding")
	finding := Fields{"Found by": "API Security Testing", "Title": "Open refunds", "Severity": "high"}
	w.SubmitForm(tara, "Found by", finding)
	w.only(to(Alice, "Open refunds"), to(Member, "Open refunds"))
}

// On Thursday Billing gets a fix and a waiver, and a duplicate is merged.
func (w *week) thursday() {
	w.at(3, 9)
	const blocker = "1 blocking test finding"
	w.only(to(Security, blocker), to(leads, blocker), to(payments, blocker))

	w.at(3, 10)
	w.press(Member, "show FND-001", "It is fixed")
	w.SubmitForm(Member, "Ask for a retest", Fields{"Note": "In build 12"})
	w.press(Alice, "is Billing ready?", "Request a waiver")
	waiver := Fields{"Requirement": "Test credentials", "Reason": "It has no accounts", "Last day": w.DaysAhead(60)}
	w.SubmitForm(Alice, "what limits the risk", waiver)
	w.only(to(tara, "2 things for you to review", "Retest 1 finding", "It has no accounts"))

	w.decide(tara, "Billing", "It has no accounts", "Grant")
	w.press(tara, "show FND-001", "Decide")
	w.SubmitForm(tara, "Decision", Fields{"Decision": "Fixed", "Reason": "Refunds need a login"})
	w.only(to(Alice, "granted a waiver", "READY"), to(Member, "granted a waiver", "READY"))

	w.Click(Reviewer, w.reviewCard(Reviewer, "Kiosk Classic"), "Ask the team")
	w.SubmitForm(Reviewer, "decides nothing", Fields{"Question": "Is this just Kiosk?"})
	question := w.only(to(Bob, "Is this just Kiosk?"), to(Reviewer, "Is this just Kiosk?"))[0]
	w.press(Reviewer, "merge Kiosk Classic into Kiosk", "Open the form")
	w.SubmitForm(Reviewer, "Kiosk Classic", Fields{})
	w.Click(Reviewer, w.seen(Reviewer, "Merge Kiosk Classic into Kiosk?"), "Merge")
	w.only(to(Bob, "merged Kiosk Classic"))
	w.reply(Bob, question, "Yes")
	w.only(to(Bob, "I did not pass that on", "has been merged into Kiosk"))
}

// On Friday Sam is late with Kiosk, and Dana with her answer. Nobody hears of it in the night.
func (w *week) friday() {
	w.at(4, 0)
	letTheWatchRun()
	w.only()
	w.at(4, 9)
	letTheWatchRun()
	const reminder = "Security has waited for the team's answer since 4 Jan"
	w.only(to(Security, "Overdue · 1", "Kiosk", "Sam Ito"), to(leads, "Overdue · 1"),
		to(Admin, "Security is late on 1 assessment", "Kiosk", "Sam Ito"), to(dana, reminder), to(tara, reminder))

	w.at(4, 10)
	w.OpenHome(sam)
	WantText(w.TB, "Sam's Home", w.WaitHome(sam, "2 overdue").Content(), "Unassigned · 1", "Other reviewers have 2")
	w.Click(Reviewer, w.reviewCard(Reviewer, "Kiosk"), "Hand on")
	w.SubmitForm(Reviewer, "has it now", Fields{"Or": "Me"})
	w.only(to(sam, "1 assessment no longer yours", "Riley Okafor", "took"))
	w.decide(Reviewer, "Kiosk", "Architecture diagram", "Accept")
	w.decide(Reviewer, "Kiosk", "op://Security", "Accept")
	w.only(to(Bob, "accepted Test credentials", "READY"))
	w.Click(Reviewer, w.reviewCard(Reviewer, "Kiosk"), "Sign off")
	w.only(to(Bob, "signed off"))

	w.press(Reviewer, "who owns Telex?", "Retire")
	w.SubmitForm(Reviewer, "Reason", Fields{"Reason": "Switched off in December"})
	retired := w.only(to(dana, "retired Telex"), to(tara, "no longer yours", "retired Telex"))
	WantNoText(w.TB, "the news of a retired product", retired[0].Content(), "turn")

	w.Click(Bob, w.reviewCard(Bob, "Kiosk"), "Ask security")
	w.SubmitForm(Bob, "decides nothing", Fields{"Question": "May we tell customers?"})
	w.only(to(Bob, "May we tell customers?"), to(Reviewer, "May we tell customers?"))
	w.OpenHome(Reviewer)
	w.WaitHome(Reviewer, "due Wed 13 Jan")
}

// At the weekend nobody gets anything, though Atlas has become overdue.
func (w *week) weekend() {
	for _, day := range []int{5, 6} {
		w.at(day, 9)
		letTheWatchRun()
		w.only()
	}
}

// On the next Monday the admin hears of Atlas, and the report agrees with a count of the story.
func (w *week) nextMonday() {
	w.at(7, 9)
	w.only(to(Security, "Overdue · 1", "Atlas"), to(Admin, "Security is late on 1 assessment", "Atlas"))

	w.ask(tara, "report last week", "4 Jan to 10 Jan 2027",
		"Opened: *5*",     // Billing, Kiosk, Kiosk Classic, Telex and Atlas
		"Signed off: *1*", // Kiosk
		"(1 of 1,998)",    // Kiosk Classic and Telex have gone
		// Both began on Monday. Billing waited three days for its team, and Kiosk four for security.
		"To READY: *3.5 / 4*", "on the team: *1.5 / 3*", "on security: *2 / 4*",
		"To sign-off: *4 / 4*", "on the team: *0 / 0*", "on security: *4 / 4*",
		// In time: Billing's request, diagram, waiver and retest, Dana's question, and Kiosk's sign-off.
		// Late: Kiosk's two pieces of evidence. What was taken back, merged or retired was never done.
		"Done in time: *75% (6 of 8)*",
		"Overdue at the end: *1*", // Atlas's diagram
		"Opened: *1*", "Fixed: *1*", "Granted: *1*", "In force at the end: *1*")
	w.ask(tara, "report last week for Tier=1", "Opened: *2*", "50% (1 of 2)", "71% (5 of 7)")
	w.only()
}
