package nameindex_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"prodsec/rules"
	"prodsec/store/nameindex"
)

// A stored index was built by an earlier release. If this one splits, folds or encodes names in another way,
// its searches miss rows there, although they agree with every index that it builds itself.
func TestFormatIsThatOfStoredIndexes(t *testing.T) {
	names := []string{
		"Payments Gateway", "Bob's C++ and C# tools 2.0", "log4j-core (EU)", "R&D  .NET hub", "Zu\u0308rich Straße",
		"İstanbul Σίσυφος", "Ｆｕｌｌ Atlas™", "支付网关", "🚀", "one two three four five", "Plan 1-2",
	}
	var contents nameindex.Contents
	for i := range 4 * len(names) {
		id, name := fmt.Sprint([]string{"PROD-", "app_"}[i%2], i), names[i%len(names)]
		contents.Products = append(contents.Products, nameindex.Product{ID: id, Name: name, Version: "1.0"})
		contents.Kinds = append(contents.Kinds, nameindex.Kind{ProductID: id, Type: "Web", Environment: name})
		contents.Owners = append(contents.Owners, rules.Person{Name: name, Email: fmt.Sprintf("u%d@example.com", i)})
		contents.Labels = append(contents.Labels, rules.Label{Name: name, Value: id})
	}
	parts, err := nameindex.Build(contents)
	if err != nil {
		t.Fatal(err)
	}

	// The kinds are stored in a way that depends on MaxChanges.
	got := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, parts, nameindex.MaxChanges)))
	const stored = "abe616f69e6eee48"
	if got != stored {
		t.Errorf("the format's digest is %s, not %s. Add a migration that inserts the counter unindexed_names, "+
			"so that stored indexes are built again. Then put the new digest here.", got, stored)
	}
}
