package store

import (
	"encoding/json"
	"fmt"
	"strings"
)

// inSet returns a test of a column, such as "p.id " + tx.inSet(1), whose argument $n is from [setOf].
// Unlike a list of placeholders, it is one statement for any number of values.
func (tx *Tx) inSet(n int) string {
	if tx.db.postgres {
		return fmt.Sprintf(`= ANY ($%d)`, n)
	}
	return fmt.Sprintf(`IN (SELECT value FROM json_each($%d))`, n)
}

// setOf returns the argument of [Tx.inSet].
func setOf[T ~string | ~int | ~int64](tx *Tx, values []T) any {
	if !tx.db.postgres {
		encoded, _ := json.Marshal(append([]T{}, values...)) // strings and numbers never fail
		return string(encoded)
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = `"` + arrayEscaper.Replace(fmt.Sprint(value)) + `"`
	}
	return "{" + strings.Join(quoted, ",") + "}"
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
