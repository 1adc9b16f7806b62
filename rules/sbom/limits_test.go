package sbom_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"prodsec/rules/sbom"
)

// many returns a list of n+1 items, without its brackets.
func many(item string, n int) string { return strings.Repeat(item+",", n) + item }

func TestSBOMOverALimitIsRefused(t *testing.T) {
	const (
		xmlHead      = `<bom xmlns="http://cyclonedx.org/schema/bom/1.5"><components>`
		tagValueHead = "SPDXVersion: SPDX-2.3\nPackageName: a\n"
	)
	gzipped1MB := gzipped(strings.Repeat(" ", 1<<20))
	halfTheComponents := cdxOf("", many("{}", sbom.MaxComponents/2))
	longName := `{"name": "` + strings.Repeat("n", 8000) + `"}`

	// Each alias is twice as long as the one before.
	aliases := "spdxVersion: SPDX-2.3\na0: &a0 " + strings.Repeat("x", 1000) + "\n"
	for i := 1; i < 30; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	var versions []string
	for i := range 1001 {
		versions = append(versions, fmt.Sprintf(`{"purl": "pkg:npm/lib@1.0.%d"}`, i))
	}

	for _, c := range []struct{ name, text, cause string }{
		{"gzip", strings.Repeat(gzipped1MB, 201), "unpacks to more than the limit of 200 MB"},
		{"components", cdxOf("", many("{}", sbom.MaxComponents)), "150000 components"},
		{"in two documents", halfTheComponents + halfTheComponents, "150000 components"},
		{"versions", cdxOf("", versions...), "1000 versions of lib"},
		{"nested", cdxOf("", `{"components": [`+many("{}", 200_000)+`]}`), "one entry"},
		{"names", cdxOf("", many(longName, 5300)), "MB of names"},
		{"key", cdxOf("", `{"`+strings.Repeat("k", 9000)+`": 1}`), "key that is longer"},
		{"documents", strings.Repeat("{}", 10_001), "10000 documents"},
		{"XML nested", xmlHead + "<component><components>" + strings.Repeat("<component/>", 150_000), "one entry"},
		{"XML text", xmlHead + "<component><name>" + strings.Repeat("n", 5<<20), "one text"},
		{"XML tag", xmlHead + "<component " + strings.Repeat(`a="" `, 20_000) + "/>", "one tag"},
		{"tag-value", tagValueHead + strings.Repeat("ExternalRef: a b c\n", 150_000), "one entry"},
		{"YAML", "spdxVersion: SPDX-2.3\nx: [" + many("a", 500_000) + "]", "export it as JSON"},
		{"YAML aliases", aliases, "export it as JSON"},
		{"YAML loop", "spdxVersion: SPDX-2.3\nx: &x [*x]", "levels deep"},
	} {
		if _, err := sbom.Read([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.cause)
		}
	}
}

func TestVEXOverTheLimitIsRefused(t *testing.T) {
	const statement = vexHead + `{"vulnerability": "CVE-1", `
	products, parts, groups := many(`"a"`, 2000), many(`"b"`, 2000), many(`"g"`, 2000)
	tree := `"product_groups": [{"group_id": "g", "product_ids": [` + products + `]}]`

	for name, text := range map[string]string{
		"products":          statement + `"products": [` + many(`"a"`, sbom.MaxStatements) + `]}]}`,
		"products by parts": statement + `"products": [` + products + `], "subcomponents": [` + parts + `]}]}`,
		"flags by groups":   csaf(tree, `"flags": [{"group_ids": [`+groups+`]}]`),
	} {
		if _, err := sbom.ReadVEX([]byte(text)); err == nil || !strings.Contains(err.Error(), "100000 statements") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLongTextIsNotCopied(t *testing.T) {
	long := strings.Repeat(`x\n`, 4<<20)
	for _, text := range []string{
		cdxOf("", `{"name": "`+long+`", "description": "`+long+`"}`),
		"SPDXVersion: SPDX-2.3\nPackageName: " + long,
	} {
		content := []byte(text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		d, err := sbom.Read(content)
		if err != nil {
			t.Fatalf("%.30q: %v", text, err)
		}
		runtime.ReadMemStats(&after)

		used := after.TotalAlloc - before.TotalAlloc
		if len(d.Components) != 1 || used > 2<<20 {
			t.Errorf("%.30q: got %d components, and used %d bytes", text, len(d.Components), used)
		}
	}
}
