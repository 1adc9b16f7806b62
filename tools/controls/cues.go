package controls

import (
	_ "embed" // the examples, which a model wrote
	"regexp"

	"prodsec/tools"
)

var (
	//go:embed examples/search_controls.txt
	searchExamples string
	//go:embed examples/list_gaps.txt
	gapExamples string
)

// controlID is an id after its framework's name, or one of NIST 800-53 or SOC 2 by itself.
const controlID = `(?:cis|pci|iso)[ -](?:v\d |control |safeguard )*(?:a\.)?\d{1,2}(?:\.\d+)+|(?:soc ?2[ -])?cc ?\d\.\d|` +
	`(?:nist[ -](?:800-53 )?[a-z]{2}[ -]?|(?:ac|at|au|ca|cm|cp|ia|ir|ma|mp|pe|pl|pm|ps|pt|ra|sa|sc|si|sr)-)\d{1,2}\b(?: ?\(\d+\)|\.\d+)?`

// How people ask for each tool; see [tools.Cues].
var (
	searchCues = tools.Cues{
		Topic: "the controls on that", Examples: searchExamples, Searches: true,
		Sure: "which control, what control, any control, a control, control for, control ... cover, control on, control about, control around, control ... relate, control ... deal, " +
			"search controls, find controls, where ... gap, gap for, flagged for, flagged us, auditor ... flagged, audit finding, maps to",
		Likely: "control, auditor, nist, cis, soc 2, soc2, framework",
	}
	gapCues = tools.Cues{
		Topic: "the gaps in the controls", Examples: gapExamples,
		Sure: "control gaps, compliance gaps, list ... gaps, our gaps, all ... gaps, gap list, gap report, gap analysis, not ... implemented, unimplemented, partially implemented, control ... partial, control ... not assessed, " +
			"nist ... gap => framework=NIST, cis ... gap => framework=CIS, soc ... gap => framework=SOC 2, soc2 ... gap => framework=SOC 2",
		Likely:   "gaps, controls",
		Faint:    "nist => framework=NIST, 800 53, cis => framework=CIS, v8, soc 2 => framework=SOC 2, soc2 => framework=SOC 2, fully, remaining, outstanding",
		Patterns: []*regexp.Regexp{regexp.MustCompile(`(?i)^(?P<framework_if_unknown>(?-i:[A-Z]{3,})(?: \d+)?) gaps\??$`)},
	}
	getCues = tools.Cues{
		Topic: "the control", Sure: "control",
		Faint: "status, state, own, owner, responsible, implemented, partial, map, mapping, mapped, details, about, require, cover, mean, stand, explain, done, place, equivalent, info, lookup",
		Patterns: []*regexp.Regexp{
			regexp.MustCompile(`(?i)\b(?P<control_id>` + controlID + `)(?:,? (?:and|or|vs) (?P<control_id>` + controlID + `))?`),
			regexp.MustCompile(`(?i)^control (?P<control_id>\S*\d\S*?)\??$`),
		},
	}
	updateCues = tools.Cues{Sure: "mark ... implemented, set ... implemented, update ... implemented, mark ... partial, set ... partial, update ... control, assign ... control", Likely: "control, nist, cis, soc2"}
)
