package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"
)

// millis stores a time as Unix milliseconds, and the zero time as 0.
type millis struct{ t *time.Time }

// at makes a time an argument of a query.
func at(t time.Time) millis { return millis{&t} }

func (m millis) Value() (driver.Value, error) {
	if m.t.IsZero() {
		return int64(0), nil
	}
	return m.t.UnixMilli(), nil
}

func (m millis) Scan(src any) error {
	*m.t = time.Time{}
	if n, _ := src.(int64); n != 0 {
		*m.t = time.UnixMilli(n).UTC()
	}
	return nil
}

// jsonColumn stores a value as JSON text. It reads NULL, from an outer join, as the zero value.
type jsonColumn[T any] struct{ v *T }

func asJSON[T any](v *T) jsonColumn[T] { return jsonColumn[T]{v} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.v)
	if err != nil {
		return nil, err
	}
	return string(text), nil
}

func (c jsonColumn[T]) Scan(src any) error {
	var zero T
	*c.v = zero
	if src == nil {
		return nil
	}
	text, _ := src.(string)
	return json.Unmarshal([]byte(text), c.v)
}

// nullIfEmpty is for a foreign key that is optional.
func nullIfEmpty(id string) sql.NullString { return sql.NullString{String: id, Valid: id != ""} }
