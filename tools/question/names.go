package question

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/spell"
)

// A Query asks for the [Names] that a text may mention.
type Query struct {
	Text string `json:"text" max:"4000"`
}

// Names are what a question can name.
type Names struct {
	// Now is in the team's time zone.
	Now      time.Time      `json:"now"`
	Products []ProductName  `json:"products"`
	Owners   []rules.Person `json:"owners"`
	// Assignees are the reviewers who have an assessment, or had one.
	Assignees    []rules.Person   `json:"assignees"`
	Types        []string         `json:"types"`
	Environments []string         `json:"environments"`
	Labels       []rules.Label    `json:"labels"`
	Services     []string         `json:"services"`
	Evidence     []EvidenceName   `json:"evidence"`
	Questions    []rules.Question `json:"questions"`
	// These three are of the inventory of controls. A team is a control's owner.
	Frameworks []string `json:"frameworks"`
	Families   []string `json:"families"`
	Teams      []string `json:"teams"`
	// Mentioned are the people whose Slack ids are in the text. The door knows them, and they may own nothing.
	Mentioned []rules.Person `json:"-"`
}

// A ProductName names a product and its current version.
type ProductName struct {
	ID      string `json:"product_id"`
	Name    string `json:"product_name"`
	Version string `json:"version"`
}

// An EvidenceName names a type of evidence.
type EvidenceName struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// NamesIn returns the names of a policy.
func NamesIn(p *rules.Policy, now time.Time) Names {
	names := Names{Now: now, Services: p.Services(), Questions: p.Questions}
	for _, name := range p.EvidenceNames() {
		names.Evidence = append(names.Evidence, EvidenceName{Name: name, Title: p.Title(name)})
	}
	return names
}

// addWithAliases adds a name, and any well-known words for it.
func (d dictionary) addWithAliases(name string, v Value) {
	d.addName(name, v)
	d.addPhrases(v, aliases()[keyOf(name)]...)
}

// things returns the names of everything but products and answers.
func (n Names) things() dictionary {
	d := dictionary{}
	for _, name := range n.Services {
		d.addWithAliases(name, Value{Kind: Service, Name: name, Title: name})
	}
	for _, e := range n.Evidence {
		v := Value{Kind: Evidence, Name: e.Name, Title: e.Title}
		d.addWithAliases(e.Name, v)
		d.addName(e.Title, v)
	}
	for _, name := range n.Environments {
		d.addWithAliases(name, Value{Kind: Environment, Name: name, Title: name})
	}
	for _, name := range n.Types {
		d.addType(name)
	}
	for _, owner := range n.Owners {
		if strings.Contains(owner.Name, " ") {
			d.addName(owner.Name, n.person(owner))
		}
	}
	n.addControlNames(d)
	return d
}

// genericNouns can be left out of a type, as in "SaaS" for "SaaS Application".
var genericNouns = []string{"app", "application", "service", "device", "client", "job", "product", "tool"}

func (d dictionary) addType(name string) {
	v := Value{Kind: Type, Name: name, Title: name}
	d.addName(name, v)

	words := spell.Words(name)
	if len(words) != 2 || !slices.Contains(genericNouns, words[1]) {
		return
	}
	d.addName(words[0], v)
	if words[1] == "device" {
		d.addName(words[1], v)
	}
	if strings.HasPrefix(words[1], "app") {
		d.addPhrases(v, words[0]+" app|apps|application|applications")
	}
}

func (n Names) addControlNames(d dictionary) {
	for _, name := range n.Frameworks {
		v := Value{Kind: Framework, Name: name, Title: name}
		d.addName(name, v)
		if words := spell.Words(name); len(words) > 1 {
			d.add(words[0], v)
			d.add(words[0]+words[1], v)
		}
		if _, number, ok := strings.Cut(name, " "); ok && strings.Contains(number, "-") {
			d.add(keyOf(number), v)
		}
	}
	for _, name := range n.Families {
		d.addFamily(name)
	}
	for _, name := range n.Teams {
		v := Value{Kind: Team, Name: name, Title: name}
		d.addName(name, v)
		d.addName(name+" team", v)
	}
}

// addFamily adds a family of controls. One that is a number or a word, such as 8 or AT, needs "family" beside it.
func (d dictionary) addFamily(name string) {
	v := Value{Kind: Family, Name: name, Title: "family " + name}
	key := keyOf(name)
	d.addPhrases(v, "family|group|section "+key, key+" family")
	if key != "" && key[0] > '9' && !spell.IsStopWord(key) {
		d.add(key, v)
	}
}

// features returns the words for the answers to the policy's questions.
func (n Names) features() dictionary {
	d := dictionary{}
	for _, q := range n.Questions {
		name := strings.TrimPrefix(strings.TrimPrefix(q.Field, "has_"), "is_")
		if q.Type == rules.YesOrNo {
			v := Value{Kind: Answer, Name: q.Field, Detail: string(rules.Yes)}
			d.addName(name, v)
			d.addWithAliases(q.Field, v)
		}
		for _, choice := range q.Choices {
			v := Value{Kind: Answer, Name: q.Field, Detail: choice, Title: name + " " + choice}
			d.addName(choice, v)
			d.addName(name+" "+choice, v)
			d.addName(choice+" "+name, v)
		}
	}
	return d
}

func (n Names) peopleByWord() dictionary {
	d := dictionary{}
	var people []rules.Person
	for _, p := range slices.Concat(n.Owners, n.Assignees) {
		isOwner := slices.Contains(n.Owners, p)
		if !isOwner && slices.ContainsFunc(people, p.Is) {
			continue
		}
		people = append(people, p)
		for _, word := range spell.Words(p.Name) {
			d.addName(word, n.person(p))
		}
	}
	return d
}

// person names an owner by their name, unless another owner has it too.
func (n Names) person(p rules.Person) Value {
	v := Value{Kind: Person, Name: p.Label(), Title: p.Label(), Detail: cmp.Or(p.SlackID, p.Email)}
	isNamesake := func(other rules.Person) bool { return other.Name == p.Name && !other.Is(p) }
	v.OnlyReviews = n.onlyReviews(p)
	if slices.ContainsFunc(n.Owners, isNamesake) || slices.ContainsFunc(n.Assignees, isNamesake) {
		v.Name = p.ID()
		v.Title = p.String()
	}
	return v
}

func (n Names) onlyReviews(p rules.Person) bool {
	return slices.ContainsFunc(n.Assignees, p.Is) && !slices.ContainsFunc(n.Owners, p.Is)
}
