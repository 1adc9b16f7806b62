package policy

import (
	_ "embed" // the examples, which a model wrote
	"regexp"

	"prodsec/tools"
)

//go:embed examples.txt
var explainExamples string

// The parts of a question about a change to a product.
const (
	supposing = `(?i)\b(?:(?:what|and) )?(?:if|suppose|supposing|say|when|once) (?P<_>[^?,]{1,40}?) (?:ever |also |later )?(?:were to |decided? to |go and )?`
	feature   = `(?:an? |some |the |our |its )?`
	place     = `(?: (?:to|in|into|from|for) (?P<_>[^?,]+))?(?:[?,.!]|$)`
)

// How people ask for each tool; see [tools.Cues].
var (
	explainCues = tools.Cues{
		Topic: "the policy", Examples: explainExamples,
		Sure:   "policy, the rules, our rules, rules in force, scoping rules, rulebook",
		Likely: "explain",
		Faint:  "say, current, force",
	}
	whatIfCues = tools.Cues{
		Topic: "what a change would need",
		Sure:  "would need, what if, hypothetically",
		Faint: "{product}, need, require, required, requirements, change, happen, extra, additional, more, evidence, tests, apply, owe",
		Patterns: []*regexp.Regexp{
			regexp.MustCompile(supposing + `(?:remove[sd]?|drop(?:s|ped)?|(?:got|get|gets) rid of|ha[sd] no|no longer (?:ha[sd]|used?)|stop(?:s|ped)? using) ` + feature + `(?P<remove>[^?,.]{2,60}?)` + place),
			regexp.MustCompile(supposing + `(?:add(?:s|ed)?|had|got|built|shipped|introduced?|start(?:s|ed)? using|used?) ` + feature + `(?P<add>[^?,.]{2,60}?)` + place),
		},
	}
)
