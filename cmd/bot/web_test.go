package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"prodsec/bot/httpapi"
)

const webRoles = "http: 0\nroles: {admins: [ada@example.com], reviewers: [riley@example.com, SREVIEWERS]}\n"

// A site is an office's HTTP door. Every reply that it gets is held to the OpenAPI file.
type site struct {
	*office
	base   string
	router routers.Router
}

var listening = regexp.MustCompile(`serving HTTP" address=(\S+)`)

// openSite serves the office, whose settings must turn HTTP on.
func (o *office) openSite() site {
	o.tb.Helper()
	o.serve()
	o.waitFor("HTTP", func() bool { return listening.MatchString(o.log.String()) })
	description, err := openapi3.NewLoader().LoadFromData(httpapi.OpenAPI)
	if err != nil {
		o.tb.Fatal(err)
	}
	router, err := legacy.NewRouter(description) // which validates it
	if err != nil {
		o.tb.Fatal(err)
	}
	return site{o, "http://" + listening.FindStringSubmatch(o.log.String())[1], router}
}

// withoutSlack leaves only HTTP to serve.
func (o *office) withoutSlack() *office {
	o.env["SLACK_BOT_TOKEN"], o.env["SLACK_APP_TOKEN"] = "", ""
	return o
}

func (o *office) token(name string, flags ...string) string {
	o.tb.Helper()
	return strings.TrimSuffix(o.must(append([]string{"token", "create", name + "@example.com"}, flags...)...), "\n")
}

type response struct {
	Status int
	Body   string
	Cause  string `json:"cause"`
}

// request is "METHOD PATH", and headers are pairs of a name and a value.
func (s site) request(token, request, body string, headers ...string) response {
	s.tb.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.tb.Context(), method, s.base+path, strings.NewReader(body))
	if err != nil {
		s.tb.Fatal(err)
	}
	if r.Header.Set("Content-Type", "application/json"); token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	reply, err := s.transport.RoundTrip(r)
	if err != nil {
		s.tb.Fatal(err)
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	if route, parameters, unknown := s.router.FindRoute(r); err == nil && unknown == nil {
		err = openapi3filter.ValidateResponse(s.tb.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: route, PathParams: parameters},
			Status:                 reply.StatusCode, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(content)), Options: &openapi3filter.Options{IncludeResponseStatus: true},
		})
	}
	if err != nil {
		s.tb.Errorf("%s: %v", request, err)
	}
	got := response{Status: reply.StatusCode, Body: string(content)}
	_ = json.Unmarshal(content, &got) // not every body has a cause
	return got
}

func (s site) chat(token, message string, allowEdits bool) response {
	s.tb.Helper()
	body, _ := json.Marshal(map[string]any{"message": message, "allow_edits": allowEdits})
	return s.request(token, "POST /v1/chat", string(body))
}

func (s site) rpc(token, method, params string) response {
	s.tb.Helper()
	return s.request(token, "POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "`+method+`", "params": `+params+`}`)
}

func (s site) wants(got response, status int, cause string, texts ...string) {
	s.tb.Helper()
	if got.Status != status || got.Cause != cause || !hasAll(got.Body, texts...) {
		s.tb.Errorf("got %d %.600s\nwant %d %s with %q", got.Status, got.Body, status, cause, texts)
	}
}
