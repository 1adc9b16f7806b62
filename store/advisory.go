package store

import (
	"errors"
	"slices"
	"strings"

	"prodsec/rules/sbom"
)

// AddAdvisory stages a under a load.
func (tx *Tx) AddAdvisory(load int, a sbom.Advisory) error {
	key, id := a.Key(), a.IDs[0]
	err := tx.exec(`INSERT INTO advisories (load_id, package, id, content) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, load, key, id, asJSON(&a))
	for _, alias := range slices.Concat(a.IDs, a.Upstream) {
		if err == nil {
			err = tx.exec(`INSERT INTO advisory_aliases (load_id, alias, package, id) VALUES ($1, $2, $3, $4)`, load, strings.ToUpper(alias), key, id)
		}
	}
	return wrap("add "+id, err)
}

// AddRating stages r under a load. Of two for one CVE, the later stands.
func (tx *Tx) AddRating(load int, r sbom.Rating) error {
	return wrap("add "+r.CVE, tx.exec(`INSERT INTO ratings (load_id, cve, value) VALUES ($1, $2, $3)
		ON CONFLICT (load_id, cve) DO UPDATE SET value = $3`, load, r.CVE, r.Value))
}

// Advisories returns a load's advisories for the package with this [sbom.PackageKey].
func (tx *Tx) Advisories(load int, key string) ([]sbom.Advisory, error) {
	return tx.advisories(`SELECT content FROM advisories WHERE load_id = $1 AND package = $2 ORDER BY id`, load, key)
}

// AdvisoriesCalled returns a load's advisories that have this id, as their own, as an alias or upstream.
func (tx *Tx) AdvisoriesCalled(load int, id string) ([]sbom.Advisory, error) {
	return tx.advisories(`SELECT a.content FROM advisory_aliases n
		JOIN advisories a ON a.load_id = n.load_id AND a.package = n.package AND a.id = n.id
		WHERE n.load_id = $1 AND n.alias = $2`, load, strings.ToUpper(id))
}

func (tx *Tx) advisories(query string, args ...any) (all []sbom.Advisory, err error) {
	var a sbom.Advisory
	err = tx.each(query, args, list(asJSON(&a)), func() { all = append(all, a) })
	return all, wrap("load advisories", err)
}

// Rating returns what a load says of a CVE, or nil.
func (tx *Tx) Rating(load int, cve string) (*float64, error) {
	var value float64
	err := tx.one(`SELECT value FROM ratings WHERE load_id = $1 AND cve = $2`, list(load, cve), &value)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return &value, wrap("load rating", err)
}
