package record

import (
	"cmp"
	"strings"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

const pageSize = 5000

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
	// Next asks for the rest of the log as it was at the first page, or is nil.
	Next *LogQuery `json:"next,omitempty"`
}

var read = tools.Define(tools.Tool[LogQuery, LogPage]{
	Name:        "read_audit_log",
	Description: "A page of the audit log.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Run:         runRead,
})

func runRead(c *tools.Context, in LogQuery) (page LogPage, err error) {
	c.Restrict()
	head, err := c.Head()
	if err != nil {
		return page, err
	}
	in.Through = cmp.Or(in.Through, head.Seq)
	q := store.AuditQuery{After: in.After, Through: in.Through, Person: strings.ToLower(strings.TrimSpace(in.Person)), Limit: cmp.Or(in.Limit, pageSize)}
	if q.Since, err = moment(c, "since", in.Since, 0); err != nil {
		return page, err
	}
	if q.Until, err = moment(c, "until", in.Until, 1); err != nil {
		return page, err
	}
	if in.ProductID != "" {
		f, err := c.Load(tools.Contribute, "product_id", in.ProductID)
		if err != nil {
			return page, err
		}
		q.ProductID = f.Product.ID
	}
	if page.Records, err = c.AuditPage(q); len(page.Records) == q.Limit {
		in.After, page.Next = page.Records[q.Limit-1].Seq, &in
	}
	return page, err
}

// moment reads a time, or the start of the day that is so many after a date. An empty text is the zero time.
func moment(c *tools.Context, field, text string, daysAfter int) (time.Time, error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, c.Zone); err == nil {
		return day.AddDate(0, 0, daysAfter), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		return t, tools.BadArgument(field, "Write %s as YYYY-MM-DD, or as in 2027-03-01T17:00:00Z.", field)
	}
	return t, nil
}
