package sarif

// These types are the parts of SARIF that are read. Everything else is skipped.

type resultEntry struct {
	RuleID    text `json:"ruleId"`
	RuleIndex text `json:"ruleIndex"`
	Rule      struct {
		ID        text `json:"id"`
		Index     text `json:"index"`
		Component struct {
			Index text `json:"index"`
		} `json:"toolComponent"`
	} `json:"rule"`
	Kind                text                  `json:"kind"`
	Level               text                  `json:"level"`
	BaselineState       text                  `json:"baselineState"`
	Message             messageEntry          `json:"message"`
	Locations           first[locationEntry]  `json:"locations"`
	Fingerprints        named[text]           `json:"fingerprints"`
	PartialFingerprints named[text]           `json:"partialFingerprints"`
	Suppressions        few[suppressionEntry] `json:"suppressions"`
	Properties          ratingEntry           `json:"properties"`
}

type messageEntry struct {
	Text      text      `json:"text"`
	Markdown  text      `json:"markdown"`
	ID        text      `json:"id"`
	Arguments few[text] `json:"arguments"`
}

type textEntry struct {
	Text text `json:"text"`
}

type locationEntry struct {
	Physical struct {
		Artifact artifactLocation `json:"artifactLocation"`
		Region   struct {
			StartLine   text      `json:"startLine"`
			EndLine     text      `json:"endLine"`
			StartColumn text      `json:"startColumn"`
			EndColumn   text      `json:"endColumn"`
			Snippet     textEntry `json:"snippet"`
		} `json:"region"`
		Context struct {
			StartLine text      `json:"startLine"`
			Snippet   textEntry `json:"snippet"`
		} `json:"contextRegion"`
	} `json:"physicalLocation"`
	Logical first[struct {
		Name text `json:"fullyQualifiedName"`
	}] `json:"logicalLocations"`
}

type artifactLocation struct {
	URI   text `json:"uri"`
	Index text `json:"index"`
}

type suppressionEntry struct {
	Status        text `json:"status"`
	Justification text `json:"justification"`
}

// A ratingEntry is the properties in which scanners put a severity of their own.
type ratingEntry struct {
	SecuritySeverity text `json:"security-severity"`
	IssueSeverity    text `json:"issue_severity"`
	Severity         text `json:"severity"`
}

type ruleEntry struct {
	ID      text      `json:"id"`
	Name    text      `json:"name"`
	Short   textEntry `json:"shortDescription"`
	Full    textEntry `json:"fullDescription"`
	HelpURI text      `json:"helpUri"`
	Default struct {
		Level text `json:"level"`
	} `json:"defaultConfiguration"`
	Properties struct {
		ratingEntry
		Tags few[text] `json:"tags"`
	} `json:"properties"`
}

type notificationEntry struct {
	Level text `json:"level"`
}

type automationEntry struct {
	ID text `json:"id"`
}

type externalFilesEntry struct {
	Results few[struct{}] `json:"results"`
}
