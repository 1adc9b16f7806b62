package bot

import (
	"fmt"
	"log/slog"
	"testing"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card/cardtest"
)

var newProductForm = tools.Form{Name: "product", Command: "new", Button: "New product"}

// The gate has only one made-up tool, so that a new subject does not change this golden file.
func TestHelpCardIsAsInItsGoldenFile(t *testing.T) {
	tool := tools.Define(tools.Tool[struct{}, struct{}]{
		Name:  "list_things",
		Class: tools.Read,
		Forms: []tools.Form{newProductForm},
		Help: []tools.Help{
			{Ask: "which things are there?", Gives: "a list of them"},
			{Ask: "/prodsec things", Gives: "the same list"},
		},
	})
	gate := tools.NewGate(nil, tools.Settings{}, slog.New(slog.DiscardHandler), []tools.Definition{tool})
	b := &Bot{Deps: Deps{Gate: gate}}

	cardtest.Golden(t, "help", b.helpCard())
}

func TestInvitationCardIsAsInItsGoldenFile(t *testing.T) {
	cardtest.Golden(t, "invitation", invitationCard(newProductForm))
}

func TestStoppedDigestsCardIsAsInItsGoldenFiles(t *testing.T) {
	cardtest.Golden(t, "stopped_digests", stoppedDigestsCard([]store.StoppedDigest{
		{Channel: "C01SHARED", Cause: store.SharedChannel},
		{Channel: "C02GUEST", Cause: store.GuestInChannel},
		{Channel: "C03UNKNOWN", Cause: store.UnknownReaders},
	}))

	var many []store.StoppedDigest
	for i := range 32 {
		many = append(many, store.StoppedDigest{Channel: fmt.Sprintf("C%02d", i), Cause: store.GuestInChannel})
	}
	cardtest.Golden(t, "stopped_digests_many", stoppedDigestsCard(many))
}
