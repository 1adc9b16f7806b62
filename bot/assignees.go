package bot

import (
	"context"
	"fmt"

	"prodsec/rules"
	"prodsec/tools"
)

// LookUp implements [tools.Directory]. Someone whom Slack does not know is an outsider. Before it says that someone is
// no reviewer it asks Slack again, so that neither an old answer nor a fault can take their assessments from them.
func (b *Bot) LookUp(ctx context.Context, who rules.Person) (rules.Person, tools.Role, error) {
	userID := who.SlackID
	if userID == "" {
		user, err := b.api.GetUserByEmailContext(ctx, who.Email)
		if errorCode(err) == "users_not_found" {
			return who, tools.Outsider, nil
		}
		if err != nil {
			return who, tools.Outsider, fmt.Errorf("look up an address: %w", err)
		}
		userID = user.ID
	}

	var found tools.Caller
	for _, want := range []freshness{cached, fresh} {
		identified, err := b.directory.identify(ctx, userID, want)
		if err != nil {
			return who, tools.Outsider, err
		}
		found = tools.CallerFrom(identified)
		if found.Role >= tools.Reviewer {
			break
		}
	}
	return found.Person, found.Role, nil
}
