// Package policy is the tool set for the policy itself: what it says, what other
// answers would need under it, and what another policy would change.
package policy

import (
	"errors"
	"strings"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Tools returns those for people and models.
func Tools() []tools.Definition { return []tools.Definition{explain, whatIf} }

// LocalTools returns those of the command line alone.
func LocalTools() []tools.Definition { return []tools.Definition{diff, adopt, getKept} }

var adopt = tools.Define(tools.Tool[struct{}, store.Term]{
	Name:        "adopt_policy",
	Description: "Keep the policy in force by its digest, and note from when it has been.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runAdopt,
})

func runAdopt(c *tools.Context, _ struct{}) (store.Term, error) {
	return store.Term{Digest: c.Policy.Digest, Since: c.Now}, c.AdoptPolicy(c.Policy)
}

// KeptQuery is the arguments of get_kept_policy.
type KeptQuery struct {
	Digest string `json:"digest"`
}

var getKept = tools.Define(tools.Tool[KeptQuery, []rules.Source]{
	Name:        "get_kept_policy",
	Description: "The files of a policy that has been in force.",
	Class:       tools.Local,
	Run:         runGetKept,
})

func runGetKept(c *tools.Context, in KeptQuery) ([]rules.Source, error) {
	kept, err := c.KeptPolicy(in.Digest)
	if errors.Is(err, store.ErrNotFound) {
		return nil, tools.Refuse(tools.NotFound, "“%s” is neither a pack (%s) nor the digest of a policy that has been in force.", in.Digest, strings.Join(config.Packs(), ", "))
	} else if err != nil {
		return nil, err
	}
	return kept.Sources, nil
}
