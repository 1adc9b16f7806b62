package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/scan"
)

// A snapshot is an assessment at one moment, with the policy and the verdict of that moment.
type snapshot struct {
	policy   *rules.Policy
	facts    rules.Facts
	verdict  rules.Verdict
	scan     *scan.Report
	timeline []store.Event
}

// A policyCache holds the frozen policies that have been loaded, by their text.
type policyCache map[string]*rules.Policy

func (cache policyCache) load(frozen []byte) (*rules.Policy, error) {
	if policy, ok := cache[string(frozen)]; ok {
		return policy, nil
	}
	policy, err := rules.LoadFrozen(frozen)
	if err != nil {
		return nil, err
	}
	cache[string(frozen)] = policy
	return policy, nil
}

var errUnreadableInputs = errors.New("its inputs cannot be read")

// decodeSignOff decodes what a sign-off froze. Its error is fit for the caller to read.
func decodeSignOff(frozen store.FrozenSignOff, policies policyCache) (snapshot, error) {
	policy, err := policies.load(frozen.PolicyText)
	if err != nil {
		return snapshot{}, fmt.Errorf("its policy does not load: %w", err)
	}

	s := snapshot{policy: policy}
	parts := []struct {
		encoded []byte
		into    any
	}{
		{frozen.Facts, &s.facts},
		{frozen.Verdict, &s.verdict},
		{frozen.Scan, &s.scan},
		{frozen.Timeline, &s.timeline},
	}
	for _, part := range parts {
		if err := json.Unmarshal(part.encoded, part.into); err != nil {
			return snapshot{}, errUnreadableInputs
		}
	}
	if s.facts.Assessment == nil {
		return snapshot{}, errUnreadableInputs
	}
	return s, nil
}

// replay evaluates a sign-off's frozen inputs under its frozen policy, at the moment when it was given.
// It returns an error unless that gives the frozen verdict again.
func replay(frozen store.FrozenSignOff, policies policyCache) error {
	s, err := decodeSignOff(frozen, policies)
	if err != nil {
		return err
	}

	again := s.policy.Evaluate(s.facts, frozen.Signed.At)
	if outstanding := again.Outstanding(); len(outstanding) > 0 {
		return errors.New(strings.Join(outstanding, "; "))
	}
	if !slices.Equal(fingerprint(again), fingerprint(s.verdict)) {
		return errors.New(
			"its inputs give other requirements, or meet them in another way, than the verdict that was frozen",
		)
	}
	return nil
}

// fingerprint lists what a verdict rests on. It leaves out the wording, which may differ between releases.
func fingerprint(v rules.Verdict) []string {
	all := []string{strconv.FormatBool(v.Ready)}
	for _, e := range v.Evidence {
		all = append(all, e.Name, string(e.State))
		if e.Item != nil {
			all = append(all, e.Item.ID)
		}
	}
	for _, s := range v.Services {
		all = append(all, s.Name, string(s.Record.Status))
	}
	for _, w := range v.Waivers() {
		all = append(all, w.ID)
	}
	return all
}
