package phrase

// This file tells what a document says of its own subject from what it says of anything else.

import (
	"slices"
	"strings"
)

var (
	purposes  = wordsOf("for to about")
	usages    = wordsOf("use uses using call calls integrates relies depends sends")
	claimants = wordsOf("we our it its this the")
	claims    = wordsOf("use uses using expose exposes provide provides offer offers serve serves include includes " +
		"has have ship ships run runs call calls built written implemented consists contains embeds powered " +
		"relies depends integrates hosts sends")

	// selves are how a document speaks of its subject without the name.
	selves = wordsOf("this_project this_product this_system this_application this_app this_software this_service " +
		"the_project the_product the_system the_application the_app the_software the_solution " +
		"our_project our_product our_system our_application our_app our_solution our_goal")
	// identities say what the subject is, or is made to be.
	identities = wordsOf("is_a is_an will_be_a will_be_an to_create_a to_create_an to_build_a to_build_an " +
		"to_develop_a to_develop_an")
	// links end a noun's own description. "A tool for X" is not an X.
	links = wordsOf("for to about of in on with that which from by and or between")

	// stackLabels introduce what the subject is made with, as in "Front end: React".
	stackLabels = wordsOf("stack technology technologies tools framework frameworks platform frontend front_end " +
		"backend back_end built_with")
	// titleWords are in a title without naming its subject.
	titleWords = wordsOf("a an the of for and to in on with software system design document architecture security " +
		"self assessment threat model overview specification introduction project proposal api")
)

const (
	// maxTitle is the most words that a title has.
	maxTitle = 8
	// maxLabel is the most words that a label has.
	maxLabel = 3
	// maxAdjectives is the most words between "is a" and the phrase.
	maxAdjectives = 3
)

// namesInTitle returns the keys of the first heading's own words, such as "billing" in "Billing threat model".
func (t *Text) namesInTitle() map[string]bool {
	if len(t.sentences) == 0 || !t.sentences[0].isHeading {
		return nil
	}
	words := splitWords(t.text, t.sentences[0].start, t.sentences[0].end)
	names := map[string]bool{}
	for _, w := range words[:min(len(words), maxTitle)] {
		names[w.key] = !titleWords.has(w)
	}
	return names
}

func (p place) isClaimed() bool {
	before, after := p.clause()
	return p.isOwned(before) || p.isIdentity(before, after) || p.isInStack()
}

// isOwned finds "our X" and "the service uses X".
func (p place) isOwned(before []word) bool {
	near := before[max(len(before)-6, 0):]
	isOurs := slices.ContainsFunc(near[max(len(near)-2, 0):], func(w word) bool { return w.lower == "our" })
	if isOurs {
		return true
	}
	for i, w := range slices.Backward(near) {
		switch {
		case purposes.has(w): // "it has a plug-in for X" does not say that it has X
			return false
		case p.isInterface() && usages.has(w): // "it uses the API" may mean another's
			return false
		case claims.has(w):
			return claimants.in(before) || p.endsInSubject(before[:len(before)-len(near)+i])
		}
	}
	return false
}

// isIdentity finds "Billing is a small X" and "the goal of this project is to build an X".
func (p place) isIdentity(before, after []word) bool {
	if len(after) > 0 && !after[0].afterStop && toolKinds.has(after[0]) {
		return false
	}
	for i := range before {
		if !identities.begins(before[i:]) {
			continue
		}
		article := i + slices.IndexFunc(before[i:], func(w word) bool { return w.lower == "a" || w.lower == "an" })
		adjectives := before[article+1:]
		if len(adjectives) <= maxAdjectives && !links.in(adjectives) && p.endsInSubject(before[:i]) {
			return true
		}
	}
	return false
}

// toolKinds follow a phrase that the subject serves and is not, as in "a web application firewall".
var toolKinds = wordsOf("framework library toolkit firewall scanner generator builder sdk proxy gateway testing")

// endsInSubject reports whether words end in the document's subject, but for a last "is" or "also".
func (p place) endsInSubject(words []word) bool {
	if n := len(words); n > 0 && (words[n-1].lower == "is" || words[n-1].lower == "also") {
		words = words[:n-1]
	}
	n := len(words)
	return n > 0 && p.names[words[n-1].key] || n > 1 && selves.begins(words[n-2:])
}

// isInStack finds a value of a label such as "Tech stack:".
func (p place) isInStack() bool {
	for i := 1; i <= min(maxLabel, p.from); i++ {
		if strings.Contains(p.words[i].gap, ":") {
			return stackLabels.in(p.words[:i]) && !links.in(p.words[i:p.from])
		}
	}
	return false
}
