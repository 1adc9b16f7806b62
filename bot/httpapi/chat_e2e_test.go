package httpapi_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/agent/modeltest"
	. "prodsec/cmd/bot/clitest"
)

func TestChatWritesOnlyWithAllowEditsAndAWriteToken(t *testing.T) {
	t.Parallel()
	const ask = "please register a product called Kraken"
	save := modeltest.Calls("save_product", `{"name": "Kraken"}`)
	api, model := ServeSampleAPI(t, save)
	reader := api.NewToken("riley")
	writer := api.NewToken("riley", "--scope", "write")

	api.PostChat(reader, ask, true).Want(403, "forbidden")
	api.PostChat(reader, ask, false).Want(403, "forbidden")
	api.PostChat(writer, ask, false).Want(200, "", `"pending":[{"tool":"save_product"`)
	api.Request(reader, "GET /v1/products/Kraken/readiness", "").Want(404, "not_found")

	signOff := modeltest.Calls("sign_off_assessment", `{"assessment_id": "ASM-009"}`)
	model.Then(save, signOff)
	api.PostChat(writer, ask, true).Want(200, "", `"pending":[]`, "You registered Kraken")
	api.Request(reader, "GET /v1/products/Kraken/readiness", "").Want(200, "")
	api.PostChat(writer, "ponder", true).Want(403, "forbidden", "cannot be called from here")
}

func TestChatIsForbiddenForAPartOfTheQuestion(t *testing.T) {
	t.Parallel()
	both := modeltest.Calls("get_history", `{"product_id": "PROD-001"}`, "get_history", `{"product_id": "PROD-002"}`)
	api, _ := ServeSampleAPI(t, both)
	token := api.NewToken("bob")
	api.PostChat(token, "history of PROD-001 and PROD-002", false).Want(403, "forbidden", "IoT Gateway Hub")
	inSpanish := api.PostChat(token, "¿cuál es el timeline de PROD-001 y de PROD-002 hasta ahora?", false)
	inSpanish.Want(403, "forbidden", "IoT Gateway Hub", `"model_calls":1`)
}

func TestChatNamesTheCauseOfAFailure(t *testing.T) {
	t.Parallel()
	api, model := ServeSampleAPI(t,
		modeltest.Fails(404, "not found"),
		modeltest.Fails(400, "m does not support tools"),
		modeltest.Fails(503, "server busy"),
		modeltest.Says("Hm."),
	)
	token := api.NewToken("bob")

	for _, body := range []string{
		"", "{", `[]`, `{"message": " "}`, `{"message": 1}`,
		`{"message": "x", "allow_edit": true}`, `{"message": "x"} {}`,
	} {
		api.Request(token, "POST /v1/chat", body).Want(400, "malformed_body")
	}
	api.PostChat(token, "sum up @absent.md", false).Want(400, "unknown_document")
	api.PostChat(token, "sum up @PROD-001/absent.md", false).Want(403, "forbidden")
	api.PostChat(token, strings.Repeat("é", 32001), false).Want(413, "too_long")
	api.PostChat(token, strings.Repeat("x", 1<<20), false).Want(413, "too_long")

	api.PostChat(token, "ponder", false).Want(502, "model_unfit", "ollama pull")
	api.PostChat(token, "ponder", false).Want(502, "model_unfit", "cannot call tools")
	api.PostChat(token, "ponder", false).Want(429, "busy")
	api.PostChat(token, strings.Repeat("é ", 16000), false).Want(200, "", `"model_calls":1`)
	api.PostChat(token, "is PROD-002 ready?", false).Want(200, "", "NOT READY", `"model_calls":0`)
	Want(t, "requests to the model", len(model.Requests()), 4)
}

func TestOnlyAQuestionThatNeedsTheModelFailsWithoutIt(t *testing.T) {
	t.Parallel()
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	h := NewSample(t, HTTPSettings).WithoutSlack()
	h.Env["OLLAMA_HOST"] = gone.URL
	h.Env["OLLAMA_MODEL"] = "m"
	h.WriteFile("risky.md", "rm -rf /")
	h.MustRun("documents", "add", "risky.md")
	api := h.ServeAPI()
	token := h.NewToken("bob")

	api.PostChat(token, "ponder", false).Want(503, "model_unreachable")
	api.PostChat(token, "is PROD-002 ready?", false).Want(200, "")
	api.PostChat(token, "/security+ risky.md", false).Want(200, "", "Line 1", "There is no summary")
}

func TestASlowModelIsATimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testASlowModelIsATimeout)
}

func testASlowModelIsATimeout(t *testing.T) {
	h := NewHarness(t, HTTPSettings+"ollama: {timeout: 50ms}\n").WithoutSlack()
	h.UseModel(modeltest.After(nil, nil))
	api := h.ServeAPI()
	api.PostChat(api.NewToken("bob"), "ponder", false).Want(504, "timed_out")
}
