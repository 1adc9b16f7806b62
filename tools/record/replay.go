package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/scan"
)

// An account is an assessment at one moment, with the policy and the verdict of that moment.
type account struct {
	policy   *rules.Policy
	facts    rules.Facts
	verdict  rules.Verdict
	scan     *scan.Report
	timeline []store.Event
}

// thawed holds the policies that have been loaded, by their text.
type thawed map[string]*rules.Policy

// open decodes what a sign-off froze.
func (policies thawed) open(s store.FrozenSignOff) (a account, err error) {
	if a.policy = policies[string(s.PolicyText)]; a.policy == nil {
		if a.policy, err = rules.LoadFrozen(s.PolicyText); err != nil {
			return a, fmt.Errorf("its policy does not load: %w", err)
		}
		policies[string(s.PolicyText)] = a.policy
	}
	err = errors.Join(json.Unmarshal(s.Facts, &a.facts), json.Unmarshal(s.Verdict, &a.verdict), json.Unmarshal(s.Scan, &a.scan), json.Unmarshal(s.Timeline, &a.timeline))
	if err != nil || a.facts.Assessment == nil {
		return a, errors.New("its inputs cannot be read")
	}
	return a, nil
}

// replay evaluates a sign-off's frozen inputs under its frozen policy, at the moment that it was given.
func (policies thawed) replay(s store.FrozenSignOff) error {
	a, err := policies.open(s)
	if err != nil {
		return err
	}
	again := a.policy.Evaluate(a.facts, s.Signed.At)
	if outstanding := again.Outstanding(); len(outstanding) > 0 {
		return errors.New(strings.Join(outstanding, "; "))
	}
	if !slices.Equal(grounds(again), grounds(a.verdict)) {
		return errors.New("its inputs give other requirements, or meet them in another way, than the verdict that was frozen")
	}
	return nil
}

// grounds is what a verdict rests on, without the wording, which may differ between releases.
func grounds(v rules.Verdict) []string {
	all := []string{fmt.Sprint(v.Ready)}
	for _, e := range v.Evidence {
		if all = append(all, e.Name, string(e.State)); e.Item != nil {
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
