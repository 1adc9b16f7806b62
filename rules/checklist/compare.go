package checklist

import (
	"slices"
	"strings"

	"prodsec/rules/document"
)

const (
	// maxEdits is how many edits of each kind are listed. The rest are only counted.
	maxEdits = 3
	// maxPairs bounds the work of telling a reworded sentence from a new one.
	maxPairs = 40_000
	// contextWords is how many words are kept before the first one that differs.
	contextWords = 6
)

// An Edit is a sentence that was added, removed or reworded. Before or After is empty for the first two.
type Edit struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Page is in the new revision, unless the sentence was removed.
	Page int `json:"page,omitempty"`
}

// A Difference counts the sentences, headings and rows in which two revisions differ.
type Difference struct {
	Added    int `json:"added"`
	Removed  int `json:"removed"`
	Reworded int `json:"reworded"`
	// Reordered means that sentences which are in both have moved.
	Reordered bool `json:"reordered,omitempty"`
	// Edits are the first of each kind: the removed, the reworded and then the added.
	Edits []Edit `json:"edits"`
}

// A statement is a unit with single spaces, so that wrapping the lines anew changes nothing.
type statement struct {
	text  string
	start int
}

// Compare says how after differs from before.
func Compare(before, after document.Text) Difference {
	old, current := statementsOf(before), statementsOf(after)
	keptOfOld, removed := divide(old, current)
	keptOfCurrent, added := divide(current, old)
	pairs, removed, added := pairUp(removed, added)

	d := Difference{Added: len(added), Removed: len(removed), Reworded: len(pairs), Edits: []Edit{}}
	d.Reordered = !slices.Equal(keptOfOld, keptOfCurrent)
	for _, s := range removed[:min(len(removed), maxEdits)] {
		d.Edits = append(d.Edits, Edit{Before: clip(s.text), Page: before.PageAt(s.start)})
	}
	for _, p := range pairs[:min(len(pairs), maxEdits)] {
		edit := rewording(p.before.text, p.after.text)
		edit.Page = after.PageAt(p.after.start)
		d.Edits = append(d.Edits, edit)
	}
	for _, s := range added[:min(len(added), maxEdits)] {
		d.Edits = append(d.Edits, Edit{After: clip(s.text), Page: after.PageAt(s.start)})
	}
	return d
}

func statementsOf(text document.Text) []statement {
	var all []statement
	for _, u := range readOutline(text).units {
		isPageNumber := len(text.Pages) > 0 && strings.Trim(u.text, "0123456789 \n") == ""
		if !isPageNumber && strings.Trim(u.text, "|-: \n") != "" {
			all = append(all, statement{text: strings.Join(strings.Fields(u.text), " "), start: u.Start})
		}
	}
	return all
}

// divide returns the texts that others has too, and the statements that it lacks. Each of the others counts once.
func divide(all, others []statement) (kept []string, only []statement) {
	left := map[string]int{}
	for _, s := range others {
		left[s.text]++
	}
	for _, s := range all {
		if left[s.text] == 0 {
			only = append(only, s)
			continue
		}
		left[s.text]--
		kept = append(kept, s.text)
	}
	return kept, only
}

type pair struct{ before, after statement }

// pairUp takes out each removed statement that has most of its words in common with an added one.
func pairUp(removed, added []statement) (pairs []pair, stillRemoved, stillAdded []statement) {
	if len(removed)*len(added) > maxPairs {
		return nil, removed, added
	}
	words := make([][]string, len(added))
	for i, s := range added {
		words[i] = sortedWords(s.text)
	}
	for _, s := range removed {
		own := sortedWords(s.text)
		i := slices.IndexFunc(words, func(other []string) bool { return isAlike(own, other) })
		if i < 0 {
			stillRemoved = append(stillRemoved, s)
			continue
		}
		pairs = append(pairs, pair{before: s, after: added[i]})
		added = slices.Delete(added, i, i+1)
		words = slices.Delete(words, i, i+1)
	}
	return pairs, stillRemoved, added
}

func sortedWords(text string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(plainWords(text))))
}

func isAlike(a, b []string) bool {
	shared := 0
	for _, word := range a {
		if _, isInBoth := slices.BinarySearch(b, word); isInBoth {
			shared++
		}
	}
	return 2*shared > max(len(a), len(b))
}

// rewording leaves out a long start that both have, so that a card which cuts them short still shows the change.
func rewording(before, after string) Edit {
	old, current := strings.Fields(before), strings.Fields(after)
	same := 0
	for same < min(len(old), len(current)) && old[same] == current[same] {
		same++
	}
	skipped := 0
	if same > 2*contextWords {
		skipped = same - contextWords
	}
	return Edit{Before: clip(strings.Join(old[skipped:], " ")), After: clip(strings.Join(current[skipped:], " "))}
}
