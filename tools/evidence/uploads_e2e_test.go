package evidence_test

import (
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestDroppedEvidence(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	thread := h.Mention(Bob, General, "is the gateway ready?").TS
	h.Expect(HubVerdict)
	image := h.AddFile(slacktest.File{Name: "hub-firmware.bin", Content: []byte{0, 1, 2}})
	h.Mention(Bob, General, "", slacktest.InThread(thread), slacktest.WithFiles(image))
	offer := h.Expect("Which evidence is hub-firmware.bin?")
	Want(t, "audience", offer.OnlyFor, Bob)
	Want(t, "thread", offer.ThreadTS, thread)
	h.Click(Bob, offer, "Submit") // the first guess
	h.Expect("You submitted Firmware image")

	h.DirectMessage(Bob, "heres the arch diagram <https://wiki.example.com/a?b=1&amp;c=2>")
	h.Click(Bob, h.Expect("Which evidence is that link?"), "Submit")
	h.Expect("You submitted Architecture diagram")
	evidence := h.Slash(Reviewer, "/prodsec", "evidence PROD-002", "Submissions", "hub-firmware.bin")
	WantText(t, "the result", h.Call("get_evidence_status", `{"assessment_id": "PROD-002"}`), "ae4b3280e56e2faf")
	Want(t, "links", strings.Join(evidence.Live(), " "), "<https://wiki.example.com/a?b=1&amp;c=2>")
	Want(t, "bytes", h.MustRun("evidence", "get", "EVD-022"), "\x00\x01\x02")

	huge := h.AddFile(slacktest.File{Name: "huge.bin", Content: make([]byte, 25<<20+1)})
	h.DirectMessage(Bob, "threat model for PROD-002", slacktest.WithFiles(huge))
	h.Expect("over the limit of 25 MB")
	h.DirectMessage(Member, "threat model for PROD-002", slacktest.WithFiles(image))
	h.Expect("Only an owner")
	Want(t, "downloads", h.Calls("download"), 2)
}

func TestLabelledLinkKeepsItsAddress(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	for sent, address := range map[string]string{
		"<https://wiki.example.com/tm/Hub|Hub>":            "https://wiki.example.com/tm/Hub",
		"<https://wiki.example.com/end|end>.":              "https://wiki.example.com/end",
		"*<https://wiki.example.com/bold|bold>*":           "https://wiki.example.com/bold",
		"(<https://wiki.example.com/Hub_(v2)>)":            "https://wiki.example.com/Hub_(v2)",
		"<http://wiki.example.com/tm|wiki.example.com/tm>": "http://wiki.example.com/tm",
	} {
		h.DirectMessage(Bob, "threat model for PROD-002: "+sent)
		h.Expect("You submitted Threat model")
		Want(t, sent, hubHasEvidence(h, `"`+address+`"`), true)
	}

	h.DirectMessage(Bob, "the diagram (<https://wiki.example.com/diagram|here>), at last")
	h.ClickNear(Bob, h.Expect("Which evidence is that link?"), "*Architecture diagram*", "Submit")
	h.Expect("You submitted Architecture diagram")
	Want(t, "a link in a sentence", hubHasEvidence(h, `"https://wiki.example.com/diagram"`), true)

	h.DirectMessage(Bob, "threat model for PROD-002: <http://threats.md|threats.md>")
	h.Expect("Please confirm", "text: threats")
}

func TestExternalFileBesideALinkToAnotherIsNotLost(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	doc := h.AddFile(slacktest.File{Name: "Hub threats", External: "https://drive.example.com/open?id=first"})
	const otherLink = "<https://drive.example.com/open?id=second>"
	h.DirectMessage(Bob, "threat model for PROD-002: "+otherLink, slacktest.WithFiles(doc))
	h.Expect("Which evidence is Hub threats?")
}

func TestExternalFileIsTakenAsALink(t *testing.T) {
	t.Parallel()
	const address = "https://docs.example.com/document/d/1qF8zLw0Xr5nB7vYt2KcJ9mHd4sPeA6uGi3oN_xWbT-E/edit"
	for name, send := range map[string]func(h *Harness, doc slacktest.File){
		"labelled": func(h *Harness, doc slacktest.File) {
			h.DirectMessage(Bob, "threat model for PROD-002", slacktest.WithFiles(doc))
		},
		"pasted as a link": func(h *Harness, doc slacktest.File) {
			h.DirectMessage(Bob, "threat model for PROD-002: <"+address+"?tab=t.0>", slacktest.WithFiles(doc))
		},
		"as a stub in a shared channel": func(h *Harness, doc slacktest.File) {
			h.Mention(Bob, Partners, "threat model for PROD-002", slacktest.WithFiles(doc))
		},
		"alone": func(h *Harness, doc slacktest.File) {
			h.DirectMessage(Bob, "", slacktest.WithFiles(doc))
			h.ClickNear(Bob, h.Expect("Which evidence is Hub threat model?"), "*Threat model*", "Submit")
		},
		"in the form": func(h *Harness, doc slacktest.File) {
			h.ClickNear(Bob, h.Slash(Bob, "/readiness", "PROD-002", HubVerdict), "Threat model: missing", "Submit")
			h.SubmitForm(Bob, "Threat model", Fields{"File": doc.ID})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := ServeSample(t, Roles)
			send(h, h.AddFile(slacktest.File{Name: "Hub threat model", External: address + "?usp=drivesdk"}))
			h.Expect("You submitted Threat model")
			Want(t, "the address is stored", hubHasEvidence(h, address), true)
			Want(t, "downloads", h.Calls("download"), 0)
		})
	}
}

func TestCanvasIsTakenAsALink(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	canvas := h.AddFile(slacktest.File{Name: "Threats", Canvas: true})
	h.DirectMessage(Bob, "threat model for PROD-002", slacktest.WithFiles(canvas))
	h.Expect("You submitted Threat model")
	Want(t, "its page is stored", hubHasEvidence(h, "example.com/files/"+canvas.ID), true)
}
