package mention

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// maxIDWords is the most words that an id is split into.
const maxIDWords = 3

// byID finds the longest id that starts at word number at.
func (f *finder) byID(at int) (Mention, error) {
	for to := min(at+maxIDWords, len(f.Words)); to > at; to-- {
		m, err := f.readID(at, to)
		if err != nil {
			return Mention{}, err
		}
		if !m.isZero() {
			return m, nil
		}
	}
	return Mention{}, nil
}

// readID reads the words as one id. Words such as "prod 2" are a mention even if that id does not exist.
func (f *finder) readID(from, to int) (Mention, error) {
	words := f.Words[from:to]
	typed := strings.Join(words, "-")
	standard, isStandard := standardID(words)
	if !isStandard && !looksLikeID(typed) {
		return Mention{}, nil
	}
	ids := []string{typed}
	if isStandard {
		ids = append(ids, standard)
	}

	for _, id := range ids {
		summary, err := f.summary(id)
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return Mention{}, err
		}
		ref := summary.ProductID
		if tools.AssessmentID.MatchString(id) {
			ref = strings.ToUpper(id)
		}
		return Mention{From: from, To: to, Kind: OfProduct, Ref: ref, Products: []readiness.Summary{summary}}, nil
	}
	if isStandard {
		return Mention{From: from, To: to, Kind: OfProduct, Ref: standard}, nil
	}
	return Mention{}, nil
}

var numberedID = regexp.MustCompile(`^(prod|product|asm|assessment) ?#?0*(\d{1,9})$`)

// standardID turns "prod 2" into PROD-002, and "asm1" into ASM-001.
func standardID(words []string) (string, bool) {
	parts := numberedID.FindStringSubmatch(strings.Join(words, " "))
	if parts == nil {
		return "", false
	}
	number, _ := strconv.Atoi(parts[2]) // it has at most nine digits
	if strings.HasPrefix(parts[1], "prod") {
		return fmt.Sprintf("PROD-%03d", number), true
	}
	return fmt.Sprintf("ASM-%03d", number), true
}

// looksLikeID reports whether text has both a digit and a letter.
func looksLikeID(text string) bool {
	isAfterDigits := func(r rune) bool { return r > '9' }
	return strings.ContainsAny(text, "0123456789") && strings.ContainsFunc(text, isAfterDigits)
}
