package route

import (
	"math/rand/v2"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/question"
)

// placeholder matches what an example has in place of a value, such as {product}.
var placeholder = lazyregexp.New(`\{[a-z]+\}`)

// standIns are what each placeholder is replaced with. A * is a made-up word, as an unknown name would be.
var standIns = map[string][]string{
	"{product}": {
		"Quillfeather",
		"Quillfeather",
		"Quillfeather",
		"Marrowgate",
		"Marrowgate",
		"Marrowgate",
		"Quillfeather",
		"*",
		"* *",
	},
	"{name}": {"*", "* *"},
	"{person}": {
		"Ysolde Brandvold",
		"Ysolde Brandvold",
		"Ysolde Brandvold",
		"Ysolde",
		"Ysolde",
		"Ysolde",
		"*",
		"* *",
	},
	"{service}":       {"DAST"},
	"{evidence}":      {"threat model", "threat model", "SBOM"},
	"{answer}":        {"REST API"},
	"{type}":          {"Kiosk Terminal"},
	"{label}":         {"grade 7"},
	"{environment}":   {"AWS"},
	"{framework}":     {"NIST"},
	"{family}":        {"AU"},
	"{team}":          {"Lighthouse Crew"},
	"{control}":       {"NIST-AU-2"},
	"{vulnerability}": {"CVE-2021-44228"},
	"{finding}":       {"FND-003"},
	"{package}":       {"*", "*", "*", "*-*", "*-*", "requests", "logger", "express"},
	"{version}":       {"3.1"},
	"{date}":          {"next month"},
	"{document}":      {"notes.md"},
	"{url}":           {"https://example.com/notes"},
	"{reason}":        {"*", "the * is *", "we have no * yet"},
	"{topic}": {
		"*", "* *", "logging", "encryption", "access control", "backups", "incident response", "passwords",
		"change management", "vendor risk", "monitoring", "training",
	},
}

// A filler turns examples into questions, which are then read as a person's would be.
type filler struct {
	reader *question.Reader
	random *rand.Rand
}

func newFiller(language question.Language) *filler {
	names := question.Names{
		Now: time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC),
		Products: []question.ProductName{
			{ID: "PROD-001", Name: "Quillfeather", Version: "1.0"},
			{ID: "PROD-002", Name: "Marrowgate", Version: "1.0"},
		},
		Owners:       []rules.Person{{Name: "Ysolde Brandvold", Email: "ysolde@example.com"}},
		Types:        []string{"Kiosk Terminal"},
		Labels:       []rules.Label{{Name: "Grade", Value: "7"}},
		Environments: []string{"AWS", "Azure", "GCP", "On-premise"},
		Services: []string{
			"SAST", "DAST", "SCA", "Penetration Testing", "API Security Testing", "AI Security Assessment",
		},
		Evidence: []question.EvidenceName{
			{
				Name: "threat_model",
			},
			{Name: rules.SBOMType},
			{Name: "architecture_diagram"},
			{Name: rules.CredentialsType},
		},
		Questions:  rules.BuiltInQuestions(),
		Frameworks: []string{"NIST 800-53", "CIS v8", "SOC 2"},
		Families:   []string{"AU"},
		Teams:      []string{"Lighthouse Crew"},
	}
	return &filler{reader: question.NewReader(names, language), random: rand.New(rand.NewPCG(1, 1))}
}

// questions reads each line of examples, with its placeholders filled in.
func (f *filler) questions(examples string) []question.Question {
	var all []question.Question
	for line := range strings.Lines(examples) {
		text := strings.TrimSpace(placeholder.ReplaceAllStringFunc(line, f.fill))
		if text != "" {
			all = append(all, f.reader.Read(text))
		}
	}
	return all
}

func (f *filler) fill(name string) string {
	choices := standIns[name]
	if len(choices) == 0 {
		panic("an example has the unknown placeholder " + name)
	}
	text := choices[f.random.IntN(len(choices))]
	for strings.Contains(text, "*") {
		text = strings.Replace(text, "*", f.madeUpWord(), 1)
	}
	return text
}

func (f *filler) madeUpWord() string {
	letters := make([]byte, 7)
	for i := range letters {
		letters[i] = byte('a' + f.random.IntN(26))
	}
	return string(letters)
}
