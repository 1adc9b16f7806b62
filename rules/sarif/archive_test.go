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
	const holds, sevenZip = "it holds a report", "7z\xbc\xaf\x27\x1c\x00"
	encrypted := []byte(zipOf("out.json", "..."))
	encrypted[strings.Index(string(encrypted), "PK\x01\x02")+8] |= 1
	deep := "notes"
	for range 8 {
		deep = zipOf("a", deep)
	}
	for name, c := range map[string]struct{ content, want string }{
		"zip":             {zipOf("out.json", report), holds},
		"by its name":     {zipOf("out.sarif", "encrypted"), holds},
		"tar":             {tarOf("out", report), holds},
		"a long name":     {tarOf(strings.Repeat("é", 200), report), holds},
		"tar in gzip":     {gzipOf(tarOf("../out.json", report)), holds},
		"gzip twice":      {gzipOf(gzipOf(report)), holds},
		"gzip in zip":     {zipOf("out.gz", gzipOf(report)), holds},
		"zip in zip":      {zipOf("a.zip", zipOf("out.json", report)), holds},
		"tar in zip":      {zipOf("a.tgz", gzipOf(tarOf("out.json", report))), holds},
		"7z":              {sevenZip, "packed with 7z"},
		"7z in zip":       {zipOf("a", sevenZip), "packed with 7z"},
		"xz in tar":       {tarOf("a", "\xfd7zXZ\x00"), "packed with xz"},
		"zstd":            {"\x28\xb5\x2f\xfd", "packed with zstd"},
		"bzip2":           {"BZh91AY&SY", "packed with bzip2"},
		"a password":      {string(encrypted), "has a password"},
		"too deep":        {deep, "6 deep"},
		"a damaged zip":   {zipOf("a.txt", "notes")[:20], "damaged"},
		"other JSON":      {zipOf("model.json", `{"runs": 3}`), ""},
		"a folder's name": {zipOf("sarif/", ""), ""},
		"no archive":      {strings.Repeat("notes", 200), ""},
		"nothing":         {"", ""},
	} {
		holdsReport, err := sarif.IsInArchive([]byte(c.content))
		got := ""
		if err != nil {
			got = err.Error()
		} else if holdsReport {
			got = holds
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
