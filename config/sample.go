package config

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules"
)

// SampleReviewer is the fictional person who reviewed the sample data.
var SampleReviewer = rules.Person{Name: "Riley Okafor", Email: "riley@example.com"}

// Sample returns ten fictional products that between them show every state,
// dated relative to now. Evidence and waivers have no ids yet, and an assessment
// with the status complete is not signed yet. A file has only its name, for [SampleFile].
func Sample(now time.Time) []rules.Facts {
	const (
		diagram     = "architecture_diagram"
		credentials = rules.CredentialsType
		threats     = "threat_model"
		sbom        = rules.SBOMType

		web        = "has_web_interface"
		api        = "has_rest_api"
		mobile     = "has_mobile_app"
		firmware   = "has_embedded_firmware"
		components = "has_third_party_components"
		ai         = "has_ai_ml"
		internet   = "has_internet_connectivity"
	)
	s := &sampler{now: now, fields: []string{web, api, mobile, firmware, components, ai, internet}}

	s.product("PROD-001", "CloudSync Pro", "4.2", "SaaS Application", "AWS", "Alice Chen")
	s.answerYes(web, api, mobile, components, ai, internet)
	s.assess(rules.StatusInProgress, 21, 18)
	s.accepted(19, diagram, credentials, threats, sbom)
	s.service(rules.ServiceComplete, 8, "", "SAST", "SCA", "API Security Testing")
	s.service(rules.ServiceRunning, 2, "", "DAST", "AI Security Assessment")

	s.product("PROD-002", "IoT Gateway Hub", "2.0", "Embedded Device", "On-premise", "Bob Martinez")
	s.answerYes(web, api, firmware, components, internet)

	s.product("PROD-003", "PayFlow Checkout", "7.1", "Web Application", "GCP", "Carmen Silva")
	s.answerYes(web, api, components, internet)
	s.assess(rules.StatusScoping, 12, 9)
	s.accepted(10, diagram, credentials)
	s.evidence(threats, 6, rules.ReviewRejected).Reviewed.Reason = "it leaves out the refund flow"
	s.evidence(sbom, 3, rules.ReviewPending)
	s.asFile(threats, "payflow-threat-model.md")
	s.asFile(sbom, "payflow.cdx.json")

	s.product("PROD-004", "FieldKit Mobile", "3.0", "Mobile Application", "Azure", "Dev Patel")
	s.answerYes(api, mobile, internet)
	delete(s.current().Version.Answers, components)
	delete(s.current().Version.Answers, ai)
	s.assess(rules.StatusIntake, 5, 40)

	s.product("PROD-005", "Ledger Core", "11.4", "Backend Service", "On-premise", "Elena Novak")
	s.answerYes(web, api, components)
	s.assess(rules.StatusBlocked, 45, 4)
	s.accepted(41, diagram, credentials, threats, sbom)
	s.asFile(diagram, "ledger-architecture.md")
	s.asFile(threats, "ledger-threat-model.md")
	s.asFile(sbom, "ledger.cdx.json")
	s.service(rules.ServiceComplete, 30, "", "SAST", "SBOM Review")
	s.service(rules.ServiceRunning, 20, "", "SCA")
	s.service(rules.ServiceBlocked, 9, "the staging site is down", "Penetration Testing")
	s.service(rules.ServiceFailed, 4, "the session cookie is sent over plain HTTP", "DAST")

	s.product("PROD-006", "Insight Assistant", "1.0", "SaaS Application", "AWS", "Farid Haddad")
	s.answerYes(api, ai, internet)
	s.assess(rules.StatusInProgress, 16, 25)
	s.accepted(14, diagram, credentials)
	s.waiver(threats, rules.WaiverGranted, 11, 30, "The workshop is booked for next month")
	s.waiver("AI Security Assessment", rules.WaiverRequested, 1, 60, "The model stays off until the next release")
	s.service(rules.ServiceRunning, 3, "", "API Security Testing")

	s.product("PROD-007", "Status Beacon", "2.3", "Backend Service", "GCP", "Grace Kim")
	s.answerYes(api, internet)
	s.assess(rules.StatusComplete, 60, 0)
	s.accepted(56, diagram, credentials, sbom)
	s.asFile(sbom, "beacon.cdx.json")
	s.service(rules.ServiceComplete, 35, "", "API Security Testing")

	s.product("PROD-008", "Partner Portal", "5.5", "Web Application", "Azure", "")
	s.answerYes(web, internet)
	s.assess(rules.StatusScoping, 70, -6)
	s.accepted(66, diagram)
	s.evidence(credentials, 66, rules.ReviewAccepted).ValidUntil = s.ago(7)
	s.waiver(threats, rules.WaiverGranted, 60, -15, "The author has moved to another team")

	s.product("PROD-009", "Badge Reader", "1.8", "Embedded Device", "On-premise", "Hugo Lindqvist")
	s.answerYes(firmware)
	s.assess(rules.StatusCancelled, 90, 0)

	s.product("PROD-010", "Route Planner", "6.0", "Backend Service", "AWS", "Imani Mwangi")
	s.answerYes(api, internet)
	s.assess(rules.StatusInProgress, 28, 3)
	s.accepted(26, diagram, credentials)
	s.service(rules.ServiceComplete, 1, "", "API Security Testing")

	return s.all
}

// A sampler builds the sample. Each method adds to the latest product. Ages are in days.
type sampler struct {
	now    time.Time
	fields []string
	all    []rules.Facts
}

func (s *sampler) current() *rules.Facts { return &s.all[len(s.all)-1] }

func (s *sampler) ago(days int) time.Time { return s.now.Add(-time.Duration(days) * rules.Day) }

func (s *sampler) slug() string {
	return strings.ReplaceAll(strings.ToLower(s.current().Product.Name), " ", "-")
}

func (s *sampler) byTeam(age int) rules.Act {
	act := rules.Act{By: rules.Person{Name: "Jonas Weber", Email: "jonas@example.com"}, At: s.ago(age)}
	if owners := s.current().Product.Owners; len(owners) > 0 {
		act.By = owners[0]
	}
	return act
}

func (s *sampler) product(id, name, version, kind, environment, owner string) {
	s.all = append(s.all, rules.Facts{
		Product: rules.Product{
			ID:          id,
			Name:        name,
			Version:     version,
			Type:        kind,
			Environment: environment,
			CreatedAt:   s.ago(6),
		},
		Version: rules.Version{Name: version, Answers: rules.Answers{}, CreatedAt: s.ago(6)},
	})

	p := &s.current().Product
	p.RepositoryURL = "https://git.example.com/" + s.slug()
	p.TestURL = "https://" + s.slug() + ".staging.example.com"
	if first, _, named := strings.Cut(owner, " "); named {
		p.Owners = []rules.Person{{Name: owner, Email: strings.ToLower(first) + "@example.com"}}
	}
}

// answerYes answers yes to these questions, and no to the others.
func (s *sampler) answerYes(yes ...string) {
	for _, field := range s.fields {
		s.current().Version.Answers[field] = rules.YesNo(slices.Contains(yes, field))
	}
}

func (s *sampler) assess(status rules.Status, age, dueIn int) {
	f := s.current()
	f.Product.CreatedAt = s.ago(age)
	f.Version.CreatedAt = s.ago(age)
	f.Assessment = &rules.Assessment{Status: status, OpenedAt: s.ago(age)}
	if status.Open() {
		f.Assessment.TargetDate = s.ago(-dueIn).Format(time.DateOnly)
	}
}

func (s *sampler) accepted(age int, types ...string) {
	for _, t := range types {
		s.evidence(t, age, rules.ReviewAccepted)
	}
}

func (s *sampler) evidence(evidenceType string, age int, review rules.Review) *rules.Evidence {
	host := "wiki"
	if evidenceType == rules.CredentialsType {
		host = "vault"
	}
	e := rules.Evidence{
		Type:      evidenceType,
		URL:       "https://" + host + ".example.com/" + s.slug() + "/" + evidenceType,
		Submitted: s.byTeam(age),
		DatedAt:   s.ago(age),
		Review:    review,
	}
	if review != rules.ReviewPending {
		e.Reviewed = rules.Act{By: SampleReviewer, At: s.ago(age - 1)}
	}
	a := s.current().Assessment
	a.Evidence = append(a.Evidence, e)
	return &a.Evidence[len(a.Evidence)-1]
}

// asFile replaces the link of the evidence of a type with a file.
func (s *sampler) asFile(evidenceType, name string) {
	all := s.current().Assessment.Evidence
	i := slices.IndexFunc(all, func(e rules.Evidence) bool { return e.Type == evidenceType })
	all[i].URL = ""
	all[i].File.Name = name
}

func (s *sampler) service(status rules.ServiceStatus, age int, reason string, names ...string) {
	a := s.current().Assessment
	for _, name := range names {
		record := a.Service(name)
		record.Update(status, rules.Team, rules.Act{By: SampleReviewer, At: s.ago(age), Reason: reason})
		a.Services = append(a.Services, record)
	}
}

func (s *sampler) waiver(requirement string, state rules.WaiverState, age, daysLeft int, reason string) {
	w := rules.Waiver{Requirement: requirement, Requested: s.byTeam(age), ExpiresAt: s.ago(-daysLeft), State: state}
	w.Requested.Reason = reason
	if state != rules.WaiverRequested {
		w.Decided = rules.Act{By: SampleReviewer, At: s.ago(age - 1)}
	}
	a := s.current().Assessment
	a.Waivers = append(a.Waivers, w)
}
