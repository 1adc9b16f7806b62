package record

import (
	"cmp"
	"strings"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

// LogQuery is the arguments of read_audit_log.
type LogQuery struct {
	Since     string `json:"since,omitempty" jsonschema:"A date, as YYYY-MM-DD, or a time"`
	Until     string `json:"until,omitempty" jsonschema:"The last day, or a time"`
	Person    string `json:"person,omitempty" jsonschema:"An e-mail address, a Slack id or an OS account"`
	ProductID string `json:"product_id,omitempty"`
	// After and Through are the numbers of records.
	After   int `json:"after,omitempty"`
	Through int `json:"through,omitempty"`
	Limit   int `json:"limit,omitempty" max:"5000"`
}

// A LogPage is some records, oldest first.
type LogPage struct {
	Records []store.AuditRecord `json:"records"`
	// Next asks for the next page, or is nil. It leaves out the records that were added after the first page.
	Next *LogQuery `json:"next,omitempty"`
	// Behind is as in [tools.Context.IsLogBehind].
	Behind bool `json:"behind,omitempty"`
}

var readAuditLog = tools.Define(tools.Tool[LogQuery, LogPage]{
	Name:        "read_audit_log",
	Description: "A page of the audit log.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Run:         read,

	ReadsAuditLog: true,
})

// LogIsBehind is what a person is told if [tools.Context.IsLogBehind].
const LogIsBehind = "A long write is under way. The records of the reads since it began follow when it ends."

const recordsPerPage = 5000

func read(c *tools.Context, in LogQuery) (LogPage, error) {
	head, err := c.Head()
	if err != nil {
		return LogPage{}, err
	}
	in.Through = cmp.Or(in.Through, head.Seq)
	query, err := in.resolve(c)
	if err != nil {
		return LogPage{}, err
	}
	records, err := c.AuditPage(query)
	if err != nil {
		return LogPage{}, err
	}

	if len(records) < query.Limit {
		return LogPage{Records: records, Behind: c.IsLogBehind()}, nil
	}
	next := in
	next.After = records[len(records)-1].Seq
	return LogPage{Records: records, Next: &next, Behind: c.IsLogBehind()}, nil
}

// resolve parses the times and finds the product.
func (in LogQuery) resolve(c *tools.Context) (store.AuditQuery, error) {
	since, err := parseTime(c.Zone, "since", in.Since, 0)
	if err != nil {
		return store.AuditQuery{}, err
	}
	until, err := parseTime(c.Zone, "until", in.Until, 1) // it includes that day
	if err != nil {
		return store.AuditQuery{}, err
	}

	query := store.AuditQuery{
		After:   in.After,
		Through: in.Through,
		Since:   since,
		Until:   until,
		Person:  strings.ToLower(strings.TrimSpace(in.Person)),
		Limit:   cmp.Or(in.Limit, recordsPerPage),
	}
	if in.ProductID != "" {
		f, err := c.Load(tools.Contribute, "product_id", in.ProductID)
		if err != nil {
			return store.AuditQuery{}, err
		}
		query.ProductID = f.Product.ID
	}
	return query, nil
}

// parseTime reads a time or a date. A date means the start of the day that is addDays after it.
// An empty text gives the zero time.
func parseTime(zone *time.Location, field, text string, addDays int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return day.AddDate(0, 0, addDays), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}, tools.BadArgument(field, "Write %s as YYYY-MM-DD, or as in 2027-03-01T17:00:00Z.", field)
	}
	return t, nil
}
