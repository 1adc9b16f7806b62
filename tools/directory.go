package tools

import (
	"context"
	"time"

	"prodsec/rules"
)

// A Directory says who someone is, and which role they have now. It may ask Slack.
type Directory func(context.Context, rules.Person) (rules.Person, Role, error)

// lookUpTimeout limits one question to the directory.
const lookUpTimeout = 20 * time.Second

// LookUp asks the directory about someone other than the caller. It may be slow, so call it from [Tool.Prepare], and
// never in a transaction. With no directory, nobody has a role.
func (s Settings) LookUp(who rules.Person) (rules.Person, Role, error) {
	if s.Directory == nil {
		return who, Outsider, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookUpTimeout)
	defer cancel()
	return s.Directory(ctx, who)
}

// Directory returns the directory of the gate's settings.
func (g *Gate) Directory() Directory { return g.currentSettings().Directory }
