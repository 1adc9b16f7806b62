package question

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"prodsec/rules/lazyregexp"
)

// maxIDWords is the most words that an id, such as NIST SP 800-53 AC-2(1), is split into.
const maxIDWords = 8

// The forms of a control's id. Only ids of SOC 2 and NIST 800-53 can come without their framework.
const (
	numberedControl = `(?:cis|pci|iso)[ -]?(?:v\d |control |safeguard )*(?:a\.)?\d{1,2}(?:\.\d+)+`
	soc2Control     = `(?:soc ?2[ -])?cc ?\d\.\d`
	nistFamilies    = `ac|at|au|ca|cm|cp|ia|ir|ma|mp|pe|pl|pm|ps|pt|ra|sa|sc|si|sr`
	nistControl     = `(?:nist[ -](?:800-53 )?[a-z]{2}[ -]?|(?:` + nistFamilies + `)-)\d{1,2}(?: ?\(\d+\)|\.\d+)?`
)

type idForm struct {
	kind Kind
	// pattern matches whole chunks. Its first group that matches is the id.
	pattern *regexp.Regexp
}

// DocumentExtensions is a pattern for the endings that show a word to be a document's name.
const DocumentExtensions = `md|markdown|txt|rst|adoc|pdf|docx|drawio(?:\.svg|\.png)?`

var idForms = sync.OnceValue(func() []idForm {
	form := func(kind Kind, pattern string) idForm {
		return idForm{kind, regexp.MustCompile(`(?i)^(?:` + pattern + `)(?: |$)`)}
	}
	return []idForm{
		form(URL, `(https?://\S+)`),
		form(Person, `([^\s@]+@[^\s@]+\.[a-z]{2,})|@?((?-i:[UW][A-Z0-9]*\d[A-Z0-9]{3,}|[UW]0[A-Z0-9_]+))`),
		form(Channel, `(#[a-z][\w-]*|(?-i:[CG]\d[A-Z0-9]{4,}))`),
		form(Finding, `(FND-\d+)`),
		form(
			Vulnerability,
			`([a-z][a-z-]+-(?:19|20)\d\d[-:]\d+|GHSA(?:-\w{4}){3})|(?:vulnerability|advisory) ([a-z]+-\S*\d\S*)`,
		),
		form(Control, `(`+numberedControl+`|`+soc2Control+`|`+nistControl+`)|control ([a-z]+[-.]\S*\d\S*)`),
		form(
			Document,
			`@["“]([^"”]+)["”]|@?(EVD-\d+)|@((?:\S+/)?[^\s/@]+\.[a-z]{2,8})|(\S+\.(?:`+DocumentExtensions+`))`,
		),
	}
})

// idAt finds an id, an address or a file's name.
func (r *Reader) idAt(q Question, at int) Value {
	if q.isInsideChunk(at) {
		return Value{}
	}

	for _, p := range r.mentioned {
		if chunk := q.Words[at].chunk; chunk == p.SlackID {
			title := cmp.Or(p.Name, p.SlackID)
			v := Value{Kind: Person, Name: p.InFull(), Title: title, Detail: p.SlackID, To: endOfChunks(q, at, chunk)}
			v.OnlyReviews = r.onlyReviews(p)
			return v
		}
	}

	rest := typed(q.Words[at:min(at+maxIDWords, len(q.Words))])
	if strings.ContainsAny(rest, "0123456789.@#") {
		for _, form := range idForms() {
			if groups := form.pattern.FindStringSubmatch(rest); groups != nil {
				id := strings.Join(groups[1:], "")
				to := endOfChunks(q, at, strings.TrimSpace(groups[0]))
				return Value{Kind: form.kind, Name: id, Title: id, Detail: id, To: to}
			}
		}
	}
	return r.productIDAt(q, at)
}

// endOfChunks returns the position after the words of text, which is whole chunks from a position on.
func endOfChunks(q Question, at int, text string) int {
	to := at + 1
	for to < len(q.Words) && len(typed(q.Words[at:to+1])) <= len(text) {
		to++
	}
	return to
}

// productIDAt finds a product's id. An id of the usual form is a value even if no product has it.
func (r *Reader) productIDAt(q Question, at int) Value {
	found := numberedIDAt(q, at)
	chunk := q.Words[at].chunk
	for i := range r.products {
		switch p := &r.products[i]; {
		case strings.EqualFold(p.ID, chunk) && r.canBeID(q, at):
			return p.valueUpTo(endOfChunks(q, at, chunk))
		case found.Kind != "" && p.ID == q.WordAt(at+1).chunk && isNumeric(p.ID): // "product 1042"
			return p.valueUpTo(at + 2)
		case p.ID == found.Name:
			found = p.valueUpTo(found.To)
		}
	}
	return found
}

// canBeID is false for an ordinary word, and for a number that is more likely a count, a year or a version.
func (r *Reader) canBeID(q Question, at int) bool {
	const fewestDigits = 3
	chunk := q.Words[at].chunk
	if !isNumeric(chunk) {
		return !r.language.IsCommon(strings.ToLower(chunk))
	}
	_, followsProduct := productBefore(q, at)
	isDate := dateAt(q, at, r.today).Kind != ""
	return len(chunk) >= fewestDigits && !strings.Contains(chunk, ".") && !followsProduct && !isDate
}

var numberedID = lazyregexp.New(`^(prod|product|asm|assessment) ?0*(\d{1,9})$`)

// numberedIDAt reads "prod 2" as PROD-002, and "asm1" as ASM-001.
func numberedIDAt(q Question, at int) Value {
	for to := at + 1; to <= min(at+2, len(q.Words)); to++ {
		parts := numberedID.FindStringSubmatch(joinWords(q.Words[at:to], " "))
		if parts == nil {
			continue
		}
		prefix := "ASM"
		if strings.HasPrefix(parts[1], "prod") {
			prefix = "PROD"
		}
		number, _ := strconv.Atoi(parts[2]) // it has at most nine digits
		id := fmt.Sprintf("%s-%03d", prefix, number)
		return Value{Kind: Product, Name: id, Title: id, To: to}
	}
	return Value{}
}

var (
	versionNumber = lazyregexp.New(`^v?(\d[\w.+~:-]*)$`)
	versionWords  = []string{"version", "release", "v", "ver", "build"}
)

// numberAt finds a version or a plain number. A whole number is a version after a product, or a word such as "release".
func numberAt(q Question, at int) Value {
	from := at
	if slices.Contains(versionWords, q.Words[at].Text) {
		from++
	}
	word := q.WordAt(from)
	number := versionNumber.FindStringSubmatch(word.Text)
	if number == nil || !isNumeric(number[1]) && !strings.Contains(number[1], ".") {
		return Value{}
	}

	v := Value{Kind: Number, Name: number[1], To: from + 1}
	if whole := versionNumber.FindStringSubmatch(strings.ToLower(word.chunk)); whole != nil {
		v.Name = whole[1] // with any suffix, as in 2.0-beta
		v.To = endOfChunks(q, from, word.chunk)
	}
	_, followsProduct := productBefore(q, at)
	if from > at || followsProduct && !word.AfterMark || word.Text[0] == 'v' || strings.Contains(v.Name, ".") {
		v.Kind = Version
	}
	return v
}

// productBefore returns the product whose name may end just before a position.
func productBefore(q Question, at int) (Value, bool) {
	for _, v := range slices.Concat(q.Values, q.Maybe) {
		if v.Kind == Product && v.To == at {
			return v, true
		}
	}
	return Value{}, false
}

// releaseLabels name a version, by themselves or after its number.
const releaseLabels = "alpha beta gamma rc preview nightly canary snapshot"

// namedVersionAt finds a version that is no plain number: a product's own, such as R12, or one with a label.
func namedVersionAt(q Question, at int) Value {
	from := at
	if slices.Contains(versionWords, q.Words[at].Text) {
		from++
	}
	product, followsProduct := productBefore(q, at)
	word := q.WordAt(from)
	isOwn := followsProduct && word.Text != "" && strings.EqualFold(word.chunk, product.Detail)
	number, label := numberAt(q, at), word
	if number.Kind == Version {
		label = q.WordAt(number.To)
	}

	switch {
	case number.Kind == Version && label.Is(releaseLabels) && !label.AfterMark:
		name := number.Name + "-" + label.chunk
		if strings.EqualFold(number.Name+" "+label.chunk, product.Detail) {
			name = product.Detail
		}
		return Value{Kind: Version, Name: name, To: endOfChunks(q, number.To, label.chunk)}
	case isOwn, word.Is(releaseLabels) && (followsProduct || from > at):
		return Value{Kind: Version, Name: word.chunk, To: endOfChunks(q, from, word.chunk)}
	default:
		return Value{}
	}
}
