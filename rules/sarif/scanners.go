package sarif

import (
	"cmp"
	"path"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A scanner says which texts of a tool's reports are known not to come from the scanned code. Only those are kept.
// Of a tool that is not in [scanners] none is, since some tools describe a rule in the words of its first result.
type scanner struct {
	// describe picks a rule's own words.
	describe func(*ruleEntry) ruleText
	// summarize picks what may be kept of a result's message.
	summarize func(message string) summary
}

// A ruleText is what a rule says of itself, whatever was scanned.
type ruleText struct{ title, about string }

// A summary is what is kept of a message. Its subject, if it has one, identifies the result in the message's place.
type summary struct{ subject, text string }

var scanners = map[string]scanner{
	"bandit":           {describe: describeBandit},
	"checkov":          {describe: shortOnly}, // its help names the first resource
	"codeql":           {describe: shortAndFull},
	"dependency-check": {describe: shortAndFull, summarize: wholeMessage},
	"dockle":           {describe: shortOnly},
	"flawfinder":       {describe: shortOnly},
	"gitleaks":         {describe: shortOnly},
	"gosec":            {describe: nameOnly}, // its descriptions are the first result's message
	"govulncheck":      {describe: shortOnly, summarize: wholeMessage},
	"grype":            {describe: describeGrype, summarize: grypePackage},
	"kics":             {describe: shortAndFull},
	"lgtm.com":         {describe: shortAndFull},
	"opengrep oss":     {describe: describeSemgrep},
	"semgrep":          {describe: describeSemgrep},
	"semgrep pro":      {describe: describeSemgrep},
	"snykcode":         {describe: shortOnly},
	"spotbugs":         {describe: shortOnly},
	"trivy":            {describe: shortOnly, summarize: trivyPackage}, // a secret's full description is its line
	"zap":              {describe: nameOnly},
}

func nameOnly(e *ruleEntry) ruleText  { return ruleText{title: string(e.Name)} }
func shortOnly(e *ruleEntry) ruleText { return ruleText{title: string(e.Short.Text)} }

func shortAndFull(e *ruleEntry) ruleText {
	return ruleText{title: string(cmp.Or(e.Short.Text, e.Full.Text)), about: string(e.Full.Text)}
}

// describeSemgrep passes over a short description that only repeats the id.
// The full one is the rule's message before it is filled in, so it has $X where a result has code.
func describeSemgrep(e *ruleEntry) ruleText {
	described := shortAndFull(e)
	if lead, _, _ := strings.Cut(described.title, ":"); lead == "Semgrep Finding" || lead == "Opengrep Finding" {
		described.title = described.about
	}
	return described
}

var grypeTitle = lazyregexp.New(`^(\S+) \w+ vulnerability for (\S+) package$`)

// describeGrype takes the severity out of the title, since a card says that beside it.
func describeGrype(e *ruleEntry) ruleText {
	described := shortAndFull(e)
	described.title = grypeTitle.ReplaceAllString(described.title, "$1 in $2")
	return described
}

// describeBandit reads the link to the rule's page, since Bandit describes no rule and calls many of them "blacklist".
func describeBandit(e *ruleEntry) ruleText {
	name := string(e.Name)
	if _, anchor, ok := strings.Cut(path.Base(string(e.HelpURI)), "#"); ok {
		name = strings.TrimPrefix(anchor, strings.ToLower(string(e.ID))+"-")
	}
	return ruleText{title: strings.NewReplacer("_", " ", "-", " ").Replace(name), about: string(e.HelpURI)}
}

// wholeMessage is for a tool whose messages are made of advisories and packages' names.
func wholeMessage(message string) summary { return summary{text: message} }

// trivyPackage keeps nothing of Trivy's other messages, such as those about a secret, which quote the file.
func trivyPackage(message string) summary {
	lines := strings.SplitN(message, "\n", 6)
	if len(lines) < 5 {
		return summary{}
	}
	name, hasName := strings.CutPrefix(lines[0], "Package: ")
	version, hasVersion := strings.CutPrefix(lines[1], "Installed Version: ")
	fixed, hasFixed := strings.CutPrefix(lines[4], "Fixed Version:")
	if !hasName || !hasVersion || !hasFixed {
		return summary{}
	}
	return packageSummary(name, version, strings.TrimSpace(fixed))
}

// grypeMessage has the two ways in which Grype's releases name a package.
var grypeMessage = lazyregexp.New(
	`^The path .* reports (\S+) at version (\S+) |` +
		`^An? \w+ vulnerability in \S+ package: (\S+), version (\S+) was found`,
)

func grypePackage(message string) summary {
	found := grypeMessage.FindStringSubmatch(message)
	if found == nil {
		return summary{}
	}
	return packageSummary(found[1]+found[3], found[2]+found[4], "")
}

func packageSummary(name, version, fixed string) summary {
	subject := name + " " + version
	if fixed == "" {
		return summary{subject: subject, text: "In " + subject + "."}
	}
	return summary{subject: subject, text: "In " + subject + ", fixed in " + fixed + "."}
}
