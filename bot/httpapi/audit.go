package httpapi

import (
	"net/http"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/record"
)

// audit serves one page of the audit log.
func (s *Server) audit(w http.ResponseWriter, r *http.Request) error {
	query, err := parseLogQuery(r)
	if err != nil {
		return err
	}

	// The tool is Local, and this route may reach it for this one call. The gate still checks the role.
	caller := tools.CallerFrom(r.Context())
	caller.Reach = tools.Local
	call := s.Gate.Call(tools.WithCaller(r.Context(), caller), card.NewRequest("read_audit_log", query))
	page, err := tools.Value[record.LogPage](call)
	if err != nil {
		return err
	}

	page.Records = tools.OrEmpty(page.Records)
	return writeJSON(w, http.StatusOK, page)
}

func parseLogQuery(r *http.Request) (record.LogQuery, error) {
	query, err := parseQuery(r, "since", "until", "person", "product_id", "after", "through", "limit")
	if err != nil {
		return record.LogQuery{}, err
	}
	after, err := intParameter(query, "after")
	if err != nil {
		return record.LogQuery{}, err
	}
	through, err := intParameter(query, "through")
	if err != nil {
		return record.LogQuery{}, err
	}
	limit, err := intParameter(query, "limit")
	if err != nil {
		return record.LogQuery{}, err
	}

	return record.LogQuery{
		Since:     query.Get("since"),
		Until:     query.Get("until"),
		Person:    query.Get("person"),
		ProductID: query.Get("product_id"),
		After:     after,
		Through:   through,
		Limit:     limit,
	}, nil
}
