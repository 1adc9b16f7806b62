package product_test

// These tests hold the index of names to what a comparison with every name gives.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/store/nameindex"
	"prodsec/store/storetest"
	"prodsec/tools"
	"prodsec/tools/mention"
	"prodsec/tools/question"
	. "prodsec/tools/toolstest"
)

var (
	nameWords = strings.Split("Payments|Payment|Gateway|Customer|Portal|Data|Hub|API|Service|Services|"+
		"IoT|of|the|A|B|X|Tax|Engine|tax-engine|C++|C#|.NET|2.0|11|Bob's|R&D|(EU)|log4j-core|"+
		"Zürich|Zu\u0308rich|Café|STRASSE|Straße|İstanbul|Ｆｕｌｌ|Atlas™|"+
		"支付|网关|支付网关|データ|Σίσυφος|Поиск|🚀|-|  |Mississippi|banana|Analytics", "|")
	personWords = strings.Fields("Ana Anna Bob Li Wei José O'Neil van der Berg Müller 田中 Green June Martinez Chen")
	fillerWords = strings.Fields("is ready what blocks the a of who owns to ship ? , cph tea dha prod 7 #12 PROD-0")
	idForms     = []string{"PROD-%03d", "PROD-%03d", "PROD-%03d", "app-%d", "App_%d", "zz%d", "é%d"}
)

// A namedPortfolio makes random products, stores them, and remembers them.
type namedPortfolio struct {
	*Fixture
	*rand.Rand
	t        *testing.T
	products []rules.Product
	retired  map[string]bool
	taken    map[string]bool // every name that has been used, by [rules.Fold]
}

func (n *namedPortfolio) pick(from []string) string { return from[n.IntN(len(from))] }

func (n *namedPortfolio) words(from []string, most int) string {
	words := make([]string, 1+n.IntN(most))
	for i := range words {
		words[i] = n.pick(from)
	}
	return strings.Join(words, " ")
}

func (n *namedPortfolio) newName() string {
	for {
		name := n.words(nameWords, 5)
		switch n.IntN(40) {
		case 0:
			name = n.words(nameWords, 70)
		case 1, 2, 3, 4, 5, 6, 7, 8, 9, 10:
			name = fmt.Sprint("Service ", n.IntN(9000))
		case 11, 12, 13:
			name = n.mistype(name)
		}
		if key := rules.Fold(name); key != "" && !n.taken[key] {
			n.taken[key] = true
			return name
		}
	}
}

// mistype makes up to four edits.
func (n *namedPortfolio) mistype(text string) string {
	letters := []rune(text)
	for range n.IntN(5) {
		if len(letters) < 2 {
			break
		}
		at := n.IntN(len(letters) - 1)
		other := []rune("aeist 1-é网")[n.IntN(10)]
		switch n.IntN(4) {
		case 0:
			letters = slices.Delete(letters, at, at+1)
		case 1:
			letters = slices.Insert(letters, at, other)
		case 2:
			letters[at] = other
		default:
			letters[at], letters[at+1] = letters[at+1], letters[at]
		}
	}
	return string(letters)
}

// vary gives a product other details. Some values are common, and some are only its own.
func (n *namedPortfolio) vary(p rules.Product) rules.Product {
	if p.Name == "" || n.IntN(2) == 0 {
		p.Name = n.newName()
	}
	p.Version = fmt.Sprint(n.IntN(3))
	p.Type = n.pick([]string{"Web", "Web", "Web", "Web", "Mobile", "", fmt.Sprint("Type ", n.IntN(300))})
	p.Environment = n.pick([]string{"AWS", "AWS", "", fmt.Sprint("Site ", n.IntN(300))})
	p.Owners, p.Labels = nil, nil
	for range n.IntN(3) {
		number := n.IntN(600)
		owner := rules.Person{Name: n.words(personWords, 3), Email: fmt.Sprintf("u%d@example.com", number)}
		if number%5 == 0 {
			owner = rules.Person{SlackID: fmt.Sprint("U0", number)}
		}
		p.Owners = append(p.Owners, owner)
	}
	for _, name := range []string{"Tier", "Cost centre of the team"}[:n.IntN(3)] {
		p.Labels = append(p.Labels, rules.Label{Name: name, Value: n.words(nameWords, 2)})
	}
	return p
}

func saveProduct(tx *store.Tx, before, after rules.Product) error {
	return tx.SaveProducts(&store.ProductChange{
		Product:      after,
		Version:      rules.Version{Name: after.Version},
		StoredOwners: before.Owners,
		StoredLabels: before.Labels,
		IsNew:        before.ID == "",
	})
}

func (n *namedPortfolio) write(fn func(*store.Tx) error) {
	n.t.Helper()
	n.Advance(time.Duration(n.IntN(3)-1) * time.Second) // replicas' clocks may differ
	if err := n.DB.Write(n.t.Context(), fn); err != nil {
		n.t.Fatal(err)
	}
}

func (n *namedPortfolio) add(count int) {
	n.write(func(tx *store.Tx) error {
		for range count {
			p := n.vary(rules.Product{ID: fmt.Sprintf(n.pick(idForms), len(n.products))})
			n.products = append(n.products, p)
			if err := saveProduct(tx, rules.Product{}, p); err != nil {
				return err
			}
		}
		return nil
	})
}

// change makes so many changes in one transaction, and undoes some of them.
func (n *namedPortfolio) change(count int) {
	n.write(func(tx *store.Tx) error {
		for range count {
			if err := n.changeOne(tx, &n.products[n.IntN(len(n.products))]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (n *namedPortfolio) changeOne(tx *store.Tx, p *rules.Product) error {
	before, after := *p, n.vary(*p)
	saveAndRead := func() error {
		if err := saveProduct(tx, before, after); err != nil {
			return err
		}
		names, err := tx.NamesLike(after.Name)
		if err != nil {
			return err
		}
		n.same("the product that has just been named "+after.Name, names.ProductID(after.Name), p.ID)
		return nil
	}

	switch n.IntN(12) {
	case 0:
		return tx.DryRun(saveAndRead)
	case 1, 2, 3:
		n.retired[p.ID] = !n.retired[p.ID]
		if n.retired[p.ID] {
			return tx.RetireProduct(p.ID, "")
		}
		return tx.RestoreProduct(p.ID)
	default:
		*p = after
		if n.IntN(10) == 0 {
			return saveAndRead()
		}
		return saveProduct(tx, before, after)
	}
}

// typed returns what someone may type for a product.
func (n *namedPortfolio) typed() string {
	p := n.products[len(n.products)-1-n.IntN(1+n.IntN(len(n.products)))]
	words := strings.Fields(p.Name)
	start := n.IntN(len(words))
	text := n.pick([]string{
		p.Name, p.Name, p.ID, strings.ToUpper(p.ID), strings.Join(words, "-"), p.Name + " " + n.pick(nameWords),
		strings.Join(words[start:min(start+2, len(words))], " "), words[start], spell.Initials(words),
		string([]rune(p.Name + "   ")[1:4]), fmt.Sprintf("U%d@example.com", n.IntN(600)),
	})
	if n.IntN(3) > 0 {
		text = n.mistype(text)
	}
	return string([]rune(text)[:min(len([]rune(text)), 150)])
}

func (n *namedPortfolio) listed() []rules.Product {
	return slices.SortedFunc(slices.Values(n.products), func(a, b rules.Product) int {
		first, second := strings.ToLower(a.ID), strings.ToLower(b.ID)
		return cmp.Or(len([]rune(first))-len([]rune(second)), cmp.Compare(first, second))
	})
}

// A namesInUse has every name that a question can mention.
type namesInUse struct {
	Owners              []rules.Person
	Labels              []rules.Label
	Types, Environments []string
}

func (n *namedPortfolio) inUse() namesInUse {
	owners, labels := map[string]rules.Person{}, map[rules.Label]bool{}
	types, environments := map[string]bool{}, map[string]bool{}
	for _, p := range n.products {
		types[p.Type], environments[p.Environment] = true, true
		for _, l := range p.Labels {
			labels[l] = true
		}
		for _, o := range p.Owners {
			if key := o.Email + " " + o.SlackID; !n.retired[p.ID] && o.Name >= owners[key].Name {
				owners[key] = o
			}
		}
	}
	delete(types, "")
	delete(environments, "")
	all := namesInUse{
		Owners:       tools.Convert(slices.Sorted(maps.Keys(owners)), func(k string) rules.Person { return owners[k] }),
		Labels:       slices.Collect(maps.Keys(labels)),
		Types:        slices.Sorted(maps.Keys(types)),
		Environments: slices.Sorted(maps.Keys(environments)),
	}
	rules.Labels(all.Labels).Sort()
	return all
}

func (n *namedPortfolio) same(what string, got, want any) {
	n.t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		n.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// check compares what the index gives with what all the names give, for so many texts of each kind.
func (n *namedPortfolio) check(texts int) {
	n.t.Helper()
	all, listed := n.inUse(), n.listed()
	err := n.DB.Read(n.t.Context(), func(tx *store.Tx) error {
		owners, ownersErr := tx.Owners()
		labels, labelsErr := tx.Labels()
		types, typesErr := tx.Types()
		environments, environmentsErr := tx.Environments()
		if err := errors.Join(ownersErr, labelsErr, typesErr, environmentsErr); err != nil {
			return err
		}
		n.same("the names in use", namesInUse{owners, labels, types, environments}, all)

		c := n.Gate.Inspect(tx)
		c.Caller = Reviewer
		for range texts {
			n.checkLoad(c, n.typed(), listed)
			n.checkLoad(c, n.typed(), listed)
			n.checkMention(c, n.typed()+"_"+n.typed()+".2.json", listed)
		}
		return nil
	})
	if err != nil {
		n.t.Fatal(err)
	}
	for range texts {
		n.checkQuestion(n.pick([]string{
			n.typed(),
			n.words(fillerWords, 2),
			n.words(fillerWords, 4) + " " + n.typed() + " " + n.words(personWords, 2),
			n.words(slices.Concat(fillerWords, nameWords, personWords), 80),
		}), all)
	}
}

func (n *namedPortfolio) checkQuestion(text string, all namesInUse) {
	got := n.Do(Member, "list_names", fmt.Sprintf(`{"text": %q}`, text)).(question.Names)
	sieve := question.NewSieve(text)
	products := tools.Convert(n.products, func(p rules.Product) question.ProductName {
		return question.ProductName{ID: p.ID, Name: p.Name, Version: p.Version}
	})
	n.same("products for "+text, got.Products, bestOfAll(products, func(p question.ProductName) (string, int) {
		return p.ID, sieve.Score(p.ID, p.Name)
	}))
	n.same("owners for "+text, got.Owners, bestOfAll(all.Owners, func(p rules.Person) (string, int) {
		return p.ID(), sieve.Score(p.ID(), p.Name)
	}))
	n.same("labels for "+text, got.Labels, bestOfAll(all.Labels, func(l rules.Label) (string, int) {
		return l.String(), sieve.Score("", l.Name) + sieve.Score("", l.Value)
	}))
}

// bestOfAll scores every item, and returns the best 200 in the order of their ids.
func bestOfAll[T any](all []T, judge func(T) (id string, score int)) []T {
	type judged struct {
		item  T
		id    string
		score int
	}
	var found []judged
	for _, item := range all {
		if id, score := judge(item); score > 0 {
			found = append(found, judged{item, id, score})
		}
	}
	byID := func(a, b judged) int { return cmp.Or(len(a.id)-len(b.id), cmp.Compare(a.id, b.id)) }
	slices.SortFunc(found, func(a, b judged) int { return cmp.Or(b.score-a.score, byID(a, b)) })
	found = found[:min(len(found), 200)]
	slices.SortFunc(found, byID)
	return tools.Convert(found, func(j judged) T { return j.item })
}

// checkLoad compares the product that is loaded, or else the choices that are offered.
func (n *namedPortfolio) checkLoad(c *tools.Context, typed string, listed []rules.Product) {
	f, err := c.Load(tools.View, "product_id", typed)
	got := []tools.Choice{{ID: f.Product.ID, Name: f.Product.Name}}
	if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
		got = refusal.Choices
	} else if err != nil {
		n.t.Fatal(err)
	}

	var exact, alike []tools.Choice
	folded, key := rules.Fold(typed), rules.NameKey(typed)
	for _, p := range listed {
		if rules.Fold(p.ID) == folded || rules.Fold(p.Name) == folded {
			exact = append(exact, tools.Choice{ID: p.ID, Name: p.Name})
		}
		if rules.NameKey(p.Name) == key && len(alike) < tools.MaxChoices {
			alike = append(alike, tools.Choice{ID: p.ID, Name: p.Name})
		}
	}
	switch {
	case len(exact) > 0:
		n.same("the product "+typed, got, exact)
	case len(alike) > 0:
		n.same("the spellings of "+typed, got, alike)
	default:
		n.same("the choices for "+typed, got, nearestOfAll(folded, listed))
	}
}

// nearestOfAll offers whole words of a name, then typos, and then other parts of a name.
func nearestOfAll(typed string, listed []rules.Product) []tools.Choice {
	var whole, overlapping []tools.Choice
	typos := make([][]tools.Choice, 4) // by their edits
	for _, p := range listed {
		name := rules.Fold(p.Name)
		choice := tools.Choice{ID: p.ID, Name: p.Name, Partial: strings.Contains(" "+name+" ", " "+typed+" ")}
		spellings := []string{strings.ToLower(p.ID), name}
		words, length := strings.Fields(name), len(strings.Fields(typed))
		for start := 0; len(typed) > 3 && start+length <= len(words); start++ {
			spellings = append(spellings, strings.Join(words[start:start+length], " "))
		}
		fewest := len(typos)
		for _, spelling := range spellings {
			if edits, near := spell.Distance(typed, spelling); near {
				fewest = min(fewest, edits)
			}
		}

		switch {
		case choice.Partial:
			whole = append(whole, choice)
		case fewest < len(typos):
			typos[fewest] = append(typos[fewest], choice)
		case len(typed) > 2 && (strings.Contains(name, typed) || strings.HasPrefix(typed, name+" ")):
			overlapping = append(overlapping, choice)
		}
	}
	all := slices.Concat(whole, slices.Concat(typos...), overlapping)
	return all[:min(len(all), tools.MaxChoices)]
}

func (n *namedPortfolio) checkMention(c *tools.Context, text string, listed []rules.Product) {
	found, err := mention.Products(c, text)
	if err != nil {
		n.t.Fatal(err)
	}
	var want []string
	for _, p := range listed {
		if !n.retired[p.ID] && (mention.Has(text, p.ID) || mention.Has(text, p.Name)) {
			want = append(want, p.ID)
		}
	}
	n.same("the products in "+text, tools.Convert(found, func(f rules.Facts) string { return f.Product.ID }), want)
}

func newNamedPortfolio(t *testing.T, seed uint64) *namedPortfolio {
	return &namedPortfolio{
		Fixture: Empty(t),
		Rand:    rand.New(rand.NewPCG(seed, 19)),
		t:       t,
		retired: map[string]bool{},
		taken:   map[string]bool{},
	}
}

func TestIndexOfNamesAgreesWithEveryName(t *testing.T) {
	for seed := range uint64(2) {
		n := newNamedPortfolio(t, seed)
		n.add(30) // these are only in the list of changes
		n.check(10)
		n.add(3 * nameindex.MaxChanges)
		n.check(40)
		for range 8 { // the list fills, and the index is built again
			n.add(5)
			n.change(1)
			n.change(50)
			n.check(6)
		}
	}
}

func TestIndexOfNamesSurvivesARestore(t *testing.T) {
	n := newNamedPortfolio(t, 3)
	n.add(nameindex.MaxChanges + 1)
	n.change(20)

	path := filepath.Join(t.TempDir(), "backup.db")
	if err := n.DB.Backup(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	address := storetest.Address(t)
	if err := store.Restore(t.Context(), address, path, n.Now, store.AuditRecord{Tool: "restore"}); err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(t.Context(), address, n.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	n.DB = db
	n.Configure(n.Settings)
	n.check(10)
	n.change(20)
	n.check(10)
}

func TestIndexOfNamesForgetsWhatIsRedacted(t *testing.T) {
	n := newNamedPortfolio(t, 4)
	n.add(nameindex.MaxChanges + 1)
	before := n.products[0]
	after := before
	after.Type = "Kraken"
	after.Owners = []rules.Person{{Name: "Kraken", Email: "k@example.com"}}
	after.Labels = rules.Labels{{Name: "Unit", Value: "Kraken"}}
	n.write(func(tx *store.Tx) error { return saveProduct(tx, before, after) })

	text, err := redact.New("Kraken")
	if err != nil {
		t.Fatal(err)
	}
	n.write(func(tx *store.Tx) error {
		_, err := tx.Redact(text)
		return err
	})
	erased := text.Erase("Kraken")
	after.Type, after.Owners[0].Name, after.Labels[0].Value = erased, erased, erased
	n.products[0] = after
	n.check(3)
	n.checkQuestion("kraken "+erased, n.inUse())
}

func TestFindingNamesTakesFewRoundTrips(t *testing.T) {
	f, _ := Varied(t, 2*nameindex.MaxChanges, 1)
	proxy := f.BehindProxy()
	ask := func() { f.Do(Reviewer, "list_names", `{"text": "is the Paymnts Gatway of Maria's ready?"}`) }
	mistype := func() {
		f.Refused(tools.NotFound, Member, "check_assessment_readiness", `{"product_id": "Paymnts Gatway"}`)
	}
	ask()
	mistype()
	proxy.WantAtMost(t, 5, "the names for a question", ask)
	proxy.WantAtMost(t, 7, "a mistyped name", mistype)
}
