package policy

import (
	"errors"
	"strings"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// KeptQuery is the arguments of get_kept_policy.
type KeptQuery struct {
	Digest string `json:"digest"`
}

var getKeptPolicy = tools.Define(tools.Tool[KeptQuery, []rules.Source]{
	Name:        "get_kept_policy",
	Description: "The files of a policy that has been in force.",
	Class:       tools.Local,
	Run:         getKept,
})

func getKept(c *tools.Context, in KeptQuery) ([]rules.Source, error) {
	kept, err := c.KeptPolicy(in.Digest)
	if errors.Is(err, store.ErrNotFound) {
		const format = "“%s” is neither a pack (%s) nor the digest of a policy that has been in force."
		return nil, tools.Refuse(tools.NotFound, format, in.Digest, strings.Join(config.Packs(), ", "))
	}
	if err != nil {
		return nil, err
	}
	return kept.Sources, nil
}
