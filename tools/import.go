package tools

import "fmt"

// ImportRequest is the arguments of a tool that imports a file.
type ImportRequest struct {
	Path     string            `json:"path" max:"4096" jsonschema:"A file on this machine"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Map      map[string]string `json:"map,omitempty" jsonschema:"A field, or - to ignore it, by column header"`
	Encoding string            `json:"encoding,omitempty"`
	Sheet    string            `json:"sheet,omitempty"`
}

// An ImportReport says what an import did, or would do. Its lists are cut short.
type ImportReport struct {
	DryRun    bool `json:"dry_run"`
	Created   int  `json:"created"`
	Updated   int  `json:"updated"`
	Unchanged int  `json:"unchanged"`
	// Changes describes the updates.
	Changes       []string `json:"changes"`
	UnusedColumns []string `json:"unused_columns"`
	// Unclear lists the answers that were prose, and so taken as unknown.
	Unclear []string `json:"unclear"`
	// Skipped lists the rows that are no entry, such as totals and notes.
	Skipped []string `json:"skipped"`
}

func (r ImportReport) String() string {
	return fmt.Sprintf("%d created, %d updated, %d unchanged", r.Created, r.Updated, r.Unchanged)
}

// MaxListed bounds each list of an import's report.
const MaxListed = 50

// FirstLines cuts a list to [MaxListed], and says how many more there were.
func FirstLines(lines []string) []string {
	if more := len(lines) - MaxListed; more > 0 {
		return append(lines[:MaxListed:MaxListed], fmt.Sprintf("and %d more", more))
	}
	return OrEmpty(lines)
}
