package rules

import "slices"

// scannerServices are done by a program alone. Every other service needs a person.
var scannerServices = []string{"sast", "dast", "sca"}

// IsScannerService reports whether a trusted run of a scanner completes the service.
func IsScannerService(name string) bool { return slices.Contains(scannerServices, Fold(name)) }
