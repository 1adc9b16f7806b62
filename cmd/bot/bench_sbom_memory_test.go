package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules/sbom"
	"prodsec/tools/sca/scatest"
)

// An sbomLayout is a format's text before, of and after its components.
// The middle one takes a component's name, its package URL, and a text that is not kept.
type sbomLayout struct{ start, component, end string }

var (
	cycloneDXJSON = sbomLayout{
		`{"bomFormat": "CycloneDX", "components": [`,
		`{"bom-ref": "%[1]s", "purl": "%[2]s", "description": "%[3]s"},`,
		`{"purl": "pkg:npm/logger@2.14.1"}]}`,
	}
	spdxJSON = sbomLayout{
		`{"spdxVersion": "SPDX-2.3", "packages": [`,
		`{"SPDXID": "SPDXRef-%[1]s", "name": "%[1]s", "attributionTexts": ["%[3]s"], ` +
			`"externalRefs": [{"referenceType": "purl", "referenceLocator": "%[2]s"}]},`,
		`{"externalRefs": [{"referenceType": "purl", "referenceLocator": "pkg:npm/logger@2.14.1"}]}]}`,
	}
)

// fill returns 191 MiB with so many components. Their names are about as long as the limit on names allows.
func (l sbomLayout) fill(components int) []byte {
	const size = 191 << 20
	entry := func(i int, padding string) string {
		name := fmt.Sprintf("package-%038d", i)
		return fmt.Sprintf(l.component, name, "pkg:npm/"+name+"@1.0.0", padding)
	}
	padding := strings.Repeat("x", size/components-len(entry(0, "")))

	text := bytes.NewBuffer(make([]byte, 0, sbom.MaxSize))
	text.WriteString(l.start)
	for i := range components {
		text.WriteString(entry(i, padding))
	}
	text.WriteString(l.end)
	return text.Bytes()
}

// An sbomDoor submits an SBOM for PROD-002 to the built binary, and returns the peak of its memory.
type sbomDoor func(b *testing.B, h *Harness, binary string, content []byte) (megabytes float64)

// BenchmarkLargeSBOM reports the peak memory of submitting 191 MiB: in each shape on the command line,
// and in the shape that takes most through each other door.
func BenchmarkLargeSBOM(b *testing.B) {
	binary := NewHarness(b, "").Build()
	run := func(name string, door sbomDoor, content func() []byte) {
		b.Run(name, func(b *testing.B) {
			peak := 0.0
			for b.Loop() {
				h := NewHarness(b, Roles+"http: 0\n").OnRealClock()
				h.MustRun("init", "--demo")
				h.MustRun("advisories", "sync", "--from", scatest.Feeds(b, nil, LoggerFlaw))
				peak = max(peak, door(b, h, binary, content()))
				WantText(b, "the summary", h.Call("get_sbom_summary", `{"product_id": "PROD-002"}`), "CVE-2027-0001")
			}
			b.ReportMetric(peak, "MB-peak")
		})
	}

	const most = sbom.MaxComponents - 1
	run("command/cyclonedx-few", byCommand, func() []byte { return cycloneDXJSON.fill(2) })
	run("command/spdx-few", byCommand, func() []byte { return spdxJSON.fill(2) })
	run("command/spdx-many", byCommand, func() []byte { return spdxJSON.fill(most / 2) })

	many := sync.OnceValue(func() []byte { return cycloneDXJSON.fill(most) })
	run("command/cyclonedx-many", byCommand, many)
	run("http/cyclonedx-many", byHTTP, many)
	run("dependency-track-form/cyclonedx-many", byDependencyTrackForm, many)
	run("dependency-track-json/cyclonedx-many", byDependencyTrackJSON, many)
	run("slack/cyclonedx-many", bySlack, many)
}

func byCommand(b *testing.B, h *Harness, binary string, content []byte) float64 {
	if err := os.WriteFile(filepath.Join(h.Dir, "bom.json"), content, 0o600); err != nil {
		b.Fatal(err)
	}
	var spent cost
	spent.add(b, h, binary, "sbom", "add", "PROD-002", "bom.json")
	return spent.megabytes
}

func byHTTP(b *testing.B, h *Harness, binary string, content []byte) float64 {
	const route = "POST /v1/products/PROD-002/evidence?type=sbom"
	return sendInChunks(b, h, binary, route, "application/json", "", content, "")
}

func byDependencyTrackForm(b *testing.B, h *Harness, binary string, content []byte) float64 {
	const before, after = "--B\r\nContent-Disposition: form-data; name=bom\r\n\r\n", "\r\n--B--\r\n"
	return sendInChunks(b, h, binary, "POST /api/v1/bom", "multipart/form-data; boundary=B", before, content, after)
}

func byDependencyTrackJSON(b *testing.B, h *Harness, binary string, content []byte) float64 {
	encoded := base64.StdEncoding.AppendEncode(nil, content)
	return sendInChunks(b, h, binary, "PUT /api/v1/bom", "application/json", `{"bom": "`, encoded, `"}`)
}

// sendInChunks does not say how long the body is, which is the harder case.
func sendInChunks(
	b *testing.B,
	h *Harness,
	binary, route, contentType, before string,
	content []byte,
	after string,
) float64 {
	token := h.NewPipelineToken("PROD-002")
	p := h.Start(binary)
	defer p.Kill()

	method, path, _ := strings.Cut(route, " ")
	body := io.MultiReader(strings.NewReader(before), bytes.NewReader(content), strings.NewReader(after))
	request, err := http.NewRequestWithContext(b.Context(), method, h.URLOf(p)+path, body)
	if err != nil {
		b.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	Want(b, "the status", response.StatusCode, http.StatusOK)
	return memoryMB(b, p, peakMemory)
}

func bySlack(b *testing.B, h *Harness, binary string, content []byte) float64 {
	p := h.Start(binary)
	defer p.Kill()

	file := h.AddFile(slacktest.File{Name: "api.cdx.json", Content: content})
	h.Mention(Bob, General, "for PROD-002", slacktest.WithFiles(file))
	h.Click(Bob, h.Expect("Which evidence", "SBOM"), "Submit")
	h.ExpectPrivate(Bob, "CVE-2027-0001")
	return memoryMB(b, p, peakMemory)
}
