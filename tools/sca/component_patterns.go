package sca

import "regexp"

// componentPatterns match the questions that find_component answers. A named group fills the argument of that name.
func componentPatterns() []*regexp.Regexp {
	// Ways to name a package.
	const (
		name      = `(?:the (?:package|library|component|module) )?(?P<name>@?\w[\w.:/@%+-]*\w)`
		oneOrTwo  = name + `(?: (?:or|and) ` + name + `)?`
		plainName = `(?P<name>@?[a-z]+[\d./:-][\w.:/-]*[a-z])` // with a digit or a separator, so it is no English word
		// unknownName is for verbs that people also use for other things, as in "who uses AWS?".
		unknownName = `(?P<name_if_unknown>@?\w[\w.:/@%+-]*\w)`
	)

	// Ways to give a version.
	const (
		lowerThan = `(?: (?:at |in |with )?(?:a )?versions?)? ?` +
			`(?:below|under|before|older than|lower than|less than|earlier than|prior to|<) ?(?:version )?`
		limit       = `(?P<below_version>v?\d[\w.+~:-]*\w|\d)`
		dottedLimit = `(?P<below_version>v?\d+\.[\w.+~:-]*\w|v?\d+\.\d)`
		// anyVersion is any other mention of a version. The answer then has all versions.
		anyVersion = `(?: ?(?:<=|>=?|==?| at| version)? ?v?\d+\.[\w.+-]*\w)?`
	)

	// The rest of a question.
	const (
		who = `\b(?:who(?: is| else|'?s)?|any(?:one|body|thing| products?)|` +
			`(?:which|what)(?: of (?:our|my|the))? (?:products?|apps?|teams?|services?)(?: are| is)?|` +
			`(?:does|is) (?:anyone|anybody|anything|any product)|(?:do|are) any(?: of our)? products) ` +
			`(?:still |currently )?`
		we          = `\b(?:(?:where )?(?:do|are) we|does (?P<_>[^?,]{2,40}?)) (?:still |currently )?`
		whoOrWe     = `(?:` + who + `|` + we + `)`
		ships       = `(?:ships?|shipping|bundles?|bundling|depends? on) `
		uses        = `(?:uses?|using|includes?|contains?|ha(?:s|ve)|runs?|running|got|with|on) `
		shipsOrUses = `(?:` + ships + `|` + uses + `)`
		ending      = `(?: anywhere| still)?[?.!]*$`
	)

	return patterns(
		// "component log4j-core 2.17.1"
		`^(?:find )?component `+name+`(?:(?:`+lowerThan+`| )`+limit+`)?`+ending,
		// "who ships log4j-core below 2.17.1?"
		whoOrWe+shipsOrUses+oneOrTwo+lowerThan+limit,
		// "lodash < 4.17.21"
		`(?:^|\s)`+unknownName+lowerThan+dottedLimit,
		// "look for lodash in our SBOMs"
		`\b(?:find|search(?: \w+)? for|look (?:up|for)|grep) `+unknownName+
			` (?:in|across) .*\b(?:sboms?|components|dependencies|products)\b`,
		// "search the SBOMs for lodash"
		`\bsearch (?:the |all |our )*(?:sboms?|components|dependencies) for `+name,
		// "which version of lodash is in PayFlow?"
		`\b(?:is|(?:what|which) version of) `+unknownName+
			`(?: is)? (?:bundled |shipped |included |used )?(?:in|with) (?P<_>[^?,]{2,40})`,
		// "who ships lodash?"
		who+ships+oneOrTwo+anyVersion+ending,
		// "do we have log4j-core?"
		whoOrWe+shipsOrUses+plainName+anyVersion+ending,
		// "who uses lodash?"
		whoOrWe+`(?:uses?|using|depends? on|bundles?) `+unknownName+anyVersion+ending,
	)
}
