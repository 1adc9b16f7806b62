package screens_test

import (
	"fmt"
	"testing"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	. "prodsec/tools/toolstest"
)

// sampleSize is how many products the sample has.
const sampleSize = 10

// portfolioOf returns a fixture with that many products: the sample if there is room for it, and then copies of the
// sample's products under other names and dates. Beyond the first fifty, one in five has an assessment.
func portfolioOf(t *testing.T, products int) *Fixture {
	t.Helper()
	newFixture, first := Empty, 0
	if products >= sampleSize {
		newFixture, first = Sample, sampleSize
	}
	f := newFixture(t)

	err := f.DB.Write(t.Context(), func(tx *store.Tx) error {
		for i := first; i < products; i++ {
			if err := addProduct(tx, copyOfSample(i, tx.Now)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func copyOfSample(i int, now time.Time) rules.Facts {
	round := i / sampleSize
	f := config.Sample(now.Add(time.Duration(round%2) * -3 * rules.Day))[i%sampleSize]
	f.Product.ID = fmt.Sprintf("PROD-%03d", i+1)
	if round > 0 {
		f.Product.Name += fmt.Sprintf(" %c%c", 'A'+round/26, 'A'+round%26)
	}
	isClosed := f.Assessment != nil && !f.Assessment.Status.Open()
	if isClosed || round >= 5 && round%5 != 0 {
		f.Assessment = nil
	}
	return f
}

// addProduct stores the facts, with a link in place of each file.
func addProduct(tx *store.Tx, f rules.Facts) error {
	if err := tx.SaveProduct(f.Product, f.Version, nil); err != nil {
		return err
	}
	a := f.Assessment
	if a == nil {
		return nil
	}
	if err := tx.AddAssessment(f, a); err != nil {
		return err
	}
	for _, item := range a.Evidence {
		if item.File.Name != "" {
			item.URL = "https://wiki.example.com/" + item.File.Name
			item.File.Name = ""
		}
		if err := tx.AddEvidence(a.ID, &item); err != nil {
			return err
		}
	}
	for _, service := range a.Services {
		if err := tx.SaveService(a.ID, service); err != nil {
			return err
		}
	}
	for _, waiver := range a.Waivers {
		if err := tx.AddWaiver(a.ID, &waiver); err != nil {
			return err
		}
	}
	return nil
}
