package rules

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"prodsec/rules/phrase"
)

// Signals are what points to a yes to one question.
type Signals struct {
	// Packages are names, or package URLs with no version. A * at the end stands for any rest of the name.
	Packages []string `yaml:"packages" json:"packages,omitempty"`
	Phrases  []string `yaml:"phrases" json:"phrases,omitempty"`
}

// ownSignals are a policy's changes to the built-in signals of one question.
type ownSignals struct {
	Signals
	Except    []string
	NoBuiltIn bool
}

var (
	//go:embed signals.yaml
	builtInSignalsText []byte

	// builtInSignals are by field. No sign-off replays them, so a release may improve them without a new edition.
	builtInSignals = sync.OnceValue(func() map[string]Signals {
		var all map[string]Signals
		if err := yaml.Unmarshal(builtInSignalsText, &all); err != nil {
			panic(err)
		}
		return all
	})
	builtInSignalsDigest = sync.OnceValue(func() string { return digest(builtInSignalsText) })
)

// Signals returns those of a question: the built-in ones, with the policy's changes.
func (p *Policy) Signals(field string) Signals {
	if q, _ := p.Question(field); q.Type != YesOrNo {
		return Signals{}
	}
	own := p.signals[field]
	var builtIn Signals
	if !own.NoBuiltIn {
		builtIn = builtInSignals()[field]
	}

	isExcepted := func(signal string) bool {
		return slices.ContainsFunc(own.Except, func(except string) bool {
			return Fold(except) == Fold(signal) || strings.HasSuffix(Fold(signal), "/"+Fold(except))
		})
	}
	return Signals{
		Packages: slices.DeleteFunc(slices.Concat(builtIn.Packages, own.Packages), isExcepted),
		Phrases:  slices.DeleteFunc(slices.Concat(builtIn.Phrases, own.Phrases), isExcepted),
	}
}

// SignalsDigest changes whenever the signals of any question do.
func (p *Policy) SignalsDigest() string { return p.signalsDigest }

func (p *Policy) digestOfSignals() string {
	var fields []string
	for _, q := range p.Questions {
		if q.Type == YesOrNo {
			fields = append(fields, q.Field)
		}
	}
	return digest(builtInSignalsDigest(), fields, p.signals)[:12]
}

type signalsEntry struct {
	Packages []word `yaml:"packages" doc:"Names such as torch, or package URLs such as pkg:pypi/torch. A * at the end stands for any rest"`
	Phrases  []word `yaml:"phrases" doc:"Words in a document, such as machine learning"`
	Except   []word `yaml:"except" doc:"Built-in packages and phrases to leave out"`
	BuiltIn  word   `yaml:"built_in" enum:"truth" doc:"With 0, none of the built-in signals of this question is used"`
}

const maxSignalLength = 200

// addSignals reads the signals of a question's entry.
func (b *builder) addSignals(q Question, given signalsEntry, line int) {
	if q.Type != YesOrNo {
		b.Addf(line, "only a yes_no question can have signals, and %s is a %s", q.Field, q.Type)
	}
	own := ownSignals{
		Signals: Signals{
			Packages: b.signalList(given.Packages, isPackagePattern, "a package's name, or its URL with no version"),
			Phrases:  b.signalList(given.Phrases, phrase.HasWords, "a word or several"),
		},
		Except:    b.signalList(given.Except, phrase.HasWords, "a package or a phrase"),
		NoBuiltIn: !b.yesOrNo("built_in", given.BuiltIn, true),
	}
	takesEffect := b.declare("signals of", q.Field, line, own)
	if takesEffect {
		b.policy.signals[q.Field] = own
	}
}

func (b *builder) signalList(entries []word, isValid func(string) bool, want string) []string {
	var signals []string
	for _, entry := range b.bounded(entries) {
		signal := strings.TrimSpace(entry.Value)
		if len(signal) > maxSignalLength || !isValid(signal) {
			b.Addf(entry.Line, "the signal %.60q must be %s, of at most %d characters", signal, want, maxSignalLength)
		}
		signals = append(signals, signal)
	}
	return signals
}

func isPackagePattern(pattern string) bool {
	name := strings.TrimSuffix(pattern, "*")
	if rest, isURL := strings.CutPrefix(pattern, "pkg:"); isURL {
		_, afterType, _ := strings.Cut(rest, "/")
		if afterType == "" {
			return false
		}
	}
	hasVersion := strings.Contains(strings.ReplaceAll("/"+name, "/@", "/"), "@")
	return pattern != "" && !hasVersion && !strings.ContainsAny(name, "* \t?#")
}
