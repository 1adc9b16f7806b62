package httpapi_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/sca/scatest"
)

// bomForm is a multipart body. disposition follows the name of the part that has the SBOM.
func bomForm(disposition, sbom string) string {
	const part = "--B\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n"
	return fmt.Sprintf(part, `"bom"`+disposition, sbom) +
		fmt.Sprintf(part, `"projectName"`, "Web") +
		fmt.Sprintf(part, `"projectVersion"`, "1.4.0-SNAPSHOT") +
		fmt.Sprintf(part, `"autoCreate"`, "true") + "--B--\r\n"
}

func bomJSON(name, version, sbom string) string {
	const body = `{"project": null, "projectName": %q, "projectVersion": %q, "projectTags": null, "bom": %q}`
	return fmt.Sprintf(body, name, version, base64.StdEncoding.EncodeToString([]byte(sbom)))
}

func TestDependencyTracksClientsUpload(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t).WithoutSlack())
	send := func(route, body string) Response { return p.Request("", route, body, "X-Api-Key", p.token) }
	post := func(body string) Response {
		const contentType = "multipart/form-data; boundary=B"
		return p.Request("", "POST /api/v1/bom", body, "X-Api-Key", p.token, "Content-Type", contentType)
	}
	summary := func(product string) string { return p.Call("get_sbom_summary", `{"product_id": "`+product+`"}`) }

	post(bomForm(`; filename="bom"`, scatest.SBOM(newLogger))).Want(200, "")
	asField := post(bomForm("", scatest.SBOM(oldLogger)))
	asField.Want(200, "")
	WantText(t, "the summary", summary("PROD-010"), `"scope": "web"`, "CVE-2027-0001")

	ids := Decode[struct{ Token, ProjectUUID string }](t, asField.Body)
	send("GET /api/v1/bom/token/"+ids.Token, "").Want(200, "", `{"processing":false}`)
	send("GET /api/v1/event/token/"+ids.Token, "").Want(200, "", `{"processing":false}`)
	send("GET /api/v1/project/lookup?name=Web&version=1.4.0-SNAPSHOT", "").Want(200, "", ids.ProjectUUID)
	send("GET /api/v1/finding/project/"+ids.ProjectUUID, "").Want(404, "no_such_route")

	// A version that the product has is the one that gets the SBOM.
	assessment := p.uploadSBOM(newLogger).AssessmentID
	p.Call("save_product", `{"product_id": "PROD-010", "version": "99"}`)
	send("PUT /api/v1/bom", bomJSON("earlier", p.version, FlawedSBOM)).Want(200, "")
	send("PUT /api/v1/bom", bomJSON("later", "100-SNAPSHOT", FlawedSBOM)).Want(200, "")
	WantText(t, "the earlier version", summary(assessment), `"scope": "earlier"`)
	WantText(t, "the current version", summary("PROD-010"), `"scope": "later"`)

	send("PUT /api/v1/bom", `{"bom": "not base64!"}`).Want(400, "malformed_body")
	send("PUT /api/v1/bom", `{"projectName": "web"}`).Want(400, "malformed_body")
	send("PUT /api/v1/bom", bomJSON("web", "", "no SBOM")).Want(400, "invalid", "not an SBOM")
	post(strings.TrimSuffix(bomForm("", FlawedSBOM), "\r\n--B--\r\n")).Want(400, "malformed_body")

	body := bomJSON("web", "", FlawedSBOM)
	p.Request("", "PUT /api/v1/bom", body, "X-Api-Key", "wrong").Want(401, "bad_token")
	adminToken := p.NewToken("ada", "--scope", "write")
	p.Request("", "PUT /api/v1/bom", body, "X-Api-Key", adminToken).Want(403, "forbidden", "--product")
}
