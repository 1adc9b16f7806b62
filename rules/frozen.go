package rules

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
)

// An edition is one version of the policy language. It decides what a file's keys mean, and their defaults.
// A frozen policy keeps its edition, so that a sign-off replays under the rules that applied to it.
type edition int

const (
	// firstEdition lets an SBOM go unscanned by default, and its require_scan asks for only one assessed component.
	firstEdition   edition = 1
	currentEdition edition = 2
)

// defaultFindings returns the rule for a policy with no findings key.
func (e edition) defaultFindings() FindingRule {
	if e == firstEdition {
		return FindingRule{Exploited: true, From: Critical}
	}
	return FindingRule{Exploited: true, From: Critical, UnratedWithFix: true, RequireScan: true, RequireCoverage: true}
}

type frozenPolicy struct {
	Edition edition  `json:"edition"`
	Sources []Source `json:"sources"`
}

// Frozen returns the text of every file of the policy, from which [LoadFrozen] loads it again.
func (p *Policy) Frozen() []byte {
	text, _ := json.Marshal(frozenPolicy{Edition: p.edition, Sources: p.Sources}) // plain data always encodes
	return text
}

// LoadFrozen loads a policy from [Policy.Frozen], with the packs and defaults that it had then.
func LoadFrozen(frozen []byte) (*Policy, error) {
	f := decodeFrozen(frozen)
	if f.Edition > currentEdition {
		return nil, fmt.Errorf("a newer release of prodsec froze it, in edition %d of the policy language", f.Edition)
	}

	first := f.Sources[0]
	return loadEdition(f.Edition, first.Name, []byte(first.Text), func(name string) ([]byte, error) {
		i := slices.IndexFunc(f.Sources, func(s Source) bool { return s.Name == name })
		if i < 0 {
			return nil, fs.ErrNotExist
		}
		return []byte(f.Sources[i].Text), nil
	})
}

// decodeFrozen also reads the first edition's two forms: a list of files, and the bare text of a single one.
func decodeFrozen(frozen []byte) frozenPolicy {
	var f frozenPolicy
	if err := json.Unmarshal(frozen, &f); err == nil && f.Edition > 0 && len(f.Sources) > 0 {
		return f
	}

	var sources []Source
	if err := json.Unmarshal(frozen, &sources); err != nil || len(sources) == 0 {
		sources = []Source{{Name: "policy.yaml", Text: string(frozen)}}
	}
	return frozenPolicy{Edition: firstEdition, Sources: sources}
}
