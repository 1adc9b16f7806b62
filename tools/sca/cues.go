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

// The parts of a question about a package.
const (
	packageName = `(?:the (?:package|library|component|module) )?(?P<name>@?\w[\w.:/@%+-]*\w)`
	// unknownName is for verbs that people also use of much else, as in "who uses AWS?".
	unknownName = `(?P<name_if_unknown>@?\w[\w.:/@%+-]*\w)`
	lowerThan   = `(?: (?:at |in |with )?(?:a )?versions?)? ?(?:below|under|before|older than|lower than|less than|earlier than|prior to|<) ?(?:version )?`
	limit       = `(?P<below_version>v?\d[\w.+~:-]*\w|\d)`
	// Any other mention of a version gets all of them.
	anyVersion = `(?: ?(?:<=|>=?|==?| at| version)? ?v?\d+\.[\w.+-]*\w)?`
	ending     = `(?: anywhere| still)?[?.!]*$`

	who   = `\b(?:who(?: is| else|'?s)?|any(?:one|body|thing| products?)|(?:which|what)(?: of (?:our|my|the))? (?:products?|apps?|teams?|services?)(?: are| is)?|(?:does|is) (?:anyone|anybody|anything|any product)|(?:do|are) any(?: of our)? products) (?:still |currently )?`
	we    = `\b(?:(?:where )?(?:do|are) we|does (?P<_>[^?,]{2,40}?)) (?:still |currently )?`
	ships = `(?:ships?|shipping|bundles?|bundling|depends? on) `
	uses  = `(?:uses?|using|includes?|contains?|ha(?:s|ve)|runs?|running|got|with|on) `
)

func patterns(texts ...string) []*regexp.Regexp {
	return tools.Convert(texts, func(text string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + text) })
}

// How people ask for each tool; see [tools.Cues].
var (
	summaryCues = tools.Cues{
		Topic: "the SBOM's summary", Examples: summaryExamples,
		Sure: "{evidence} summary, summary of ... {evidence} ... {product}, how many components, how many dependencies, how many packages, components of, components in, " +
			"dependencies of, not assessed, unassessed components, scan coverage",
		Likely:   "dependencies, packages, libraries",
		Patterns: patterns(`^(?:sbom|components) (?:summary )?(?:of )?(?P<_>[^?]+)$`),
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
		Patterns: patterns(
			`^(?:find )?component `+packageName+`(?:(?:`+lowerThan+`| )`+limit+`)?`+ending,
			`(?:`+who+`|`+we+`)(?:`+ships+`|`+uses+`)`+packageName+`(?: (?:or|and) `+packageName+`)?`+lowerThan+limit,
			`(?:^|\s)`+unknownName+lowerThan+`(?P<below_version>v?\d+\.[\w.+~:-]*\w|v?\d+\.\d)`,
			`\b(?:find|search(?: \w+)? for|look (?:up|for)|grep) `+unknownName+` (?:in|across) .*\b(?:sboms?|components|dependencies|products)\b`,
			`\bsearch (?:the |all |our )*(?:sboms?|components|dependencies) for `+packageName,
			`\b(?:is|(?:what|which) version of) `+unknownName+`(?: is)? (?:bundled |shipped |included |used )?(?:in|with) (?P<_>[^?,]{2,40})`,
			who+ships+packageName+`(?: (?:or|and) `+packageName+`)?`+anyVersion+ending,
			// With these, only a name that is plainly a package's is taken as one.
			`(?:`+who+`|`+we+`)(?:`+ships+`|`+uses+`)(?P<name>@?[a-z]+[\d./:-][\w.:/-]*[a-z])`+anyVersion+ending,
			`(?:`+who+`|`+we+`)(?:uses?|using|depends? on|bundles?) `+unknownName+anyVersion+ending,
		),
	}
	vulnerabilityCues = tools.Cues{
		Topic:    "the vulnerability",
		Sure:     "affected, affects, exposed, hit by, impacted, vulnerable, vulnerability, vuln, cve, advisory",
		Faint:    "{product}, products, details, info, explain, bad, serious, exploited, severity, fix, fixed, version",
		Patterns: patterns(`\b(?P<id>(?:CVE|GO|PYSEC|RUSTSEC|MAL)-\d{4}-\d+|GHSA(?:-\w{4}){3})\b`, `^(?:vulnerability|advisory) (?P<id>[a-z]+-[\w:-]+)$`),
	}
	triageCues = tools.Cues{Sure: "mark ... not affected, mark ... false positive, suppress, dismiss"}
)
