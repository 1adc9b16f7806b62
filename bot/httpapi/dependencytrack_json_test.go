package httpapi

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

func TestAStreamedBOMRequestIsReadAsADecoderReadsIt(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	layouts := []string{
		`{"bom":"BOM"}`,
		`{"projectName": "a \"bom\": \"", "bom" :` + "\n" + ` "BOM" , "projectVersion": "1"}`,
		`{"project": {"bom": "AAAA"}, "tags": ["bom", "AAAA"], "bom": null, "BOM": "BOM", "projectName": "web"} x`,
	}
	escapers := []*strings.Replacer{
		strings.NewReplacer(),
		strings.NewReplacer("/", `\/`, "+", `\u002B`, "=", `\u003d`),
		strings.NewReplacer("A", `A\r\n`),
	}
	arrivals := []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader}

	for _, size := range []int{1, 2, 3, 1000, 100_001} {
		bom := make([]byte, size)
		_, _ = random.Read(bom) // it never fails
		for _, layout := range layouts {
			for i, escaper := range escapers {
				encoded := escaper.Replace(base64.StdEncoding.EncodeToString(bom))
				at := strings.LastIndex(layout, "BOM")
				body := layout[:at] + encoded + layout[at+len("BOM"):]

				var got, want bomRequest
				if err := json.NewDecoder(strings.NewReader(body)).Decode(&want); err != nil {
					t.Fatal(err)
				}
				if err := got.readJSON(arrivals[i](strings.NewReader(body)), len(body)); err != nil {
					t.Fatalf("%.100s: %v", body, err)
				}
				if !bytes.Equal(got.BOM, bom) || !cmp.Equal(got, want) {
					t.Errorf("%.100s: got %.100q", body, got)
				}
			}
		}
	}
}

func TestADamagedBOMRequestIsRefused(t *testing.T) {
	const whole = `{"projectName": "web", "bom": "QUJD\/\u002B8=", "projectVersion": "1"}`
	bodies := []string{
		`["bom", "QUJD"]`, `{"bom": 1}`, `{"bom": "QUJ"}`, `{"bom": "QU\"JD"}`, `{"bom": "QUJ\u00e9"}`,
		`{"bom": "QU\xJD"}`, `{"bom": "QUJD", "bom": "QUJD"}`, `{"bom": "QUJD", "projectName": 1}`, `{"bom" "QUJD"}`,
	}
	for length := range len(whole) {
		bodies = append(bodies, whole[:length])
	}
	for _, body := range bodies {
		if err := new(bomRequest).readJSON(strings.NewReader(body), len(body)); err == nil {
			t.Errorf("%s was read", body)
		}
	}
}
