package tools

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"prodsec/tools/card"
)

// ImportRequest is the arguments of a tool that imports a file.
type ImportRequest struct {
	Path     string            `json:"path" max:"4096" jsonschema:"A file on this machine"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Map      map[string]string `json:"map,omitempty" jsonschema:"A field, or - to ignore it, by column header"`
	Encoding string            `json:"encoding,omitempty"`
	Sheet    string            `json:"sheet,omitempty"`
}

// IsDryRun implements [DryRunner].
func (r ImportRequest) IsDryRun() bool { return r.DryRun }

// An ImportReport says what an import did, or would do. Its lists are cut short.
type ImportReport struct {
	DryRun    bool `json:"dry_run"`
	Created   int  `json:"created"`
	Updated   int  `json:"updated"`
	Unchanged int  `json:"unchanged"`
	// Changes describes the updates.
	Changes       []string `json:"changes"`
	UnusedColumns []string `json:"unused_columns"`
	// Unclear lists the cells that were taken as unknown, such as answers in prose.
	Unclear []string `json:"unclear"`
	// Skipped lists the rows that are no entry, such as totals and notes.
	Skipped []string `json:"skipped"`
	// Kept lists the names that were kept, where a row has an older one or spells it otherwise.
	Kept []string `json:"kept,omitempty"`
	// Retired lists the rows that name a retired or merged product. They change nothing.
	Retired []string `json:"retired_rows,omitempty"`
	// TooLong lists the cells that were cut or left out for their length.
	TooLong []string `json:"too_long,omitempty"`
	// CouldBeLabels gives the flag for each unused column that could be a label.
	CouldBeLabels []string `json:"could_be_labels,omitempty"`
	// Bad counts the rows that --skip-bad-rows left out, and BadRows gives their causes.
	Bad     int      `json:"bad,omitempty"`
	BadRows []string `json:"bad_rows,omitempty"`
	// BadRowsFile is where they were written. A dry run writes no file.
	BadRowsFile string `json:"bad_rows_file,omitempty"`
}

func (r ImportReport) String() string {
	counts := fmt.Sprintf("%d created, %d updated, %d unchanged", r.Created, r.Updated, r.Unchanged)
	if r.Bad > 0 {
		counts += fmt.Sprintf(", %d bad", r.Bad)
	}
	return counts
}

// MaxListed bounds each list of an import's report.
const MaxListed = 50

// A ShortList keeps the first [MaxListed] lines that are added to it, and counts the rest.
type ShortList struct {
	lines []string
	// More counts the lines that were not kept.
	More int
}

// Add adds lines.
func (l *ShortList) Add(lines ...string) {
	kept := min(len(lines), MaxListed-len(l.lines))
	l.lines = append(l.lines, lines[:kept]...)
	l.More += len(lines) - kept
}

// Lines returns the lines that were kept, and one that says how many more there were.
func (l *ShortList) Lines() []string {
	if l.More > 0 {
		return append(l.lines, fmt.Sprintf("and %d more", l.More))
	}
	return OrEmpty(l.lines)
}

// FirstLines cuts a list to [MaxListed], and says how many more there were.
func FirstLines(lines []string) []string {
	var list ShortList
	list.Add(lines...)
	return list.Lines()
}

// Shorten cuts text to limit characters. A text that was cut ends in a hash of the whole text,
// so two texts that begin the same stay different, and every import gives the same result.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	digest := sha256.Sum256([]byte(text))
	ending := fmt.Sprintf("...%x", digest[:6])
	return strings.TrimSpace(fmt.Sprintf("%.*s", limit-len(ending), text)) + ending
}

// ImportCard draws an import's report.
func ImportCard(_ card.Layout, r ImportReport) card.Card {
	c := card.Card{Mark: card.Done, Title: "Imported"}
	if r.Bad > 0 {
		c = card.Card{Mark: card.Warning, Title: "Imported, but for " + card.Count(r.Bad, "bad row")}
	}
	if r.DryRun {
		c = card.Card{Title: "Dry run: nothing was changed"}
	}
	created, updated, unchanged := card.Number(r.Created), card.Number(r.Updated), card.Number(r.Unchanged)
	c.Add("", card.PlainLine(created+" created, "+updated+" updated, "+unchanged+" unchanged."))
	if r.BadRowsFile != "" {
		const advice = ", each with its cause. Fix them there, and import that file with the same --map flags."
		c.Add("", card.PlainLine("The bad rows are in "+r.BadRowsFile+advice))
	}
	c.Add("Bad rows, which are left out", card.Bullets(r.BadRows)...)
	c.Add("Updated", card.Bullets(r.Changes)...)
	c.Add("Retired, so left as they are", card.Bullets(r.Retired)...)
	c.Add("Names that were kept", card.Bullets(r.Kept)...)
	c.Add("Cells that were too long", card.Bullets(r.TooLong)...)
	c.Add("Columns not used (--map COLUMN=FIELD takes one)", card.Bullets(r.UnusedColumns)...)
	c.Add("Columns that could be labels", card.Bullets(r.CouldBeLabels)...)
	c.Add("Taken as unknown", card.Bullets(r.Unclear)...)
	c.Add("Rows that were passed over", card.Bullets(r.Skipped)...)
	return c
}
