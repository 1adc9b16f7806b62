package queue

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/scan"
)

// Owned is a product, with what its team owes.
type Owned struct {
	readiness.Summary
	Owes []rules.Blocker `json:"owes"`
	// PatchDue means that the team owes nothing, because a reviewer can approve the version as a patch release.
	PatchDue      bool          `json:"patch_due,omitempty"`
	LastSignedOff SignedVersion `json:"last_signed_off,omitzero"`
	// OlderLive are the live versions before that one.
	OlderLive     []SignedVersion      `json:"older_live,omitempty"`
	OpenQuestions []rules.OpenQuestion `json:"open_questions,omitempty"`

	retiredAt time.Time
}

// A SignedVersion is a live version of a product that has a newer one, with what its team owes.
type SignedVersion struct {
	tools.ProductVersion
	Owes []rules.Blocker `json:"owes"`
}

func (o Owned) earlierLive() []SignedVersion {
	return append([]SignedVersion{o.LastSignedOff}, o.OlderLive...)
}

func (o Owned) owedCount() int {
	count := len(o.Owes) + countAwaiting(o.OpenQuestions, rules.Team)
	for _, signed := range o.earlierLive() {
		count += len(signed.Owes)
	}
	return count
}

// maxOwnedLoaded is the most products of one owner that are all loaded. Of more, the index picks those to show.
const maxOwnedLoaded = 20

// addOwned adds the most urgent of the caller's products, which have these ids.
func (w *Worklist) addOwned(c *tools.Context, ids []string) (err error) {
	w.OwnedTotal = len(ids)
	if len(ids) > maxOwnedLoaded {
		ids, err = mostUrgentOf(c, ids, ownedPerPage)
		if err != nil {
			return err
		}
	}

	owned, err := store.Gather(c.Tx, ids, func(id string) (Owned, error) { return loadOwned(c, id) })
	if err != nil {
		return err
	}
	slices.SortStableFunc(owned, func(a, b Owned) int { return mostUrgentFirst(a.rank(), b.rank()) })
	w.Owned = tools.PageOf(owned, store.Page{Limit: ownedPerPage})
	return nil
}

func loadOwned(c *tools.Context, productID string) (Owned, error) {
	var (
		current rules.Facts
		earlier []rules.Facts
	)
	err := c.Together(
		store.Into(&current, func() (rules.Facts, error) { return c.Product(productID) }),
		store.Into(&earlier, func() ([]rules.Facts, error) { return c.EarlierLiveVersions(productID) }))
	if err != nil {
		return Owned{}, err
	}
	return ownedOf(c, current, c.Policy.Evaluate(current, c.Now), earlier)
}

// ownedOf takes a product's current version, the verdict on that, and its earlier live versions, newest first.
func ownedOf(c *tools.Context, f rules.Facts, verdict rules.Verdict, earlier []rules.Facts) (Owned, error) {
	blockers := readiness.Actionable(f, verdict)
	if len(earlier) > 0 { // a patch release needs a live version to follow
		var err error
		blockers, err = readiness.WithPatchDue(c, f, blockers)
		if err != nil {
			return Owned{}, err
		}
	}
	owned := Owned{
		Summary: readiness.SummaryOf(f, verdict),
		Owes:    owedByTeam(blockers),
		PatchDue: slices.ContainsFunc(
			blockers,
			func(b rules.Blocker) bool { return b.Kind == readiness.BlockPatchDue },
		),
	}
	if f.Product.IsRetired() {
		owned.retiredAt = f.Product.RetiredAt
		return owned, nil
	}
	owned.OpenQuestions = f.Product.OpenQuestions

	live := tools.Convert(earlier, func(signed rules.Facts) SignedVersion {
		owes := owedByTeam(readiness.Actionable(signed, c.Policy.Evaluate(signed, c.Now)))
		return SignedVersion{ProductVersion: tools.ProductVersionOf(signed), Owes: owes}
	})
	if len(live) > 0 {
		owned.LastSignedOff, owned.OlderLive = live[0], live[1:]
	}
	return owned, nil
}

func owedByTeam(blockers []rules.Blocker) []rules.Blocker {
	owed := []rules.Blocker{}
	for _, b := range blockers {
		if b.WaitingOn == rules.Team {
			owed = append(owed, b)
		}
	}
	return owed
}

// maxOwedShown is how many blockers of a product's current version are listed.
const maxOwedShown = 3

// ownedSections shows a product, then any news of it, then what its team owes.
func ownedSections(o Owned, news []card.Line, now time.Time, apart bool) []card.Section {
	summary := ownedSummary(o, o.ProductID, readiness.TargetDate(o.TargetDate))
	open := openButton(o)
	sections := []card.Section{
		{Apart: apart, Lines: append([]card.Line{summary}, news...), Actions: []card.Action{open}},
	}
	if owed := owedLines(o, now); len(owed) > 0 {
		sections = append(sections, card.Section{Lines: owed})
	}
	return sections
}

func owedLines(o Owned, now time.Time) []card.Line {
	var lines []card.Line
	for _, b := range o.Owes[:min(len(o.Owes), maxOwedShown)] {
		line := readiness.DrawBlocker(o.ProductVersion, b, now)
		line.Text = withAge(card.Clip(b.Text, 200), b, now)
		if b.Kind == rules.BlockUnanswered {
			line.Actions = []card.Action{tools.FormButton("Answer", "answers", o.ProductVersion)}
		}
		lines = append(lines, line)
	}
	if more := len(o.Owes) - len(lines); more > 0 {
		lines[len(lines)-1].Note = "And " + card.Number(more) + " more on its card."
	}

	questions := readiness.OpenQuestionLines(o.ProductID, o.OpenQuestions, now)
	return slices.Concat(questions, lines, liveOwedLines(o, now))
}

// maxLiveOwedShown is how many blockers of a product's earlier live versions are listed.
const maxLiveOwedShown = 5

func liveOwedLines(o Owned, now time.Time) []card.Line {
	var lines []card.Line
	for _, signed := range o.earlierLive() {
		for _, b := range signed.Owes {
			line := readiness.DrawBlocker(signed.ProductVersion, b, now)
			line.Text = withAge(scan.SignedVersion(signed.ProductVersion)+": "+b.Text, b, now)
			lines = append(lines, line)
		}
	}
	if more := len(lines) - maxLiveOwedShown; more > 0 {
		lines = lines[:maxLiveOwedShown]
		lines[len(lines)-1].Note = "And " + card.Number(more) + " more, under Live versions on its Details."
	}
	return lines
}

func withAge(text string, b rules.Blocker, now time.Time) card.Text {
	return card.Text{card.Plain(text + "  "), card.Faint(card.Age(b.Since, now))}
}

func ownedSummary(o Owned, details ...string) card.Line {
	if o.PatchDue {
		return card.Row(card.Waiting, o.Title(), []string{readiness.PatchDueText}, details...)
	}
	return readiness.DrawSummary(o.Summary, details...)
}

// ownedRow draws a product in one line: what its team owes or else, if security has to act, who will and by when.
func ownedRow(l card.Layout, o Owned, now time.Time) card.Line {
	standing := readiness.TargetDate(o.TargetDate)
	switch {
	case o.owedCount() > 0:
		standing = card.Join(card.Number(o.owedCount())+" for you", standing)
	case !o.ReviewDue.IsZero() && o.Assignee.IsZero():
		standing = "with security, " + readiness.DueWords(l, o.ReviewDue, now)
	case !o.ReviewDue.IsZero():
		standing = "with " + card.Clip(o.Assignee.Label(), 40) + ", " + readiness.DueWords(l, o.ReviewDue, now)
	}
	line := ownedSummary(o, turnNote(o.OpenQuestions), standing)
	line.Actions = []card.Action{openButton(o)}
	return line
}

func openButton(o Owned) card.Action {
	return card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: o.ProductID})
}
