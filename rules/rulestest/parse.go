package rulestest

import (
	"io/fs"

	"prodsec/rules"
)

// ParsePolicy is [rules.LoadPolicy] for a policy that includes nothing.
func ParsePolicy(name string, text []byte) (*rules.Policy, error) {
	return rules.LoadPolicy(name, text, func(string) ([]byte, error) { return nil, fs.ErrNotExist })
}
