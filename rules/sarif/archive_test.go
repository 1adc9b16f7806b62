package sarif_test

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"prodsec/rules/sarif"
)

func TestIsInArchive(t *testing.T) {
	write := func(w io.Writer, content string, archive io.Closer) {
		_, err := io.WriteString(w, content)
		if err := errors.Join(err, archive.Close()); err != nil {
			t.Fatal(err)
		}
	}
	zipOf := func(name, content string) string {
		var out strings.Builder
		archive := zip.NewWriter(&out)
		member, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		write(member, content, archive)
		return out.String()
	}
	tarOf := func(name, content string) string {
		var out strings.Builder
		archive := tar.NewWriter(&out)
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}); err != nil {
			t.Fatal(err)
		}
		write(archive, content, archive)
		return out.String()
	}
	gzipOf := func(content string) string {
		var out strings.Builder
		archive := gzip.NewWriter(&out)
		write(archive, content, archive)
		return out.String()
	}

	report := reportOf(entry{})
	for name, c := range map[string]struct {
		content string
		want    bool
	}{
		"zip":             {zipOf("out.json", report), true},
		"by its name":     {zipOf("out.sarif", "encrypted"), true},
		"tar":             {tarOf("out", report), true},
		"tar in gzip":     {gzipOf(tarOf("../out.json", report)), true},
		"gzip in zip":     {zipOf("out.gz", gzipOf(report)), true},
		"zip in zip":      {zipOf("a.zip", zipOf("out.json", report)), true},
		"tar in zip":      {zipOf("a.tgz", gzipOf(tarOf("out.json", report))), true},
		"other JSON":      {zipOf("model.json", `{"runs": 3}`), false},
		"a folder's name": {zipOf("sarif/", ""), false},
		"a damaged zip":   {zipOf("a.txt", "notes")[:20], false},
		"no archive":      {"notes", false},
		"nothing":         {"", false},
	} {
		same(t, name, sarif.IsInArchive([]byte(c.content)), c.want)
	}
}
