package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"prodsec/tools/evidence"
)

const (
	// remoteTimeout covers the largest upload, and its wait for the server.
	remoteTimeout = 15 * time.Minute
	// maxRemoteReply is the most bytes that are read of an answer.
	maxRemoteReply = 4 << 20
)

// serverFlag is embedded by a command that a pipeline runs.
type serverFlag struct {
	Server *string `placeholder:"URL" help:"Use the prodsec that is served there, with the token in PRODSEC_TOKEN. Needs no settings and no database."`
}

// A remote is a prodsec that is reached over HTTP.
type remote struct {
	base   string
	token  string
	client *http.Client
}

// remote checks the flags and the token. It sends nothing.
func (f serverFlag) remote(env Environment, as asFlag) (remote, error) {
	if as.As != "" {
		return remote{}, errors.New("--as cannot be used with --server; the token says who you are")
	}
	if !evidence.IsLink(*f.Server) {
		return remote{}, errors.New("--server must be an address such as https://prodsec.example.com")
	}
	token := strings.TrimSpace(env.Getenv("PRODSEC_TOKEN"))
	if token == "" {
		return remote{}, errors.New(
			"--server needs PRODSEC_TOKEN; an admin makes one with prodsec token create --product",
		)
	}

	client := &http.Client{
		Transport: env.Network.Transport,
		Timeout:   remoteTimeout,
		// A redirect would turn an upload into a GET, or lead to a page that answers 200 to anything.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return remote{base: strings.TrimRight(*f.Server, "/"), token: token, client: client}, nil
}

// A remoteRequest is a request to one of a product's routes. Parameters with no value are left out.
type remoteRequest struct {
	method, product, route string
	parameters             map[string]string
	body                   []byte
}

func (r remoteRequest) path() string {
	query := url.Values{}
	for name, value := range r.parameters {
		if value != "" {
			query.Set(name, value)
		}
	}
	return "/v1/products/" + url.PathEscape(r.product) + "/" + r.route + "?" + query.Encode()
}

// A remoteReply is what the server has answered.
type remoteReply struct {
	status int
	body   []byte
}

func (r remote) send(ctx context.Context, in remoteRequest) (_ remoteReply, err error) {
	request, err := http.NewRequestWithContext(ctx, in.method, r.base+in.path(), bytes.NewReader(in.body))
	if err != nil {
		return remoteReply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+r.token)
	if len(in.body) > 0 {
		request.Header.Set("Content-Type", "application/octet-stream")
		request.Header.Set("Expect", "100-continue") // so that a bad token is refused before the file is sent
	}

	response, err := r.client.Do(request)
	if err != nil {
		return remoteReply{}, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRemoteReply))
	if err != nil {
		return remoteReply{}, err
	}
	return remoteReply{status: response.StatusCode, body: body}, nil
}

// decode decodes a success, which always names its product. For any other reply it returns the server's refusal.
func (r remoteReply) decode(into any) error {
	var common struct {
		ProductID string `json:"product_id"`
		Error     string `json:"error"`
	}
	_ = json.Unmarshal(r.body, &common) // a proxy's page is not JSON
	switch {
	case r.status == http.StatusOK && common.ProductID != "":
		return json.Unmarshal(r.body, into)
	case common.Error != "":
		return errors.New(common.Error)
	default:
		return fmt.Errorf("the answer, of status %d, is not from prodsec; check --server", r.status)
	}
}

// upload sends a file, and decodes the answer.
func (r remote) upload(ctx context.Context, in remoteRequest, into any) error {
	in.method = http.MethodPost
	reply, err := r.send(ctx, in)
	if err != nil {
		return err
	}
	return reply.decode(into)
}
