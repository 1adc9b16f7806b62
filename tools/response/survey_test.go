package response_test

import (
	"fmt"
	"testing"

	"prodsec/tools/portfoliotest"
	"prodsec/tools/response"
	. "prodsec/tools/toolstest"
)

// A page loads only some of the products that have no SBOM. The whole list of a small portfolio loads them all.
func TestEachPageOfAResponseIsAPartOfTheWholeList(t *testing.T) {
	t.Parallel()
	f, portfolio := Varied(t, 480, 3)
	follow := func(more string, offset, limit int) response.Progress {
		const format = `{"id": %q, "offset": %d, "limit": %d %s}`
		arguments := fmt.Sprintf(format, portfoliotest.CommonFlaw, offset, limit, more)
		return f.Do(Reviewer, "get_response", arguments).(response.Progress)
	}
	for _, p := range portfolio.Products {
		if p.Status == "complete" && !p.HasSBOM {
			f.Do(Reviewer, "end_version", fmt.Sprintf(`{"product_id": %q, "version": %q}`, p.ID, p.Version))
			break
		}
	}

	for _, filter := range []string{"", `, "state": "unknown"`, `, "state": "not_live"`} {
		whole := follow(filter, 0, 500)
		Same(t, "the total", whole.Total, len(whole.Products))
		for offset := 0; offset < whole.Total+20; offset += 13 {
			want := whole
			want.Offset = offset
			want.Products = whole.Products[min(offset, whole.Total):min(offset+13, whole.Total)]
			Same(t, fmt.Sprint("the page at ", offset, filter), follow(filter, offset, 13), want)
		}
	}
}
