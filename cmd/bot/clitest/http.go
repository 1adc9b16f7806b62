package clitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"prodsec/agent/modeltest"
	"prodsec/bot/httpapi"
)

// HTTPSettings turn HTTP on at a free port, and give Ada and Riley their roles by e-mail address.
const HTTPSettings = "http: 0\nroles: {admins: [ada@example.com], reviewers: [riley@example.com, SREVIEWERS]}\n"

// An API is a harness that is serving HTTP. It checks every response against the OpenAPI description.
type API struct {
	*Harness
	BaseURL string
	router  routers.Router
}

// ServeSampleAPI serves the sample data over HTTP alone, with a model that follows the steps.
func ServeSampleAPI(tb testing.TB, steps ...modeltest.Step) (API, *modeltest.Server) {
	tb.Helper()
	h := NewSample(tb, HTTPSettings).WithoutSlack()
	model := h.UseModel(steps...)
	return h.ServeAPI(), model
}

var listeningOn = regexp.MustCompile(`serving HTTP" address=(\S+)`)

func (h *Harness) waitForHTTP(log *Buffer) (baseURL string) {
	h.TB.Helper()
	h.WaitFor("HTTP", func() bool { return listeningOn.MatchString(log.String()) })
	return "http://" + listeningOn.FindStringSubmatch(log.String())[1]
}

// ServeAPI is like [Harness.Serve], and waits for HTTP, which the settings must turn on.
func (h *Harness) ServeAPI() API {
	h.TB.Helper()
	h.Serve()
	baseURL := h.waitForHTTP(&h.Log)

	description, err := openapi3.NewLoader().LoadFromData(httpapi.OpenAPI)
	if err != nil {
		h.TB.Fatal(err)
	}
	router, err := legacy.NewRouter(description) // it also validates the description
	if err != nil {
		h.TB.Fatal(err)
	}
	return API{Harness: h, BaseURL: baseURL, router: router}
}

// NewToken creates a token for name@example.com.
func (h *Harness) NewToken(name string, flags ...string) string {
	h.TB.Helper()
	args := append([]string{"token", "create", name + "@example.com"}, flags...)
	return strings.TrimSuffix(h.MustRun(args...), "\n")
}

// NewPipelineToken creates a token for a product's pipeline.
func (h *Harness) NewPipelineToken(product string, flags ...string) string {
	h.TB.Helper()
	args := append([]string{"token", "create", "ci", "--product", product}, flags...)
	return strings.TrimSuffix(h.MustRun(args...), "\n")
}

// A Response is what the API answered.
type Response struct {
	Status int
	Body   string
	// Cause is the body's field of that name, if it has one.
	Cause string

	tb testing.TB
}

// Want fails the test unless the response has the status, the cause and all of the texts.
func (r Response) Want(status int, cause string, texts ...string) {
	r.tb.Helper()
	if r.Status != status || r.Cause != cause || !HasAll(r.Body, texts...) {
		r.tb.Errorf("got %d %.600s\nwant %d %s with %q", r.Status, r.Body, status, cause, texts)
	}
}

// Request sends a request to a route, such as "GET /healthz". Headers are pairs of a name and a value.
func (a API) Request(token, route, body string, headers ...string) Response {
	a.TB.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(a.TB.Context(), method, a.BaseURL+path, strings.NewReader(body))
	if err != nil {
		a.TB.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}

	reply, err := a.transport.RoundTrip(request)
	if err != nil {
		a.TB.Fatal(err)
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	if err != nil {
		a.TB.Fatalf("%s: %v", route, err)
	}
	a.checkAgainstDescription(request, reply, content)

	var problem struct{ Cause string }
	_ = json.Unmarshal(content, &problem) // not every body is JSON
	return Response{Status: reply.StatusCode, Body: string(content), Cause: problem.Cause, tb: a.TB}
}

func (a API) checkAgainstDescription(request *http.Request, reply *http.Response, body []byte) {
	a.TB.Helper()
	route, parameters, err := a.router.FindRoute(request)
	if err != nil {
		return // the test asked for a route that does not exist
	}
	err = openapi3filter.ValidateResponse(a.TB.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request:    request,
			Route:      route,
			PathParams: parameters,
		},
		Status:  reply.StatusCode,
		Header:  reply.Header,
		Body:    io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		a.TB.Errorf("%s %s: %v", request.Method, request.URL.Path, err)
	}
}

// PostChat sends a message to POST /v1/chat.
func (a API) PostChat(token, message string, allowEdits bool) Response {
	a.TB.Helper()
	body, err := json.Marshal(map[string]any{"message": message, "allow_edits": allowEdits})
	if err != nil {
		a.TB.Fatal(err)
	}
	return a.Request(token, "POST /v1/chat", string(body))
}

// RPC sends an MCP request. Params is a JSON object.
func (a API) RPC(token, method, params string) Response {
	a.TB.Helper()
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params)
	return a.Request(token, "POST /mcp", body)
}

// CallMCP calls a tool over MCP. Arguments is a JSON object.
func (a API) CallMCP(token, tool, arguments string) Response {
	a.TB.Helper()
	return a.RPC(token, "tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, arguments))
}
