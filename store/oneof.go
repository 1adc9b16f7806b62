package store

import "encoding/json"

// isOneOf returns the condition that a text column is in a list. The list is one argument, made by [Tx.asList], so
// one prepared statement serves lists of any length.
func (tx *Tx) isOneOf(column, placeholder string) string {
	if tx.db.postgres {
		return column + ` = ANY (ARRAY(SELECT json_array_elements_text(CAST(CAST(` + placeholder + ` AS TEXT) AS json))))`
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
