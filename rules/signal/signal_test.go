package signal_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/rulestest"
	"prodsec/rules/sbom"
	"prodsec/rules/signal"
)

func policy(t *testing.T, more string) *rules.Policy {
	t.Helper()
	p, err := rulestest.ParsePolicy("policy.yaml", []byte("base_evidence: [threat_model]\n"+more))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func fieldsOf(clues []rules.Clue) string {
	var fields []string
	for _, c := range clues {
		fields = append(fields, strings.TrimPrefix(c.Field, "has_"))
	}
	return strings.Join(fields, " ")
}

func TestDocuments(t *testing.T) {
	long := strings.Repeat("Orders are kept for seven years.\n\n", 200)
	for text, want := range map[string]string{
		"We use machine learning to rank results.":                   "ai_ml",
		"We do not use machine learning.":                            "",
		"It has no mobile app, but it exposes a REST API.":           "rest_api",
		"A later release may add a mobile app.":                      "",
		"## Non-goals\n\n- A web interface":                          "",
		"## Alternatives\n\nAn LLM writes the summary.":              "",
		"The job calls the Jira REST API.":                           "",
		"It uses the Jira REST API.":                                 "",
		"It reads GitHub's REST API.":                                "",
		"It includes a REST API client.":                             "",
		"The app calls our REST API.":                                "rest_api",
		"# Machine learning\n\nNone.":                                "",
		long + "It has plug-ins for machine learning.":               "",
		long + "Jobs for machine learning wait in the queue.":        "",
		long + "The service uses a large language model to do this.": "ai_ml",
	} {
		clues := signal.InDocument(policy(t, ""), document.Text{Body: text})
		if got := fieldsOf(clues); got != want {
			t.Errorf("%q: got %q, want %q", strings.TrimPrefix(text, long), got, want)
		}
		for _, c := range clues {
			if c.Quote == "" || !strings.Contains(text, c.Quote) {
				t.Errorf("%q is not in the text", c.Quote)
			}
		}
	}
}

func TestOneStatementInALongDocument(t *testing.T) {
	long := "# Billing design\n\n" + strings.Repeat("Orders are kept for seven years.\n\n", 200)
	for text, want := range map[string]string{
		"Billing exposes a REST API.":                         "rest_api",
		"Jira exposes a REST API.":                            "",
		"Billing is a small web application for clerks.":      "web_interface",
		"Billing is not a web application.":                   "",
		"Billing is a web application firewall.":              "",
		"Billing is a scanner for web applications.":          "",
		"Jira is a web application.":                          "",
		"The goal of this project is to build a mobile app.":  "mobile_app",
		"Tools: Git, Android Studio":                          "mobile_app",
		"Customers: banks, mobile apps":                       "",
		"It calls the Gemini API.":                            "ai_ml internet_connectivity",
		"Events wait in Kafka.":                               "third_party_components",
		"Events could wait in Kafka.":                         "",
		"Images often hold third-party libraries.":            "",
		"```\nopen(mysql)\n```":                               "",
		"* [Shop](https://example.com) keeps carts in Redis.": "",
		"Rates are fetched from the internet.":                "internet_connectivity",
		"The plant is isolated from the internet.":            "",
		"All access from the internet is blocked.":            "",
		"The internet connection is not something it needs.":  "",
		"It works without an internet connection.":            "",
		"It serves GET /api/orders.":                          "rest_api",
		"It has a button to get API keys.":                    "",
		"It serves a Get API key page.":                       "",
	} {
		if got := fieldsOf(signal.InDocument(policy(t, ""), document.Text{Body: long + text})); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestQuotationStopsAtASecret(t *testing.T) {
	clues := signal.InDocument(policy(t, ""), document.Text{Body: "We call OpenAI with the key [secret] each hour."})
	if len(clues) != 1 || clues[0].Quote != "We call OpenAI with the key" {
		t.Errorf("got %+v", clues)
	}
}

func cycloneDX(components string) string {
	return `{"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [` + components + `],
		"metadata": {"component": {"name": "own", "purl": "pkg:npm/own@1.0.0"}}}`
}

func spdx(relationships string) string {
	return `{"spdxVersion": "SPDX-2.3", "relationships": [` + relationships + `], "packages": [{"SPDXID": "T",
		"name": "torch", "externalRefs": [{"referenceType": "purl", "referenceLocator": "pkg:pypi/torch@2.1"}]}]}`
}

// related writes SPDX relationships, each given as "element TYPE related".
func related(all ...string) string {
	for i, r := range all {
		words := strings.Fields(r)
		all[i] = `{"spdxElementId": "` + words[0] + `", "relationshipType": "` + words[1] +
			`", "relatedSpdxElement": "` + words[2] + `"}`
	}
	return spdx(strings.Join(all, ","))
}

// scoped writes SPDX 3 relationships, each given as "from type to scope".
func scoped(all ...string) string {
	graph := `{"type": "software_Package", "spdxId": "T", "name": "torch", "software_packageUrl": "pkg:pypi/torch@2.1"}`
	for _, r := range all {
		words := strings.Split(r, " ")
		graph += `, {"type": "LifecycleScopedRelationship", "from": "` + words[0] + `", "relationshipType": "` +
			words[1] + `", "to": ["X", "` + words[2] + `"], "scope": "` + words[3] + `"}`
	}
	return `{"@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld", "@graph": [` + graph + `]}`
}

// nested puts a component two levels inside one that has these members.
func nested(members, component string) string {
	return `{"purl": "pkg:npm/outer@1.0.0", ` + members + `,
		"components": [{"purl": "pkg:npm/inner@1.0.0", "components": [` + component + `]}]}`
}

func TestNestingExemptsNothingFromMatching(t *testing.T) {
	listed, err := sbom.Read([]byte(cycloneDX(nested(`"scope": "excluded"`, `{"purl": "pkg:pypi/torch@2.1"}`))))
	if err != nil {
		t.Fatal(err)
	}
	var exempt []string
	for _, c := range listed.Components {
		if c.Exemption == rules.NotShipped {
			exempt = append(exempt, c.Name)
		}
	}
	if !slices.Equal(exempt, []string{"outer"}) {
		t.Errorf("exempt: %q", exempt)
	}
}

func TestSBOMs(t *testing.T) {
	const (
		both   = "third_party_components ai_ml"
		torch  = `{"name": "torch", "purl": "pkg:pypi/torch@2.1"`
		group  = `{"name": "cdx:poetry:group", "value": `
		devOf  = `{"spdxElementId": "T", "relationshipType": "DEV_DEPENDENCY_OF", "relatedSpdxElement": "A"}`
		usedBy = `{"spdxElementId": "T", "relationshipType": "RUNTIME_DEPENDENCY_OF", "relatedSpdxElement": "B"}`
		npmDev = `"properties": [{"name": "cdx:npm:package:development", "value": "true"}]`
	)
	for file, want := range map[string]string{
		cycloneDX(torch + `}`):                                                            both,
		cycloneDX(`{"name": "torch", "version": "2.1"}`):                                  "ai_ml",
		cycloneDX(`{"purl": "pkg:pypi/Scikit_Learn@1.4"}`):                                both,
		cycloneDX(`{"purl": "pkg:npm/%40langchain/core@1.0.0"}`):                          both,
		cycloneDX(`{"purl": "pkg:golang/github.com/openai/openai-go/v2@2.0"}`):            both,
		cycloneDX(`{"purl": "pkg:npm/torch@1.0.0"}`):                                      "third_party_components",
		cycloneDX(`{"purl": "pkg:deb/debian/zlib@1.2?distro=debian-12"}`):                 "third_party_components",
		cycloneDX(torch + `, "scope": "excluded"}`):                                       "",
		cycloneDX(torch + `, "scope": "optional"}`):                                       "",
		cycloneDX(torch + `, "scope": "optional"}, ` + torch + `}`):                       both,
		cycloneDX(`{"purl": "pkg:npm/openai@4.0.0", ` + npmDev + `}`):                     "",
		cycloneDX(torch + `, "properties": [` + group + `"dev"}]}`):                       "",
		cycloneDX(torch + `, "properties": [` + group + `"dev"}, ` + group + `"main"}]}`): both,
		spdx(""):                   both,
		spdx(devOf):                "",
		spdx(usedBy + "," + devOf): both,

		related("J DEV_DEPENDENCY_OF A", "K DEPENDENCY_OF J", "K DEPENDS_ON T", "T DEPENDS_ON J"): "",
		related("J DEV_DEPENDENCY_OF A", "T DEPENDENCY_OF J", "A DEPENDS_ON B", "B DEPENDS_ON T"): both,
		related("T DEV_DEPENDENCY_OF A", "T DEPENDENCY_OF B"):                                     both,
		related("T DEV_DEPENDENCY_OF A", "A DEPENDS_ON T"):                                        "",

		scoped("A dependsOn T development"):                   "",
		scoped("A dependsOn T test"):                          "",
		scoped("A usesTool T build"):                          "",
		scoped("A dependsOn T runtime"):                       both,
		scoped("A dependsOn T other"):                         both,
		scoped("A hasStaticLink T build"):                     both,
		scoped("A generates T build"):                         both,
		scoped("A dependsOn J test", "J dependsOn T runtime"): "",
		scoped("A dependsOn T test", "A dependsOn T runtime"): both,
		scoped("A dependsOn T test", "B dependsOn T other"):   both,

		cycloneDX(nested(`"scope": "excluded"`, torch+`}`)):      "",
		cycloneDX(nested(`"scope": "optional"`, torch+`}`)):      "",
		cycloneDX(nested(npmDev, torch+`}`)):                     "",
		cycloneDX(nested(`"scope": "required"`, torch+`}`)):      both,
		cycloneDX(nested(npmDev, torch+`}`) + "," + torch + `}`): both,
	} {
		listed, err := sbom.Read([]byte(file))
		if err != nil {
			t.Fatal(err)
		}
		if got := fieldsOf(signal.InSBOM(policy(t, ""), listed)); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestPolicyChangesTheSignals(t *testing.T) {
	p := policy(t, `
questions:
  - {field: has_ai_ml, signals: {phrases: [brain], except: [LLM, torch]}}
  - {field: has_rest_api, signals: {built_in: 0}}
  - {field: takes_cards, text: Does it take cards, signals: {packages: [stripe], phrases: [card number]}}`)
	for text, want := range map[string]string{
		"It has a brain.":           "ai_ml",
		"It uses machine learning.": "ai_ml",
		"It uses an LLM.":           "",
		"It has a REST API.":        "",
		"It stores card numbers.":   "takes_cards",
	} {
		if got := fieldsOf(signal.InDocument(p, document.Text{Body: text})); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if slices.Contains(p.Signals("has_ai_ml").Packages, "pkg:pypi/torch") {
		t.Error("torch is still a signal")
	}
	if plain := policy(t, ""); p.Digest == plain.Digest || p.SignalsDigest() == plain.SignalsDigest() {
		t.Error("the digests do not cover the signals")
	}
}

func TestEveryBuiltInQuestionHasSignals(t *testing.T) {
	for _, q := range rules.BuiltInQuestions() {
		if s := policy(t, "").Signals(q.Field); len(s.Packages) == 0 || len(s.Phrases) == 0 {
			t.Errorf("%s has %+v", q.Field, s)
		}
	}
}

func TestFaultySignals(t *testing.T) {
	for entry, want := range map[string]string{
		`{field: has_ai_ml, signals: {packages: [torch@2.1]}}`:             "with no version",
		`{field: has_ai_ml, signals: {packages: ["pkg:pypi"]}}`:            "a package's name",
		`{field: has_ai_ml, signals: {phrases: ["?"]}}`:                    "a word or several",
		`{field: size, text: Size, type: number, signals: {phrases: [x]}}`: "only a yes_no question",
		`{field: unheard_of, signals: {phrases: [x]}}`:                     "needs a text",
	} {
		_, err := rulestest.ParsePolicy("policy.yaml", []byte("base_evidence: [sbom]\nquestions: ["+entry+"]"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}
