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

// The tools. Only the first two are for people and models.
const (
	Explain = "explain_policy"
	WhatIf  = "preview_requirements"
	Diff    = "diff_policy"
	Adopt   = "adopt_policy"
	GetKept = "get_kept_policy"
)

// Tools returns those for people and models.
func Tools() []tools.Tool { return []tools.Tool{explain, whatIf} }

// LocalTools returns those of the command line alone.
func LocalTools() []tools.Tool { return []tools.Tool{diff, adopt, getKept} }

var adopt = tools.New(tools.Spec{
	Name:        Adopt,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Description: "Keep the policy in force by its digest, and note from when it has been.",
}, func(c *tools.Call, _ struct{}) (store.Term, error) {
	return store.Term{Digest: c.Policy.Digest, Since: c.Now}, c.AdoptPolicy(c.Policy)
})

// KeptQuery is the arguments of get_kept_policy.
type KeptQuery struct {
	Digest string `json:"digest"`
}

var getKept = tools.New(tools.Spec{
	Name:        GetKept,
	Class:       tools.Local,
	Description: "The files of a policy that has been in force.",
}, func(c *tools.Call, in KeptQuery) ([]rules.Source, error) {
	kept, err := c.KeptPolicy(in.Digest)
	if errors.Is(err, store.ErrNotFound) {
		return nil, tools.Refuse(tools.NotFound, "“%s” is neither a pack (%s) nor the digest of a policy that has been in force.", in.Digest, strings.Join(config.Packs(), ", "))
	} else if err != nil {
		return nil, err
	}
	return kept.Sources, nil
})
