package policy

import (
	"prodsec/store"
	"prodsec/tools"
)

var adoptPolicy = tools.Define(tools.Tool[struct{}, store.Adoption]{
	Name:        "adopt_policy",
	Description: "Keep the policy in force by its digest, and note from when it has been.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         adopt,
})

func adopt(c *tools.Context, _ struct{}) (store.Adoption, error) {
	if err := c.AdoptPolicy(c.Policy); err != nil {
		return store.Adoption{}, err
	}
	return store.Adoption{Digest: c.Policy.Digest, Since: c.Now}, nil
}
