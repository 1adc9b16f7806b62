package bot

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"testing"

	"github.com/slack-go/slack"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/product"
)

func TestADeactivatedPersonCanHandOverButNotTakeOver(t *testing.T) {
	deactivated := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"ok": true, "user": {"id": "U0LEAVER", "team_id": "T1", "deleted": true}}`)
	}
	gate := tools.NewGate(nil, tools.Settings{}, slog.New(slog.DiscardHandler), product.Tools())
	b := &Bot{Deps: Deps{Gate: gate}, directory: newDirectory(slackAnsweredBy(deactivated), Deps{})}
	b.directory.self = &slack.AuthTestResponse{TeamID: "T1"}
	resolveIn := func(field string) error {
		_, err := b.resolvePeople(t.Context(), writeJob{
			Intent: card.Button("", "reassign_owner", card.Args{}).Intent,
			Values: map[string]card.Value{field: {People: []string{"U0LEAVER"}}},
		})
		return err
	}

	if err := resolveIn("from"); err != nil {
		t.Errorf("as the leaver: %v", err)
	}
	err := resolveIn("to")
	if refusal, ok := errors.AsType[*tools.Refusal](err); !ok || refusal.Field != "to" {
		t.Errorf("as the new owner: got %v, want a refusal on that field", err)
	}
}
