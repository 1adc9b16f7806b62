package sca

import (
	_ "embed" // the examples, which a model wrote
	"regexp"

	"prodsec/tools"
)

var (
	//go:embed examples/get_sbom_summary.txt
	summaryExamples string
	//go:embed examples/list_vulnerabilities.txt
	listExamples string
)

const (
	componentName = `(?:the (?:package|library|component|module) )?(?P<name>@?\w[\w.:/@%+-]*\w)`
	lowerThan     = `(?: (?:at |in |with )?(?:a )?versions?)? ?(?:below|under|before|older than|lower than|less than|earlier than|prior to|<) ?(?:version )?`
	limit         = `(?P<below_version>v?\d[\w.+~:-]*\w|\d)`
)

// How people ask for each tool; see [tools.Cues].
var (
	summaryCues = tools.Cues{
		Topic: "the SBOM's summary", Examples: summaryExamples,
		Sure: "{evidence} summary, summary of ... {evidence} ... {product}, how many components, how many dependencies, how many packages, components of, components in, " +
			"dependencies of, not assessed, unassessed components, scan coverage",
		Likely:   "dependencies, packages, libraries",
		Patterns: []*regexp.Regexp{regexp.MustCompile(`(?i)^(?:sbom|components) (?:summary )?(?:of )?(?P<product_id>[^?]+)$`)},
	}
	listCues = tools.Cues{
		Topic: "the vulnerabilities", Examples: listExamples,
		Sure:   "vulnerabilities, vulnerability, vulns, vuln, vulnerable, cves, cve, findings, known exploited, kev, advisories, to patch, to upgrade, triage {product}, blocking vulnerabilities, blocking findings",
		Likely: "critical, exploited, exploitable, epss, cvss, triage, severity",
		Faint:  "known, worst, high, affect, open",
	}
	findCues = tools.Cues{
		Topic: "the products that ship it",
		Sure:  "ships, shipping, uses, using, depends on, bundles, component, library, package, module, dependency",
		Faint: "products, apps, teams, services, anywhere, {evidence}",
		Patterns: []*regexp.Regexp{
			regexp.MustCompile(`(?i)^(?:component|find component|find) ` + componentName + `(?:` + lowerThan + `| )` + limit + `$`),
			regexp.MustCompile(`(?i)\b(?:ships?|shipping|uses?|using|depends? on|bundles?|includes?|contains?|ha(?:s|ve)|runs?|running|on|for) ` + componentName + lowerThan + limit),
			regexp.MustCompile(`(?i)(?:^component|^find component|\b(?:ships?|shipping|uses?|using|depends? on|bundles?|bundling)) ` + componentName + `(?: anywhere| still)?[?.!]*$`),
		},
	}
	vulnerabilityCues = tools.Cues{
		Topic: "the vulnerability",
		Sure:  "affected, affects, exposed, hit by, impacted, vulnerable, vulnerability, vuln, cve, advisory",
		Faint: "{product}, products, details, info, explain, bad, serious, exploited, severity, fix, fixed, version",
		Patterns: []*regexp.Regexp{
			regexp.MustCompile(`(?i)\b(?P<id>(?:CVE|GO|PYSEC|RUSTSEC|MAL)-\d{4}-\d+|GHSA(?:-\w{4}){3})\b`),
			regexp.MustCompile(`(?i)^(?:vulnerability|advisory) (?P<id>[a-z]+-[\w:-]+)$`),
		},
	}
	triageCues = tools.Cues{Sure: "mark ... not affected, mark ... false positive, suppress, dismiss"}
)
