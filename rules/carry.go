package rules

import (
	"fmt"
	"maps"
	"time"
)

// SCAService is the test that consists of matching a version's SBOM with the advisories.
const SCAService = "SCA"

// defaultCarryDays has the tests that people do by hand. Any other test is carried only if the policy says so.
// Sign-offs replay with these days, so to change them, add an edition.
var defaultCarryDays = map[string]int{
	"penetration testing":           365,
	"api security testing":          365,
	"firmware security testing":     365,
	"mobile security testing":       365,
	"ai security assessment":        365,
	"sbom review":                   365,
	"security requirements testing": 365,
	"threat mitigation testing":     365,
}

// CarryDays is how long after its completion a test may be carried to later versions. Zero means that it never is.
func (p *Policy) CarryDays(service string) int {
	if days, ok := p.carryDays[Fold(service)]; ok {
		return days
	}
	return defaultCarryDays[Fold(service)]
}

// A Carry says where a test was completed, if that was for an earlier version.
// The service's own time and person stay those of the real completion.
type Carry struct {
	// From is the signed-off assessment that it was taken from. It may have been carried to that one too.
	From string `json:"from"`
	// Version is the one that was tested.
	Version string `json:"version"`
	// Answers is the [Answers.Digest] of the answers for which the test stands.
	Answers string `json:"answers"`
}

// IsCarried reports whether the record comes from an earlier version.
func (s Service) IsCarried() bool { return s.Carried.From != "" }

// Digest is the same for two sets of answers only if they say the same.
func (a Answers) Digest() string {
	known := map[string]Answer{}
	maps.Copy(known, a)
	maps.DeleteFunc(known, func(_ string, answer Answer) bool { return answer == "" })
	return digest(known)[:16]
}

// CarriedFrom returns a completed test as a later version gets it. signed is what its sign-off froze.
func (s Service) CarriedFrom(signed Facts) Service {
	if !s.IsCarried() {
		s.Carried = Carry{Version: signed.Version.Name, Answers: signed.Version.Answers.Digest()}
	}
	s.Carried.From = signed.Assessment.ID
	return s
}

// WhyNotCarried says why a carried test does not stand for a version with these answers at now.
// It is empty if the test stands.
func (p *Policy) WhyNotCarried(s Service, answers Answers, now time.Time) string {
	days := p.CarryDays(s.Name)
	switch {
	case days == 0:
		return "each version needs its own"
	case s.Carried.Answers != answers.Digest():
		return "the answers have changed since the last one"
	case !now.Before(p.carriedUntil(s)):
		return fmt.Sprintf("the last one is over %d days old", days)
	default:
		return ""
	}
}

// service returns a test's record. A carried test that does not stand is not started, and whyNot gives the reason.
// Under a sign-off its age is that on the day of signing, because the policy limits only the carrying.
func (e *evaluation) service(name string) (record Service, whyNot string) {
	record = e.assessment.Service(name)
	if !record.IsCarried() {
		return record, ""
	}
	judgedAt := e.now
	if signOff := e.assessment.SignOff; signOff != nil {
		judgedAt = signOff.Signed.At
	}
	whyNot = e.policy.WhyNotCarried(record, e.answers, judgedAt)
	if whyNot != "" {
		return Service{Name: record.Name, Status: ServiceNotStarted}, whyNot
	}
	return record, ""
}

// setCarryDays reads a service's valid_days, which may be 0.
func (b *builder) setCarryDays(service string, given number) {
	if given.Line == 0 {
		return
	}
	if given.Value < 0 || given.Value > maxDays {
		b.Addf(given.Line, "valid_days of a service must be from 0 to %d", maxDays)
	}
	takesEffect := b.declare("valid_days of", service, given.Line, given.Value)
	if takesEffect {
		b.policy.carryDays[Fold(service)] = given.Value
	}
}
