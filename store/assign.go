package store

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
)

var errNull = errors.New("it is NULL")

// assign stores a column's value in dest, as [sql.Rows.Scan] does. It takes over a value that is a slice of bytes.
func assign(dest any, value driver.Value) error {
	switch dest := dest.(type) {
	case *string:
		return assignAs(dest, value)
	case *int64:
		return assignAs(dest, value)
	case *bool:
		if n, isNumber := value.(int64); isNumber && (n == 0 || n == 1) {
			*dest = n == 1
			return nil
		}
		return assignAs(dest, value)
	case *any:
		*dest = value
		return nil
	case sql.Scanner:
		return dest.Scan(value)
	default:
		return assignByKind(reflect.ValueOf(dest).Elem(), value)
	}
}

// assignAs leaves it to database/sql to convert a value that is not a T.
func assignAs[T any](dest *T, value driver.Value) error {
	if same, isSame := value.(T); isSame {
		*dest = same
		return nil
	}
	var converted sql.Null[T]
	if err := converted.Scan(value); err != nil {
		return err
	}
	if !converted.Valid {
		return errNull
	}
	*dest = converted.V
	return nil
}

func assignByKind(dest reflect.Value, value driver.Value) error {
	switch kind := dest.Kind(); {
	case value == nil && (kind == reflect.Slice || kind == reflect.Pointer):
		dest.SetZero()
		return nil
	case kind == reflect.String:
		return assignWith(dest.SetString, value)
	case dest.CanInt():
		return assignWith(dest.SetInt, value)
	case dest.CanFloat():
		return assignWith(dest.SetFloat, value)
	case kind == reflect.Bool:
		return assignWith(dest.SetBool, value)
	case kind == reflect.Slice && dest.Type().Elem().Kind() == reflect.Uint8:
		return assignWith(dest.SetBytes, value)
	case kind == reflect.Pointer:
		dest.Set(reflect.New(dest.Type().Elem()))
		return assign(dest.Interface(), value)
	default:
		return fmt.Errorf("a column cannot be stored in a %s", dest.Type())
	}
}

func assignWith[T any](set func(T), value driver.Value) error {
	var converted T
	if err := assignAs(&converted, value); err != nil {
		return err
	}
	set(converted)
	return nil
}

// driverValue returns an argument as a string, an int64, a float64, a bool, a slice of bytes or nil.
func driverValue(arg any) (driver.Value, error) {
	switch value := arg.(type) {
	case string, int64, bool:
		return arg, nil
	case int:
		return int64(value), nil
	default:
		return driver.DefaultParameterConverter.ConvertValue(arg)
	}
}
