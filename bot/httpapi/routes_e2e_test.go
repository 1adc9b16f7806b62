package httpapi_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"prodsec/bot/httpapi"
	. "prodsec/cmd/bot/clitest"
)

const hubReadinessRoute = "GET /v1/products/PROD-002/readiness"

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	t.Parallel()
	description, err := openapi3.NewLoader().LoadFromData(httpapi.OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	var described []string
	for path, item := range description.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	slices.Sort(described)
	served := slices.Sorted(slices.Values(httpapi.Routes()))
	if !slices.Equal(described, served) {
		t.Errorf("described: %q\nserved: %q", described, served)
	}
}

func TestAPipelineGatesOnReadinessOrSignOff(t *testing.T) {
	t.Parallel()
	api, _ := ServeSampleAPI(t)
	token := api.NewToken("ci")
	Want(t, "a bare port's address", strings.HasPrefix(api.BaseURL, "http://127.0.0.1:"), true)
	get := func(path string) Response { return api.Request(token, "GET /v1/products/"+path, "") }

	get("PROD-002/readiness").Want(200, "", `"readiness":"NOT READY"`, `"signed_off":false`)
	get("PROD-002/readiness?require=ready").Want(409, "not_ready", "missing_evidence")
	get("cloudsync%20pro/readiness?require=ready").Want(200, "")
	get("PROD-001/readiness?require=sign_off").Want(409, "not_signed_off")
	get("PROD-007/readiness?require=sign_off").Want(200, "", `"signed_off":true`)
	get("PROD-02/readiness").Want(404, "not_found")
	for _, slip := range []string{
		"require=signoff", "requires=ready", "require=", "require=ready&require=sign_off", "require=ready;x",
	} {
		get("PROD-001/readiness?"+slip).Want(400, "invalid")
	}

	api.Call("save_product", `{"product_id": "PROD-007", "answers": {"has_ai_ml": true}}`)
	get("PROD-007/readiness?require=sign_off").Want(409, "not_signed_off")
}

func TestAuditRoutePages(t *testing.T) {
	t.Parallel()
	api, _ := ServeSampleAPI(t)
	token := api.NewToken("ada")
	api.Request(token, hubReadinessRoute, "")
	get := func(query string) Response { return api.Request(token, "GET /v1/audit?"+query, "") }

	get("limit=1").Want(200, "", `"seq":1,`, `"after":1`)
	filtered := get("person=ada@example.com&product_id=PROD-002")
	filtered.Want(200, "", `"door":"http TOK-001"`, "check_assessment_readiness")
	get("after=999").Want(200, "", `"records":[]`)
	get("since=March").Want(400, "invalid")
}
