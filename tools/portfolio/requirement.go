package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/store/codec"
	"prodsec/tools"
)

// A requirement is a service or an evidence type in a verdict, with its state.
type requirement struct {
	name, state string
	// isDropped marks a service that is no longer required, but whose failure still blocks.
	isDropped bool
}

// packedRequirements are one version's requirements of one kind.
type packedRequirements struct {
	required string
	// widest are those of [rules.Policy.EvaluateWidest]. It is empty if no question decides anything.
	widest string
}

// A requirementKind is services, or evidence.
type requirementKind struct {
	names func(*rules.Policy) []string
	of    func(rules.Facts, rules.Verdict) []requirement
	in    func(*standing) packedRequirements
}

var (
	serviceKind = requirementKind{
		names: (*rules.Policy).Services,
		of:    servicesOf,
		in:    func(s *standing) packedRequirements { return s.services },
	}
	evidenceKind = requirementKind{
		names: (*rules.Policy).EvidenceNames,
		of:    evidenceOf,
		in:    func(s *standing) packedRequirements { return s.evidence },
	}
)

func servicesOf(f rules.Facts, v rules.Verdict) []requirement {
	all := tools.Convert(v.Services, func(s rules.ServiceCheck) requirement {
		if s.Waiver != nil {
			return requirement{name: s.Name, state: waived}
		}
		return requirement{name: s.Name, state: string(s.Record.Status)}
	})
	for _, b := range v.Blockers {
		isListed := func(r requirement) bool { return r.name == b.About }
		if b.Kind == rules.BlockServiceFailed && !slices.ContainsFunc(all, isListed) {
			state := string(f.Assessment.Service(b.About).Status)
			all = append(all, requirement{name: b.About, state: state, isDropped: true})
		}
	}
	return all
}

func evidenceOf(_ rules.Facts, v rules.Verdict) []requirement {
	return tools.Convert(v.Evidence, func(e rules.EvidenceCheck) requirement {
		return requirement{name: e.Name, state: string(e.State)}
	})
}

// pack packs the requirements of p's verdict, and of its widest one.
func (k requirementKind) pack(policy *rules.Policy, p *product, widest rules.Verdict) packedRequirements {
	code := codeRequirement(k.names(policy))
	packed := packedRequirements{required: codec.Pack(k.of(p.Facts, p.verdict), code)}
	if len(p.verdict.Unanswered) > 0 {
		packed.widest = codec.Pack(k.of(p.Facts, widest), code)
	}
	return packed
}

// usualStates are those that most requirements have.
var usualStates = []string{
	string(rules.ServiceNotStarted), string(rules.ServiceComplete),
	string(rules.EvidenceMissing), string(rules.EvidenceAccepted),
}

// codeRequirement takes the policy's names for one kind of requirement.
func codeRequirement(names []string) func(*codec.Coder, *requirement) {
	return func(c *codec.Coder, r *requirement) {
		codec.Word(c, &r.name, names)
		codec.Word(c, &r.state, usualStates)
		c.Bool(&r.isDropped)
	}
}

// A requirementQuery picks requirements of one kind from a verdict.
type requirementQuery struct {
	kind requirementKind
	// name is empty, or [Any], for every requirement.
	name string
	// states are those to pick, or those to skip if except is set. No states pick every state.
	states []string
	except bool
}

func (q *requirementQuery) isNamed() bool { return q.name != "" && q.name != Any }

func (q *requirementQuery) picks(r requirement) bool {
	if q.isNamed() && r.name != q.name || q.name != "" && r.isDropped {
		return false
	}
	return len(q.states) == 0 || slices.Contains(q.states, r.state) != q.except
}

func (q *requirementQuery) pick(p *product) []requirement {
	return slices.DeleteFunc(q.kind.of(p.Facts, p.verdict), func(r requirement) bool { return !q.picks(r) })
}
