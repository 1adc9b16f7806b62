package store

import "encoding/json"

// isOneOf returns the condition that a text column is in a list. The list is one argument, made by [Tx.asList], so
// one prepared statement serves lists of any length.
func (tx *Tx) isOneOf(column, placeholder string) string {
	if tx.db.postgres {
		texts := `SELECT json_array_elements_text(CAST(CAST(` + placeholder + ` AS TEXT) AS json))`
		return column + ` = ANY (ARRAY(` + texts + `))`
	}
	return column + ` IN (SELECT value FROM json_each(` + placeholder + `))`
}

// asList makes texts the argument of [Tx.isOneOf].
func (tx *Tx) asList(texts []string) string {
	values := append([]string{}, texts...)
	if tx.db.postgres {
		for i, text := range values {
			values[i] = Storable(text)
		}
	}
	encoded, _ := json.Marshal(values) // strings always encode
	return string(encoded)
}

// An idSet is some ids, as a query tests a column for them. The zero value is empty.
type idSet struct {
	test string // what follows the column
	args []any  // the query's only arguments
}

// setOf returns the set of these ids.
func (tx *Tx) setOf(ids []string) idSet {
	switch len(ids) {
	case 0:
		return idSet{}
	case 1:
		return idSet{test: ` = $1`, args: list(ids[0])}
	default:
		return idSet{test: tx.isOneOf("", "$1"), args: list(tx.asList(ids))}
	}
}

// selectedBy returns the set that a query selects, with the arguments of the set that it tests.
func (tx *Tx) selectedBy(query string, tested idSet) idSet {
	switch {
	case tested.isEmpty():
		return idSet{}
	case tx.db.postgres: // it runs the query first, and then uses an index, whatever its statistics say
		return idSet{test: ` = ANY (ARRAY(` + query + `))`, args: tested.args}
	default:
		return idSet{test: ` IN (` + query + `)`, args: tested.args}
	}
}

func (s idSet) isEmpty() bool { return s.test == "" }

// has returns the condition that the set has the column's value.
func (s idSet) has(column string) string { return column + s.test }

// queryGroups runs a query that tests for ids, unless there are none. It returns the rows by their first column.
// columns says where in row the other columns go.
func queryGroups[T any](tx *Tx, query string, ids idSet, row *T, columns ...any) (map[string][]T, error) {
	if ids.isEmpty() {
		return nil, nil
	}
	var key string
	groups := map[string][]T{}
	err := tx.each(query, ids.args, append(list(&key), columns...), func() { groups[key] = append(groups[key], *row) })
	if err != nil {
		return nil, err
	}
	return groups, nil
}
